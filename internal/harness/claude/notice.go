package claude

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const noticeTag = "<task-notification>"

// notice is the harness's word that a background task is over: a child, a
// command or a workflow. The zero notice says nothing.
type notice struct {
	task    string
	outcome meanwhile.State
}

func readNotice(text string) notice {
	// A child that stops to wait is called completed as well.
	if !strings.HasPrefix(text, noticeTag) || strings.HasSuffix(element(text, "summary"), "is waiting on its own background work") {
		return notice{}
	}
	text, _, _ = strings.Cut(text, "<summary>") // from here on the text is the child's
	return notice{element(text, "task-id"), map[string]meanwhile.State{
		"completed": meanwhile.StateDone, "failed": meanwhile.StateFailed, "killed": meanwhile.StateCancelled, "stopped": meanwhile.StateCancelled,
	}[element(text, "status")]}
}

func element(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	if text, _, closed := strings.Cut(text, "</"+tag+">"); closed {
		return text
	}
	return ""
}

// add ends the task as an agent, and as a command of each of the possible owners.
func (n notice) add(b harness.Builder, at time.Time, owners ...string) {
	if n.task == "" || n.outcome == "" {
		return
	}
	b.Other(n.task).Inferred(at).Ends(n.outcome)
	for _, owner := range owners {
		b.Other(owner).Once(event.KindBackgroundEnd, n.task).Call = n.task
	}
}

// leftRunning returns the id of the task that a call has left running and that its agent will be told of, or "".
func leftRunning(call harness.ToolCall, response gjson.Result) string {
	switch {
	case call.Tool == "Monitor" && !response.Get("endsWithFinalResponse").Bool(), call.Tool == "Workflow":
		return response.Get("taskId").Str
	case (call.Shell || call.Tool == "PowerShell") && !response.Get("backgroundEndsWithFinalResponse").Bool():
		return response.Get("backgroundTaskId").Str
	}
	return ""
}
