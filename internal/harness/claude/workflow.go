package claude

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// workflowAgent is the type of a workflow's agents, unless its script names another.
	workflowAgent = "workflow-subagent"
	// structuredTool is how an agent that was given a schema returns its result.
	structuredTool = "StructuredOutput"
)

// inWorkflow reports whether a transcript is in subagents/workflows/RUN.
func inWorkflow(transcript string) bool {
	return strings.HasSuffix(filepath.Dir(filepath.Dir(transcript)), filepath.Join("subagents", "workflows"))
}

// pollWorkflow ends a workflow's agent, whose meta file never says that it has
// ended. A workflow that is stopped runs no hook, and only writes its record.
func (f *follower) pollWorkflow(t *trail) {
	run := filepath.Dir(t.path)
	for text := range t.journal.Lines(filepath.Join(run, "journal.jsonl")) {
		if l := parseLine(text); l.kind() == "result" && l.Get("agentId").Str == t.id {
			t.Ends(meanwhile.StateDone)
		}
	}
	record := filepath.Join(folderOf(f.session), "workflows", filepath.Base(run)+".json")
	info, err := os.Stat(record)
	if err == nil && gjson.Get(harness.Head(record), "status").Str != "running" {
		t.endsAt(info.ModTime())
	}
}

// endsAt says once that the agent's work was over by then, in whichever way.
func (t *trail) endsAt(at time.Time) {
	if at.After(t.endedAt) {
		t.endedAt = at
		t.Inferred(at).Ends("")
	}
}

// workflowLabel returns "" for the label of an agent that its script gave
// none: the harness then takes the opening of the prompt, which is never kept.
func workflowLabel(label string, b brief) string {
	// The prompt begins on some line, after those of the harness's.
	for rest, more := b.task, true; more; _, rest, more = strings.Cut(rest, "\n") {
		if !b.asked || harness.Opening(label, rest) {
			return ""
		}
	}
	return label
}
