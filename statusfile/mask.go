package statusfile

import (
	"strings"
	"unicode"
)

// references pairs what may not stand in an agent's text with a spelling that
// renders, and is read back, as the same text. A search does not find a status
// word in it, and Markdown makes no HTML, link or image of it.
func references() [7][2]string {
	return [...][2]string{
		{string(InProgress), "IN&#95;PROGRESS"},
		{string(Failed), "FAIL&#69;D"},
		{"<", "&lt;"},
		{"-->", "--&gt;"}, // would close a stray comment further up
		{"](", "]&#40;"},
		{"://", "&#58;//"},
		{"www.", "www&#46;"},
	}
}

func mask(text string) string {
	masked := maskAmpersands(text)
	for _, r := range references() {
		masked = strings.ReplaceAll(masked, r[0], r[1])
	}
	if masked == text {
		return text
	}
	// Within code, or after a backslash, a reference would show as it is spelled.
	return strings.ReplaceAll(strings.ReplaceAll(masked, "`", "&#96;"), `\&`, "&#92;&")
}

// maskAmpersands keeps what looks like a reference from being taken for one.
func maskAmpersands(text string) string {
	parts := strings.Split(text, "&")
	for i, part := range parts[1:] {
		rest := strings.TrimLeftFunc(part, func(r rune) bool { return r == '#' || unicode.IsLetter(r) || unicode.IsDigit(r) })
		if rest != part && strings.HasPrefix(rest, ";") {
			parts[i+1] = "amp;" + part
		}
	}
	return strings.Join(parts, "&")
}

func unmask(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	for _, r := range references() {
		text = strings.ReplaceAll(text, r[1], r[0])
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "&#96;", "`"), "&#92;", `\`)
	return strings.ReplaceAll(text, "&amp;", "&")
}
