package codex

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// FuzzPatch checks that no content of a file is taken for a header.
func FuzzPatch(f *testing.F) {
	f.Add("a\nb", "*** Add File: x\n*** Move to: y\n+z")
	f.Fuzz(func(t *testing.T, removed, added string) {
		edits := func(patch string) []harness.Edit {
			payload, err := harness.ParseObject(harness.Encode(map[string]any{"tool_name": patchTool, "cwd": "p", "tool_input": map[string]string{"command": patch}}, ""))
			if err != nil {
				t.Fatal(err)
			}
			return (&hookCall{payload: payload}).edits()
		}
		if got := edits(added); len(got) > strings.Count(added, " File: ") {
			t.Errorf("more files than headers: %v", got)
		}
		marked := func(mark, text string) string { return mark + strings.ReplaceAll(text, "\n", "\n"+mark) + "\n" }
		got := edits("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n" + marked(" ", added) + marked("-", removed) + marked("+", added) + "*** Delete File: c\n*** End Patch")
		want := []harness.Edit{
			{Path: filepath.Join("p", "b"), Added: strings.Count(added, "\n") + 1, Removed: strings.Count(removed, "\n") + 1}, {Path: filepath.Join("p", "c")},
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
