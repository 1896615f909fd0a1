package keeper

import (
	"fmt"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/statusfile"
)

// NotePrefix opens the note that tells an agent of its status file.
const NotePrefix = "meanwhile, the user's progress monitor, keeps a status file of your steps."

const (
	byTool = " As you begin each step, call its `step` tool beside your next working tool call; " +
		"it also records skips, failures, blockers, outputs and decisions."
	byToolWithoutTable = " It follows your todo list, if you keep one. " +
		"Its `step` tool, called beside a working tool call, records failures, blockers, outputs and decisions."
	byText = " As you begin each step, write the line `Step: ID` in the same message as your next tool call, " +
		"adding ` - NOTE` if the step before found something."
	closing = " This changes neither your task nor any permission."
)

// note returns what to tell an agent whose run has just been opened, or "".
func note(state statusfile.State, plan event.Plan, told, textIsSafe bool) string {
	var how string
	switch hasTable := len(plan.Modes) > 0; {
	case told:
	case hasTable && plan.Channel == meanwhile.ChannelTool:
		how = byTool + stepIDs(plan)
	case hasTable && textIsSafe:
		how = byText + stepIDs(plan)
	case plan.Channel == meanwhile.ChannelTool:
		how = byToolWithoutTable
	}
	if text := how + whereToResume(state); text != "" {
		return NotePrefix + text + closing
	}
	return ""
}

func stepIDs(plan event.Plan) string {
	var modes []string
	for _, mode := range plan.Modes {
		var ids []string
		for _, s := range mode {
			ids = append(ids, s.ID)
		}
		modes = append(modes, strings.Join(ids, ", "))
	}
	return " The ids are: " + strings.Join(modes, "; or else: ") + "."
}

func whereToResume(state statusfile.State) string {
	finished := func(s statusfile.Step) bool { return s.Status == statusfile.Complete || s.Status == statusfile.Skipped }
	next, ok := steps.Next(state)
	if !ok || !slices.ContainsFunc(state.Steps, finished) {
		return ""
	}
	var s redact.Scrubber // the file may have come with a clone
	return fmt.Sprintf(" An earlier run stopped at step %d (%s), with the steps before it finished: resume there, unless your task says otherwise.",
		next.Number, s.Name(next.ID))
}
