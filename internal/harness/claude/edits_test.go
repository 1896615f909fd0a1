package claude_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
)

func TestEditsAreCountedFromTheirResults(t *testing.T) {
	s := newSession(t)
	s.quietKid(nil)
	path := func(name string) string { return filepath.Join(s.Env.Dir, name) }
	for id, call := range []struct {
		tool     string
		response any
	}{
		{"Write", fields{"type": "create", "filePath": path("docs/new.md"), "content": "one\ntwo\nthree"}},
		{"Edit", fields{"filePath": path("old.go"), "structuredPatch": []fields{{"lines": []string{" same", "-- a dash", "+new"}}, {"lines": []string{"+more"}}}}},
		{"NotebookEdit", fields{"notebook_path": path("failed.ipynb"), "new_source": "x", "error": "no such cell"}},
		{"Bash", fields{"bashEditDiff": fields{"changedFiles": []string{path("bystander.go")}}}},
		{"Edit", "Error: no such string"},
	} {
		s.kidHook("PostToolUse", fields{"tool_name": call.tool, "tool_use_id": string(rune('a' + id)), "tool_input": fields{"file_path": path("input.go")}, "tool_response": call.response})
	}
	if diff := cmp.Diff(&meanwhile.Changes{Files: 2, Added: 5, Removed: 1, Recent: []string{"old.go", "docs/new.md"}}, s.kid().Changes); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
