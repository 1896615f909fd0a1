package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

// readSettings allows comments, as the harness does. It says itself when a
// file cannot be parsed.
func readSettings(path string) gjson.Result {
	text, _ := harness.ReadSettings(path)
	return gjson.ParseBytes(jsonedit.Standard(text))
}

// settingsFiles lists them in order of precedence. The first and the last are an organisation's.
func settingsFiles(env harness.Env) []string {
	dir := "/etc/gemini-cli"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/GeminiCli"
	case "windows":
		dir = `C:\ProgramData\gemini-cli`
	}
	system := cmp.Or(env.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
	return slices.Compact([]string{
		system, filepath.Join(env.Dir, ".gemini", "settings.json"), filepath.Join(configDir(env), "settings.json"),
		cmp.Or(env.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json")),
	})
}

// decide returns the value that applies and the file that it is in.
func decide(files []string, key string) (gjson.Result, string) {
	for _, path := range files {
		if value := readSettings(path).Get(key); value.Exists() {
			return value, path
		}
	}
	return gjson.Result{}, ""
}

func has(list gjson.Result, word string) bool {
	return slices.ContainsFunc(list.Array(), func(entry gjson.Result) bool { return entry.Str == word })
}

func check(env harness.Env) (findings []harness.Finding) {
	files := settingsFiles(env)
	problem := func(code, message, fix string) {
		findings = append(findings, harness.Finding{Severity: harness.Problem, Code: code, Message: message, Fix: fix})
	}
	setting := func(path, key, code, effect, fix string) {
		if path == files[0] || path == files[len(files)-1] {
			findings = append(findings, harness.Forbidden("hooks-forbidden", path, key, "meanwhile's hooks"))
		} else {
			problem(code, path+" "+effect, fix)
		}
	}
	if enabled, path := decide(files, "hooksConfig.enabled"); enabled.Type == gjson.False {
		setting(path, "hooksConfig.enabled", "hooks-disabled", "switches off every hook", `remove "enabled" from its "hooksConfig"`)
	}
	for _, path := range files {
		if has(readSettings(path).Get("hooksConfig.disabled"), extensionName) {
			setting(path, "hooksConfig.disabled", "plugin-disabled", "switches off meanwhile's hooks",
				fmt.Sprintf(`remove %q from "disabled" in its "hooksConfig"`, extensionName))
		}
	}
	if allowed, path := decide(files, "security.allowedExtensions"); len(allowed.Array()) > 0 {
		setting(path, "security.allowedExtensions", "plugin-disabled", "allows only extensions that Gemini CLI installed from the sources it lists",
			`remove "allowedExtensions" from it, if that is yours to decide`)
	}
	if names := strippedVariables(env, files); len(names) > 0 {
		problem("variables-stripped",
			"in GitHub Actions (GITHUB_SHA or SURFACE is set) Gemini CLI keeps these from its hooks, so meanwhile does not obey them there: "+strings.Join(names, ", "),
			fmt.Sprintf(`list them under %q in %s`, allowedVariables, filepath.Join(configDir(env), "settings.json")))
	}
	if path := filepath.Join(configDir(env), "extensions", "extension-enablement.json"); switchedOff(readSettings(path), env.Dir) {
		problem("plugin-disabled", path+" switches off meanwhile's extension here", "gemini extensions enable "+extensionName)
	}
	return findings
}

const allowedVariables = "security.environmentVariableRedaction.allowed"

// strippedVariables returns those of meanwhile's that are set and that hooks
// will not get. In 0.72.0 an extension cannot ask for them: only the user can allow them.
func strippedVariables(env harness.Env, files []string) []string {
	if env.Getenv("GITHUB_SHA") == "" && env.Getenv("SURFACE") != "Github" {
		return nil
	}
	names := []string{"MEANWHILE_HOME"}
	if env.Getenv("MEANWHILE_HOME") == "" {
		// Without these a hook finds the usual folders, which may be the same.
		if usual, _ := home.Find(harness.Getenv([]string{"HOME=" + env.UserHome()})); usual.State != env.Home.State || usual.ConfigFile != env.Home.ConfigFile {
			names = []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME"}
		}
	}
	for _, def := range config.Definitions() {
		names = append(names, def.Env)
	}
	allowed, _ := decide(files, allowedVariables)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || env.Getenv(name) == "" || has(allowed, name) })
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
