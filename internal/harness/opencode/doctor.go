package opencode

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

func checkPure(env harness.Env) []harness.Finding {
	if pure := strings.ToLower(env.Getenv("OPENCODE_PURE")); pure != "1" && pure != "true" {
		return nil
	}
	return []harness.Finding{{
		Severity: harness.Problem, Code: "plugin-disabled",
		Message: "OPENCODE_PURE keeps OpenCode from loading any plugin", Fix: "unset OPENCODE_PURE",
	}}
}

func checkSettings(env harness.Env) []harness.Finding {
	findings := checkPure(env)
	for _, dir := range []string{userFolder(env), env.Dir, filepath.Join(env.Dir, ".opencode")} {
		for _, file := range []string{"tui.json", "tui.jsonc"} {
			findings = append(findings, checkTUIConfig(filepath.Join(dir, file))...)
		}
	}
	return findings
}

// checkTUIConfig finds only warnings: without the row, agents are still supervised.
func checkTUIConfig(path string) []harness.Finding {
	text, _ := harness.ReadSettings(path)
	if jsonedit.Blank(text) {
		return nil
	}
	switch enabled, err := jsonedit.Get(text, "plugin_enabled"); {
	case err != nil:
		return []harness.Finding{{
			Severity: harness.Warning, Code: "settings-ignored",
			Message: fmt.Sprintf("OpenCode ignores all of %s: %v", path, err), Fix: "correct its syntax",
		}}
	case gjson.GetBytes(jsonedit.Standard(enabled), "meanwhile").Type == gjson.False:
		return []harness.Finding{{
			Severity: harness.Warning, Code: "row-disabled",
			Message: path + " switches off meanwhile's row", Fix: `remove "meanwhile" from its "plugin_enabled"`,
		}}
	}
	return nil
}
