package codex

import (
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	patchTool = "apply_patch"
	// patchApplied is in the result of a patch that was applied whole.
	patchApplied = "Success. Updated the following files:"
)

// edits returns what the payload's patch, if it has one, does to each file.
// A patch does not say how many lines a file that it deletes had.
func (c *hookCall) edits() (edits []harness.Edit) {
	if c.payload.Str("tool_name") != patchTool {
		return nil
	}
	for line := range strings.Lines(c.payload["tool_input"].Get("command").Str) {
		header, path, _ := strings.Cut(line, ": ")
		switch last := len(edits) - 1; {
		case header == "*** Add File", header == "*** Update File", header == "*** Delete File":
			edits = append(edits, harness.Edit{Path: c.resolve(path)})
		case last < 0:
		case header == "*** Move to":
			edits[last].Path = c.resolve(path)
		default:
			edits[last].Count(line)
		}
	}
	return edits
}

// resolve starts a patch's path from where the tool ran.
func (c *hookCall) resolve(path string) string {
	path = strings.TrimSpace(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.payload.Str("cwd"), path)
}
