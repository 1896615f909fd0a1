package statusfile

import (
	"strconv"
	"strings"
	"testing"
)

// BenchmarkAtTheLimit parses, checks and edits files of up to 4 MiB that are shaped
// to make one search run for each row. Work of that kind takes hours, not seconds.
func BenchmarkAtTheLimit(b *testing.B) {
	const top, header = "Status: wip\n## Steps\n", "|#|Step ID|Status|\n"
	// half is 2 MiB of unit, with each @ counting up.
	half := func(unit string) string {
		var text strings.Builder
		for n := 1; text.Len() < maxSize/2-10_000; n++ {
			text.WriteString(strings.ReplaceAll(unit, "@", strconv.Itoa(n)))
		}
		return text.String()
	}
	var fences strings.Builder
	for n := 2000; n > 3; n-- {
		fences.WriteString(strings.Repeat("`", n) + "\n")
	}
	for name, text := range map[string]string{
		"sub-steps":    top + header + half("|@|s@|wip|\n") + "## Sub-steps\n" + half("### Step @\n|Name|Status\n|x|wip\n"),
		"errors":       top + header + half("|@|s@|FAILED|\n") + "## Errors\n|Step|Error\n" + half("|s1|e\n"),
		"long heading": top + header + "|1|a|wip\n## Sub-steps\n### " + half("a") + "\n" + half("|Name|Status\n>\n"),
		"long status":  "Status: " + half("a ") + "\n" + half("Status: b\n"),
		"wide table":   top + "|Name|Status" + half("|") + "\n" + half("|a|wip\n"),
		"open fences":  top + fences.String() + half("a\n"),
	} {
		b.Run(name+"/check", func(b *testing.B) {
			for b.Loop() {
				mustParse(b, text).Check(later())
			}
		})
		for _, v := range verbs() {
			b.Run(name+"/"+v.name, func(b *testing.B) {
				for b.Loop() {
					_ = v.edit(mustParse(b, text)) // a refusal must be quick too
				}
			})
		}
	}
}
