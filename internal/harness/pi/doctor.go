package pi

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

func checkSettings(env harness.Env) (findings []harness.Finding) {
	for _, place := range slices.Concat(places(env, false), places(env, true)) {
		file := filepath.Join(place.Root, "settings.json")
		text, _ := harness.ReadSettings(file)
		if err := jsonedit.Strict(text); err != nil {
			// Only a warning, since the extension loads without any setting.
			findings = append(findings, harness.Finding{
				Severity: harness.Warning, Code: "settings-ignored",
				Message: fmt.Sprintf("Pi ignores all of %s: %v", file, err),
				Fix:     "make it plain JSON, without comments or trailing commas",
			})
			continue
		}
		// This is what `pi config` writes to switch one extension off.
		for _, entry := range gjson.Get(text, "extensions").Array() {
			off, ok := strings.CutPrefix(entry.Str, "-")
			if ok && slices.ContainsFunc(place.Files, func(f harness.File) bool { return f.Path == path.Clean(off) }) {
				findings = append(findings, harness.Finding{
					Severity: harness.Problem, Code: "plugin-disabled",
					Message: file + " switches off meanwhile's extension",
					Fix:     fmt.Sprintf(`remove %q from its "extensions"`, entry.Str),
				})
			}
		}
	}
	return findings
}
