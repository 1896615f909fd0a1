package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// meta is the file beside a child's transcript. It appears about 100 ms after
// the child's start, and is the only sure link to its parent.
type meta struct {
	Description   string `json:"description"`
	ParentAgentID string `json:"parentAgentId"`
	RequestShape  string `json:"requestShape"`
	Model         string `json:"model"`
	ToolUseID     string `json:"toolUseId"`
	InWorkflow    bool   `json:"inWorkflowRun"`
	Finished      bool   `json:"finished"`
	StoppedByUser bool   `json:"stoppedByUser"`

	writtenAt time.Time
}

func metaPath(transcript string) string {
	return strings.TrimSuffix(transcript, ".jsonl") + ".meta.json"
}

func readMeta(transcript string) (m meta, ok bool) {
	path := metaPath(transcript)
	info, err := os.Stat(path)
	if transcript == "" || err != nil {
		return m, false
	}
	data := harness.Head(path)
	m.writtenAt = info.ModTime()
	return m, json.Unmarshal([]byte(data), &m) == nil
}

func (m meta) describe(agent harness.Builder, s harness.Session, b brief) {
	e := agent.Inferred(time.Time{}).Add(event.KindDescribe)
	e.Parent, e.Label, e.Model = cmp.Or(m.ParentAgentID, s.Root), m.Description, m.Model
	e.Background = m.RequestShape == "background"
	if m.InWorkflow {
		e.Background, e.Label = true, workflowLabel(m.Description, b)
	}
	if b.found {
		e.Dispatch = event.ReadDispatch(b.task)
	}
}
