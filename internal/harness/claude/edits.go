package claude

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// editOf returns what a call has changed, or the zero Edit. The harness's
// bashEditDiff is not used: it compares the work tree, and so blames bystanders.
func editOf(call harness.ToolCall, response gjson.Result) (edit harness.Edit) {
	if !response.IsObject() {
		return edit
	}
	switch call.Tool {
	case "Edit", "Write":
		r := harness.Members(response)
		edit.Path = cmp.Or(r.Str("filePath"), call.Path)
		if r.Str("type") == "create" {
			edit.Added = harness.CountLines(r.Str("content"))
			return edit
		}
		for _, line := range r["structuredPatch"].Get("#.lines|@flatten").Array() {
			edit.Count(line.Str)
		}
	case "NotebookEdit":
		if r := harness.Members(response); r.Str("error") == "" {
			edit = harness.Edit{Path: cmp.Or(r.Str("notebook_path"), call.Path), Added: harness.CountLines(r.Str("new_source")), Removed: harness.CountLines(r.Str("old_source"))}
		}
	}
	return edit
}
