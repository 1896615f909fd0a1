package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

// userConfig is the part of config.toml that decides whether hooks run.
type userConfig struct {
	Features map[string]any `toml:"features"`
	Hooks    struct {
		State map[string]review `toml:"state"`
	} `toml:"hooks"`
}

// review is the user's verdict on one hook.
type review struct {
	Enabled     *bool  `toml:"enabled"`
	TrustedHash string `toml:"trusted_hash"`
}

func problem(code, message, fix string) harness.Finding {
	return harness.Finding{Severity: harness.Problem, Code: code, Message: message, Fix: fix}
}

func check(env harness.Env) (findings []harness.Finding) {
	var config userConfig
	path := filepath.Join(configDir(env), "config.toml")
	text, err := harness.ReadSettings(path)
	if err == nil {
		err = toml.Unmarshal([]byte(text), &config)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// Not the error's text, which may quote a key.
		if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
			row, _ := broken.Position()
			path = fmt.Sprint(path, ":", row)
		}
		return []harness.Finding{problem("settings-unreadable", path+" cannot be read, so whether Codex runs meanwhile's hooks is unknown", "correct it")}
	}
	if config.Features["hooks"] == false {
		findings = append(findings, problem("hooks-disabled", path+" switches off every hook", "codex features enable hooks"))
	}
	// In the home folder, the project's file is the user's.
	for _, dir := range slices.Compact([]string{configDir(env), filepath.Join(env.Dir, ".codex")}) {
		findings = append(findings, checkHooks(dir, config.Hooks.State)...)
	}
	return findings
}

func checkHooks(dir string, reviews map[string]review) (findings []harness.Finding) {
	path := filepath.Join(dir, hooksFile)
	text, _ := harness.ReadSettings(path)
	if text == "" {
		return nil
	}
	if err := jsonedit.Strict(text); err != nil {
		return []harness.Finding{problem("settings-ignored", fmt.Sprintf("Codex ignores all of %s: %v", path, err), "make it plain JSON, without comments or trailing commas")}
	}
	var file struct {
		Hooks map[string][]struct{ Hooks []handler }
	}
	_ = json.Unmarshal([]byte(text), &file) // what has the right type is filled in all the same
	resolved, _ := filepath.EvalSymlinks(dir)
	var total, untrusted, disabled int
	for hook, groups := range file.Hooks {
		for i, group := range groups {
			for j, h := range group.Hooks {
				if !h.ours() {
					continue
				}
				r, found := reviews[trustKey(path, hook, i, j)]
				if !found {
					r = reviews[trustKey(filepath.Join(resolved, hooksFile), hook, i, j)]
				}
				total++
				if r.Enabled != nil && !*r.Enabled {
					disabled++
				} else if r.TrustedHash != h.trustHash(hook) {
					untrusted++
				}
			}
		}
	}
	if untrusted > 0 {
		findings = append(findings, problem("hooks-untrusted",
			fmt.Sprintf("%d of meanwhile's %d hooks in %s await your review; until then Codex skips them, and `codex exec` does not say so", untrusted, total, path),
			"start `codex` and trust them when it asks, or later under /hooks"))
	}
	if disabled > 0 {
		findings = append(findings, problem("hooks-disabled",
			fmt.Sprintf("%d of meanwhile's %d hooks in %s are switched off", disabled, total, path), "start `codex` and switch them on under /hooks"))
	}
	return findings
}
