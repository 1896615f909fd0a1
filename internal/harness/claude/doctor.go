package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

// pluginID is the installed plugin's name in the setting enabledPlugins.
const pluginID = "meanwhile@skills-dir"

// loadedSettings is a settings file that the harness obeys.
type loadedSettings struct {
	path   string
	values harness.Object
}

func check(env harness.Env) (findings []harness.Finding) {
	var loaded []loadedSettings
	var seen []string
	for _, file := range settingsFiles(env) {
		text, err := harness.ReadSettings(file.path)
		// In the home folder, the project's settings are the user's.
		if err != nil || slices.Contains(seen, file.path) {
			continue
		}
		seen = append(seen, file.path)
		if err := jsonedit.Strict(text); err != nil {
			findings = append(findings, harness.Finding{
				Severity: harness.Problem, Code: "settings-ignored",
				Message: fmt.Sprintf("Claude Code ignores all of %s, any status line included: %v", file.path, err),
				Fix:     "make it plain JSON, without comments or trailing commas",
			})
			continue
		}
		values, _ := harness.ParseObject([]byte(text))
		loaded = append(loaded, loadedSettings{file.path, values})
	}
	return slices.Concat(findings, checkSwitches(loaded), checkStatusLine(env, loaded), checkDefinitions(env))
}

// decide returns the value that applies and the file that it is in.
func decide(loaded []loadedSettings, get func(harness.Object) gjson.Result) (gjson.Result, string) {
	for _, s := range loaded {
		if v := get(s.values); v.Exists() {
			return v, s.path
		}
	}
	return gjson.Result{}, ""
}

func checkSwitches(loaded []loadedSettings) (findings []harness.Finding) {
	if v, path := decide(loaded, func(o harness.Object) gjson.Result { return o["disableAllHooks"] }); v.Type == gjson.True {
		findings = append(findings, harness.Finding{
			Severity: harness.Problem, Code: "hooks-disabled",
			Message: path + " switches off every hook", Fix: `remove "disableAllHooks" from it`,
		})
	}
	if v, path := decide(loaded, func(o harness.Object) gjson.Result { return harness.Members(o["enabledPlugins"])[pluginID] }); v.Type == gjson.False {
		findings = append(findings, harness.Finding{
			Severity: harness.Problem, Code: "plugin-disabled",
			Message: path + " switches off meanwhile's plugin", Fix: "claude plugin enable " + pluginID,
		})
	}
	return findings
}

// checkStatusLine finds a project's own status line that hides an installed one.
func checkStatusLine(env harness.Env, loaded []loadedSettings) []harness.Finding {
	isOurs := func(setting gjson.Result) bool {
		return strings.Contains(chainOf(setting).Command, harness.ShellWords("status-line", name))
	}
	applies, path := decide(loaded, func(o harness.Object) gjson.Result { return o["statusLine"] })
	installed := slices.ContainsFunc(loaded, func(s loadedSettings) bool { return isOurs(s.values["statusLine"]) })
	if !installed || isOurs(applies) {
		return nil
	}
	return []harness.Finding{{
		Severity: harness.Problem, Code: "status-line-hidden",
		Message: fmt.Sprintf("%s has a status line of its own, so meanwhile's rows do not show in %s", path, filepath.Base(env.Dir)),
		Fix:     "meanwhile install --project claude",
	}}
}

func checkDefinitions(env harness.Env) (findings []harness.Finding) {
	seen := map[string]bool{}
	for def := range allDefinitions(env, harness.Session{Project: env.Dir}) {
		if seen[def.Type] {
			continue // overridden
		}
		seen[def.Type] = true
		tools := []string{toolPrefix + harness.ReportTool}
		if harness.HasStepTable(def.Prompt) {
			tools = append(tools, toolPrefix+harness.StepTool)
		}
		var unlisted, disallowed, fixes []string
		for _, tool := range tools {
			if !(toolLimits{Tools: def.Limits.Tools}).allows(tool) {
				unlisted = append(unlisted, tool)
			}
			if !(toolLimits{Disallowed: def.Limits.Disallowed}).allows(tool) {
				disallowed = append(disallowed, tool)
			}
		}
		if unlisted != nil {
			fixes = append(fixes, "add to its `tools:` list: "+strings.Join(unlisted, ", "))
		}
		if disallowed != nil {
			fixes = append(fixes, "narrow its `disallowedTools:` list to let through: "+strings.Join(disallowed, ", "))
		}
		if fixes != nil {
			findings = append(findings, harness.Finding{
				Severity: harness.Warning, Code: "tools-hidden", Fix: strings.Join(fixes, "; "),
				Message: fmt.Sprintf("the agent %s (%s) lacks meanwhile's tools, so it reports by text only, and in auto mode is not asked", def.Type, def.Path),
			})
		}
	}
	return findings
}
