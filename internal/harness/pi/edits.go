package pi

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// pathOf returns a file tool's file, read as Pi reads it, or "".
func (s *session) pathOf(tool string, args gjson.Result) string {
	if tool != "read" && tool != "write" && tool != "edit" {
		return ""
	}
	path := strings.TrimPrefix(args.Get("path").Str, "@")
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(s.env.UserHome(), rest)
	}
	return strings.TrimPrefix(path, "file://")
}

// edits follows a turn's calls to edit tools, whose ends do not repeat their arguments.
type edits struct {
	open map[string]openEdit
	// made is by the agent's own call, which may have called the edit tool in turn.
	made map[string][]harness.Edit
}

type openEdit struct {
	harness.Edit
	owner string
}

func (e *edits) begin(call, owner, tool, path string, args gjson.Result) {
	if tool != "write" && tool != "edit" {
		return
	}
	if e.open == nil {
		e.open, e.made = map[string]openEdit{}, map[string][]harness.Edit{}
	}
	e.open[call] = openEdit{harness.Edit{Path: path, Added: harness.CountLines(args.Get("content").Str)}, owner}
}

// end takes the unified diff in an edit's result. A write has none.
func (e *edits) end(call, patch string, failed bool) {
	edit, found := e.open[call]
	delete(e.open, call)
	if !found || failed {
		return
	}
	_, hunks, _ := strings.Cut(patch, "\n@@")
	for line := range strings.Lines(hunks) {
		edit.Count(line)
	}
	e.made[edit.owner] = append(e.made[edit.owner], edit.Edit)
}
