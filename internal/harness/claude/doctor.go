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

func check(env harness.Env) []harness.Finding {
	// In the home folder, the project's settings are the user's.
	files := slices.CompactFunc(settingsFiles(env), func(a, b settingsFile) bool { return a.path == b.path })
	managed, loaded := loadSettings(managedFiles(env)), loadSettings(files)
	run, install := checkSideloading(managed), checkSkillsFolder(managed)
	// The way of attaching that is forbidden does not matter while the other is in use.
	switch installed := isInstalled(env); {
	case run != nil && install != nil:
	case installed && run != nil:
		run[0].Severity = harness.Warning
	case !installed:
		for i := range install {
			install[i].Severity = harness.Warning
		}
	}
	return slices.Concat(checkSyntax(files), checkHooks(managed, loaded), run, install, checkEnabled(loaded), checkMod(env, managed),
		checkManagedStatusLine(managed), checkStatusLine(env, loaded), checkDefinitions(env))
}

func isInstalled(env harness.Env) bool {
	return slices.ContainsFunc([]string{configDir(env), filepath.Join(env.Dir, ".claude")}, func(root string) bool {
		return settingsText(filepath.Join(root, pluginDir, "hooks", "hooks.json")) != ""
	})
}

func checkSyntax(files []settingsFile) (findings []harness.Finding) {
	for _, file := range files {
		if err := jsonedit.Strict(settingsText(file.path)); err != nil {
			findings = append(findings, harness.Finding{
				Severity: harness.Problem, Code: "settings-ignored",
				Message: fmt.Sprintf("Claude Code ignores all of %s, any status line included: %v", file.path, err),
				Fix:     "make it plain JSON, without comments or trailing commas",
			})
		}
	}
	return findings
}

func checkEnabled(loaded []loadedSettings) []harness.Finding {
	v, path := decide(loaded, "enabledPlugins", pluginID)
	if v.Type != gjson.False {
		return nil
	}
	return []harness.Finding{{
		Severity: harness.Problem, Code: "plugin-disabled",
		Message: path + " switches off meanwhile's plugin", Fix: "claude plugin enable " + pluginID,
	}}
}

// checkMod finds only warnings: the hooks supervise the agents without it.
func checkMod(env harness.Env, managed []loadedSettings) []harness.Finding {
	const missing = "so there are no asides or questions, no immediate stop, no `thinking` and no /meanwhile"
	if path := forbidsMod(managed); path != "" {
		f := harness.Forbidden("mod-forbidden", path, managedModsKey, "meanwhile's mod, "+missing)
		f.Severity = harness.Warning
		return []harness.Finding{f}
	}
	if !harness.LastHeard(env.Home, heardWithoutMod).After(harness.LastHeard(env.Home, heardWithMod)) {
		return nil
	}
	return []harness.Finding{{
		Severity: harness.Warning, Code: "mod-absent",
		Message: "meanwhile's mod was not running in the session last heard from, " + missing + ". That session is older than the install, " +
			"or Claude Code is older than 2.1.358, has mods switched off for your account, or could not load this one",
		Fix: "start a new session, after `meanwhile install claude` if you use that; `claude --debug` logs why a mod did not load",
	}}
}

// checkStatusLine finds a project's own status line that hides an installed one.
func checkStatusLine(env harness.Env, loaded []loadedSettings) []harness.Finding {
	applies, path := decide(loaded, "statusLine")
	installed := slices.ContainsFunc(loaded, func(s loadedSettings) bool { return isOurStatusLine(s.values["statusLine"]) })
	if !installed || isOurStatusLine(applies) {
		return nil
	}
	return []harness.Finding{{
		Severity: harness.Problem, Code: "status-line-hidden",
		Message: fmt.Sprintf("%s has a status line of its own, so meanwhile's rows do not show in %s without its mod", path, filepath.Base(env.Dir)),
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
				Message: fmt.Sprintf("the agent %s (%s) lacks meanwhile's tools, so it reports by text, and in auto mode only by aside", def.Type, def.Path),
			})
		}
	}
	return findings
}
