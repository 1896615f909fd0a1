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

// systemDir holds an organisation's files, where the system has such a folder.
const systemDir = "/etc/codex"

// hookConfig is the part of Codex's files that decides whether hooks run.
type hookConfig struct {
	Features map[string]any `toml:"features"`
	Hooks    struct {
		State map[string]review `toml:"state"`
	} `toml:"hooks"`
	// These two count only in requirements.toml.
	Required    map[string]any `toml:"feature_requirements"`
	ManagedOnly bool           `toml:"allow_managed_hooks_only"`
}

func readConfig(path string) (config hookConfig, err error) {
	text, err := harness.ReadSettings(path)
	if err == nil {
		err = toml.Unmarshal([]byte(text), &config)
	}
	return config, err
}

// enabled returns true, false, or nil for a file that does not say.
func (c hookConfig) enabled() any {
	if value, ok := c.Features["hooks"]; ok {
		return value
	}
	return c.Features["codex_hooks"] // its earlier name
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
	path := filepath.Join(configDir(env), "config.toml")
	config, err := readConfig(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// Not the error's text, which may quote a key.
		if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
			row, _ := broken.Position()
			path = fmt.Sprint(path, ":", row)
		}
		return []harness.Finding{problem("settings-unreadable", path+" cannot be read, so whether Codex runs meanwhile's hooks is unknown", "correct it")}
	}
	findings = slices.Concat(checkManaged(), checkEnabled(env))
	// In the home folder, the project's file is the user's.
	for _, dir := range slices.Compact([]string{configDir(env), filepath.Join(env.Dir, ".codex")}) {
		findings = append(findings, checkHooks(dir, config.Hooks.State)...)
	}
	return findings
}

// checkManaged finds what no flag or file of the user's overrides. Each was seen in 0.177.3.
func checkManaged() (findings []harness.Finding) {
	forbid := func(file, key string) {
		findings = append(findings, harness.Forbidden("hooks-forbidden", filepath.Join(systemDir, file), key, "meanwhile's hooks"))
	}
	requirements, _ := readConfig(filepath.Join(systemDir, "requirements.toml"))
	if requirements.ManagedOnly {
		forbid("requirements.toml", "allow_managed_hooks_only")
	}
	if requirements.enabled() == false || requirements.Required["hooks"] == false {
		forbid("requirements.toml", "features.hooks")
	}
	if managed, _ := readConfig(filepath.Join(systemDir, "managed_config.toml")); managed.enabled() == false {
		forbid("managed_config.toml", "features.hooks")
	}
	return findings
}

// checkEnabled finds the file that switches hooks off, unless one above it has them on.
func checkEnabled(env harness.Env) []harness.Finding {
	for _, dir := range []string{filepath.Join(env.Dir, ".codex"), configDir(env), systemDir} {
		path := filepath.Join(dir, "config.toml")
		config, _ := readConfig(path)
		switch config.enabled() {
		case true:
			return nil
		case false:
			return []harness.Finding{problem("hooks-disabled", path+" switches off every hook", "codex features enable hooks")}
		}
	}
	return nil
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
