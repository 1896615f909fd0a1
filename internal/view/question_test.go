package view

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func question(state meanwhile.CommandState, reason, answer string) meanwhile.Command {
	return meanwhile.Command{Kind: meanwhile.CommandAsk, State: state, Text: "Why?", Reason: reason, Answer: answer, RequestedAt: ago(9), SettledAt: ago(2)}
}

func TestAQuestionsStates(t *testing.T) {
	for want, c := range map[string]meanwhile.Command{
		"question asked 9s ago, no answer yet: Why?":                    question(meanwhile.CommandDelivered, "", ""),
		"question answered 2s ago: Why?":                                question(meanwhile.CommandAnswered, "", "Because."),
		"question not answered (the model did not reply in time): Why?": question(meanwhile.CommandExpired, "timeout", ""),
		"question answered 2s ago":                                      {Kind: meanwhile.CommandAsk, State: meanwhile.CommandAnswered, SettledAt: ago(2)},
	} {
		if got := (View{Now: now}).Command(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheViewsAndAskGiveTheSameReasons(t *testing.T) {
	for _, reason := range []string{"error", "tool-call", "empty", "no-checkin", "timeout", "no-aside", "off", "restart", "cancelled"} {
		if got, want := (View{}).whyUnanswered(reason), wire.WhyUnanswered(reason); got != want {
			t.Errorf("%s is %q, and %q in ask", reason, got, want)
		}
	}
}

func TestOnlyShowHasAnAsidesCodes(t *testing.T) {
	expired := question(meanwhile.CommandExpired, "no-aside", "")
	for code, e := range map[string]history.Entry{
		"no-aside":      {Kind: history.Command, Command: &expired},
		"in-call":       {Kind: history.Aside, Reason: "in-call"},
		"cache-expired": {Kind: history.Withheld, Reason: "cache-expired", Via: meanwhile.ViaAside},
		"tool-call":     {Kind: history.Unanswered, Reason: "tool-call", Via: meanwhile.ViaAside},
	} {
		for _, codes := range []bool{false, true} {
			if got := (View{Codes: codes}).Entry(meanwhile.Agent{}, e); len(got) != 1 || strings.Contains(got[0], code) != codes {
				t.Errorf("with Codes = %v, %s is %q", codes, code, got)
			}
		}
	}
}

func TestTheLongestAnswerIsWholeInEveryLanguage(t *testing.T) {
	a := running("a", "", "main", tool("Bash", 5))
	a.Commands = []meanwhile.Command{question(meanwhile.CommandAnswered, "", "\x1b[2J"+strings.Repeat("語", event.AnswerLimit))}
	for _, language := range Languages() {
		tree := strings.Join(View{Language: language, Width: 40, Now: now}.Tree([]meanwhile.Agent{a}), "\n")
		if strings.Count(tree, "語") != event.AnswerLimit || strings.Contains(tree, "\x1b") {
			t.Errorf("%s:\n%s", language, tree)
		}
	}
}

func TestAStoppedCallIsNamedInItsThread(t *testing.T) {
	stopped := meanwhile.Command{Kind: meanwhile.CommandStopCall, State: meanwhile.CommandDelivered, Text: "Download the schema (curl)"}
	if got := (View{}).Entry(meanwhile.Agent{}, history.Entry{Kind: history.Command, Command: &stopped}); !strings.Contains(got[0], stopped.Text) {
		t.Errorf("got %q", got)
	}
}
