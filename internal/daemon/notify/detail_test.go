package notify_test

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon/notify"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

func TestANotificationHasLabelsAndNoOtherDetail(t *testing.T) {
	const detail = "DETAIL"
	signal := meanwhile.Signal{Code: meanwhile.SignalLongTool, Process: meanwhile.ProcessInactive, Tool: "Bash", About: detail, LastLine: detail}
	a := meanwhile.Agent{
		Name: "helper", Label: "Fetch the schema", State: meanwhile.StateNeedsInput, Signals: []meanwhile.Signal{signal},
		Said: &meanwhile.Said{Text: detail}, Changes: &meanwhile.Changes{Files: 1, Recent: []string{detail}}, Input: &meanwhile.Input{About: detail, Command: detail},
	}
	for _, e := range []history.Entry{
		{Kind: history.Signal, Signal: &signal}, {Kind: history.State, State: a.State}, {Kind: history.Report, Report: &meanwhile.Report{Current: "Waiting on the mirror."}},
	} {
		if n, ok := notify.For(view.View{}, a, a, e, notify.Options{Checkins: true}); !ok || strings.Contains(n.Title+n.Message, detail) || !strings.Contains(n.Title, a.Label) {
			t.Errorf("for a %s: %t, %q", e.Kind, ok, n.Message)
		}
	}
}
