package codex

import (
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

const modelReviewer = "auto_review"

// settingsWindows bounds the search for a turn's settings, which are written at its start and after each compaction.
const settingsWindows = 64

// reviewedByModel reports whether Codex puts this turn's approvals to a model
// in place of the user. In doubt, as after a change within the turn, it is the user.
func reviewedByModel(transcript string) bool {
	for text := range harness.LastLines(transcript, settingsWindows) {
		if !strings.Contains(text, `"approvals_reviewer"`) {
			continue
		}
		switch l := parseLine(text); l.kind() {
		case "turn_context":
			return l.Get("payload.approvals_reviewer").Str == modelReviewer
		case "thread_settings_applied":
			if l.Get("payload.thread_settings.approvals_reviewer").Str != modelReviewer {
				return false
			}
		}
	}
	return false
}
