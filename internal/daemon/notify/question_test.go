package notify

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

func TestNoNotificationHoldsAQuestionOrAnAnswer(t *testing.T) {
	c := meanwhile.Command{Kind: meanwhile.CommandAsk, State: meanwhile.CommandAnswered, Text: "PRIVATE question", Answer: "PRIVATE answer"}
	a := meanwhile.Agent{ID: "a", Name: "explore", State: meanwhile.StateNeedsInput, Commands: []meanwhile.Command{c}}
	if n, sent := For(view.View{}, a, a, history.Entry{Kind: history.Command, Command: &c}, Options{Checkins: true}); sent {
		t.Errorf("an answer sends %+v", n)
	}
	for _, e := range []history.Entry{
		{Kind: history.State, State: a.State},
		{Kind: history.Report, Report: &meanwhile.Report{Current: "Timing the fixtures.", Via: meanwhile.ViaAside}},
	} {
		if n, sent := For(view.View{}, a, a, e, Options{Checkins: true}); !sent || strings.Contains(n.Title+n.Message, "PRIVATE") {
			t.Errorf("a %s sends %+v: %v", e.Kind, n, sent)
		}
	}
}
