package claude

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// Each of these managed settings was seen to have its effect in 2.1.358.

// checkHooks finds what stops meanwhile's hooks, under `run` as well as installed.
func checkHooks(managed, users []loadedSettings) (findings []harness.Finding) {
	for _, key := range []string{"allowManagedHooksOnly", "disableAllHooks"} {
		if v, path := decide(managed, key); v.Type == gjson.True {
			findings = append(findings, harness.Forbidden("hooks-forbidden", path, key, "meanwhile's hooks"))
		}
	}
	if v, path := decide(managed, "enabledPlugins", pluginID); v.Type == gjson.False {
		findings = append(findings, harness.Forbidden("hooks-forbidden", path, "enabledPlugins", "meanwhile's plugin"))
	}
	if v, path := decide(slices.Concat(managed, users), "disableAllHooks"); v.Type == gjson.True && findings == nil {
		findings = append(findings, harness.Finding{
			Severity: harness.Problem, Code: "hooks-disabled",
			Message: path + " switches off every hook", Fix: `remove "disableAllHooks" from it`,
		})
	}
	return findings
}

// checkSideloading finds what makes the harness refuse the flags of `run`.
func checkSideloading(managed []loadedSettings) []harness.Finding {
	const key = "disableSideloadFlags"
	v, path := decide(managed, key)
	if v.Type != gjson.True {
		return nil
	}
	f := harness.Forbidden("run-forbidden", path, key, "the plugin that `meanwhile run` adds")
	f.Fix = "use `meanwhile install claude`, or " + f.Fix
	return []harness.Finding{f}
}

// checkSkillsFolder finds what keeps the harness from loading an installed plugin.
func checkSkillsFolder(managed []loadedSettings) (findings []harness.Finding) {
	const source = "skills-dir"
	forbid := func(path, key, fix string) {
		f := harness.Forbidden("install-forbidden", path, key, "the plugin that `meanwhile install` adds")
		f.Fix = "use `meanwhile run claude`, or " + f.Fix + fix
		findings = append(findings, f)
	}
	// A list is the sum of those in every file.
	listing := func(key string) string {
		for _, s := range managed {
			if slices.ContainsFunc(s.values[key].Array(), func(entry gjson.Result) bool { return entry.Get("source").Str == source }) {
				return s.path
			}
		}
		return ""
	}
	for _, key := range []string{"strictKnownMarketplaces", "allowedMarketplaces"} {
		if v, path := decide(managed, key); v.IsArray() && listing(key) == "" {
			forbid(path, key, fmt.Sprintf(`: the entry is {"source": %q}`, source))
		}
	}
	if path := listing("blockedMarketplaces"); path != "" {
		forbid(path, "blockedMarketplaces", "")
	}
	locked := func(part gjson.Result) bool {
		return part.Type == gjson.True || part.Str == "skills" || part.Str == "hooks"
	}
	if v, path := decide(managed, "strictPluginOnlyCustomization"); slices.ContainsFunc(v.Array(), locked) {
		forbid(path, "strictPluginOnlyCustomization", "")
	}
	return findings
}

// checkManagedStatusLine finds only a warning: agents are supervised without the rows.
func checkManagedStatusLine(managed []loadedSettings) []harness.Finding {
	v, path := decide(managed, "statusLine")
	if !v.IsObject() || isOurStatusLine(v) {
		return nil
	}
	return []harness.Finding{{
		Severity: harness.Warning, Code: "row-disabled",
		Message: "the managed status line in " + path + " replaces meanwhile's rows, unless its mod draws them", Fix: "use `meanwhile watch`",
	}}
}
