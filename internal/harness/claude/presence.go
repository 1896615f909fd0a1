package claude

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// What counts is which of these was noted last.
const (
	heardWithMod    = name + "-mod"
	heardWithoutMod = name + "-no-mod"
	// heardModFail is of a session without the mod, though its plugin had it.
	heardModFail = name + "-mod-failed"
)

const (
	managedModsKey = "allowManagedModsOnly"
	// modStart is how long after the start of a session its mod may take to draw.
	modStart       = 3 * time.Second
	versionTimeout = 2 * time.Second
)

// mod is what the hooks and the status line know of a session's mod. The zero mod is none.
type mod struct{ runs, draws bool }

func modEntry(env harness.Env, pid int) harness.Ledger {
	return harness.LedgerOf(env.Home, pid).At("mod")
}

// modOf goes by the mod's bridge, which the harness ends with the mod.
func modOf(env harness.Env, s harness.Session) mod {
	var pid int
	var start int64
	var draws bool
	if _, err := fmt.Sscan(modEntry(env, s.PID).Get(), &pid, &start, &draws); err != nil || s.PID == 0 || !proc.Alive(pid, start) {
		return mod{}
	}
	return mod{true, draws}
}

// offeredEntry holds when a session started whose plugin has the mod.
func offeredEntry(env harness.Env, s harness.Session) harness.Ledger {
	return harness.LedgerOf(env.Home, s.PID).At("mod-offered")
}

func modMayBegin(env harness.Env, s harness.Session) bool {
	startedAt, err := time.Parse(time.RFC3339Nano, offeredEntry(env, s).Get())
	return err == nil && env.Now.Sub(startedAt).Abs() < modStart
}

// noteMod leaves word of a session that does without the mod.
func (c *hookCall) noteMod(hook string) {
	offered := offeredEntry(c.env, c.session)
	switch {
	case hook == "SessionStart" && c.payload.Str("source") == "startup":
		if _, err := os.Stat(filepath.Join(c.env.Getenv("CLAUDE_PLUGIN_ROOT"), modPath)); err == nil {
			offered.Claim(c.env.Now.Format(time.RFC3339Nano))
		}
	case !c.mod.runs && (hook == "PreToolUse" || hook == "Stop"):
		harness.NoteHeard(c.env.Home, heardWithoutMod, c.env.Now)
		if offered.Exists() {
			harness.NoteHeard(c.env.Home, heardModFail, c.env.Now)
		}
	}
}

// forbidsMod returns the managed file that does, or "".
func forbidsMod(managed []loadedSettings) string {
	if v, path := decide(managed, "pluginConfigs", "cc-plugin-sec-default@builtin", "options", managedModsKey); v.Type == gjson.True {
		return path
	}
	return ""
}

// expectsMod foretells whether a new session will run the mod: by managed
// settings, then by the last session that had it to load, then by the version.
func expectsMod(env harness.Env) bool {
	ran, failed := harness.LastHeard(env.Home, heardWithMod), harness.LastHeard(env.Home, heardModFail)
	switch {
	case forbidsMod(loadSettings(managedFiles(env))) != "", failed.After(ran):
		return false
	case !ran.IsZero():
		return true
	}
	_, version := harness.FindProgram(context.Background(), env, name, versionTimeout)
	return version == "" || !buildinfo.Older(version, oldest)
}
