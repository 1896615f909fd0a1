package gemini

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

// readSettings allows comments, as the harness does. It says itself when a
// file cannot be parsed.
func readSettings(path string) gjson.Result {
	text, _ := harness.ReadSettings(path)
	return gjson.ParseBytes(jsonedit.Standard(text))
}

func check(env harness.Env) (findings []harness.Finding) {
	problem := func(code, message, fix string) {
		findings = append(findings, harness.Finding{Severity: harness.Problem, Code: code, Message: message, Fix: fix})
	}
	decided := false // the project's settings come first, and override the user's
	for _, dir := range slices.Compact([]string{filepath.Join(env.Dir, ".gemini"), configDir(env)}) {
		path := filepath.Join(dir, "settings.json")
		settings := readSettings(path)
		enabled := settings.Get("hooksConfig.enabled")
		if enabled.Type == gjson.False && !decided {
			problem("hooks-disabled", path+" switches off every hook", `remove "enabled" from its "hooksConfig"`)
		}
		decided = decided || enabled.Exists()
		if slices.ContainsFunc(settings.Get("hooksConfig.disabled").Array(), func(hook gjson.Result) bool { return hook.Str == extensionName }) {
			problem("plugin-disabled", path+" switches off meanwhile's hooks", fmt.Sprintf(`remove %q from "disabled" in its "hooksConfig"`, extensionName))
		}
		if len(settings.Get("security.allowedExtensions").Array()) > 0 {
			problem("plugin-disabled", path+" allows only extensions that Gemini CLI installed from the sources it lists",
				`remove "allowedExtensions" from it, if that is yours to decide`)
		}
	}
	if path := filepath.Join(configDir(env), "extensions", "extension-enablement.json"); switchedOff(readSettings(path), env.Dir) {
		problem("plugin-disabled", path+" switches off meanwhile's extension here", "gemini extensions enable "+extensionName)
	}
	return findings
}

// switchedOff applies the rules that `gemini extensions disable` writes. Each
// names a folder, with * for all below it, and the last that fits wins.
func switchedOff(enablement gjson.Result, dir string) (off bool) {
	dir = strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"
	for _, rule := range enablement.Get(extensionName + ".overrides").Array() {
		pattern, disables := strings.CutPrefix(rule.Str, "!")
		if folder, below := strings.CutSuffix(pattern, "*"); dir == folder || below && strings.HasPrefix(dir, folder) {
			off = disables
		}
	}
	return off
}
