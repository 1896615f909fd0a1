package gemini

import (
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
)

func TestTheNoticeOfOurOwnResumeEndsNoTurn(t *testing.T) {
	for reason, want := range map[string]meanwhile.State{checkin.ResumeText: "", checkin.StepResumeText: "", "Not that prompt.": meanwhile.StateIdle} {
		notice := harness.Encode(map[string]string{"type": "warning", "content": "Agent execution blocked: " + reason}, "")
		if got := parseRecord(string(notice)).ending(); got != want {
			t.Errorf("%.30q: got %q, want %q", reason, got, want)
		}
	}
}
