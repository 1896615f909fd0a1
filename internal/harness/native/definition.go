package native

import "strings"

// FrontMatter returns the top-level fields of a definition, with the items of
// a list joined by commas. It is not a YAML parser because Claude Code takes
// front matter that is not YAML, such as a description with an unquoted colon.
func FrontMatter(text string) map[string]string {
	fields := map[string]string{}
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, "\uFEFF \r\n"), "---")
	if !ok {
		return fields
	}
	key := ""
	for l := range strings.Lines(rest) {
		l, _, _ = strings.Cut(l, " #")
		if strings.HasPrefix(l, "---") {
			break
		}
		if name, value, ok := strings.Cut(l, ":"); ok && !strings.ContainsAny(l[:1], " \t-") {
			key = strings.TrimSpace(name)
			fields[key] = strings.Trim(value, " \t\r\n\"'")
		} else if key == "tools" || key == "disallowedTools" {
			fields[key] += "," + strings.TrimLeft(l, " \t-")
		}
	}
	return fields
}
