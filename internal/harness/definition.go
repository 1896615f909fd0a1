package harness

import (
	"strings"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

// ReadDefinition returns the text of an agent's definition, or as much of it as
// can be read.
func ReadDefinition(path string) string {
	text, _ := textfile.Read(path, steps.MaxDefinition)
	return text
}

// FrontMatter returns the top-level fields of a definition, with the items of
// a list of tools joined by commas. It is not a YAML parser because Claude Code
// takes front matter that is not YAML, such as a description with an unquoted colon.
func FrontMatter(text string) map[string]string {
	fields := map[string]string{}
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, " \r\n"), "---")
	if !ok {
		return fields
	}
	var key string
	var value strings.Builder
	for l := range strings.Lines(rest) {
		l, _, _ = strings.Cut(l, " #")
		if strings.HasPrefix(l, "---") {
			break
		}
		if name, first, ok := strings.Cut(l, ":"); ok && !strings.ContainsAny(l[:1], " \t-") {
			key = strings.TrimSpace(name)
			value.Reset()
			value.WriteString(strings.Trim(first, " \t\r\n\"'"))
		} else if key == "tools" || key == "disallowedTools" {
			value.WriteString("," + strings.TrimLeft(l, " \t-"))
		} else {
			continue
		}
		fields[key] = value.String()
	}
	return fields
}

// HasStepTable reports whether meanwhile would keep a status file from this definition.
func HasStepTable(definition string) bool {
	plan := event.ReadPlan(definition, "")
	return len(plan.Modes) > 0 && !plan.ByHand
}
