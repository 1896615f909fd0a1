package tui

import (
	"errors"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
)

func TestCommands(t *testing.T) {
	for name, tc := range map[string]struct{ keys, want []string }{
		"ask":                   {[]string{"jja"}, []string{"ask deploy"}},
		"ask from a thread":     {[]string{"jj", "enter", "a"}, []string{"ask deploy"}},
		"steer takes any key":   {[]string{"jjs", "quit x?", "enter"}, []string{"steer deploy quit x?"}},
		"steer is edited":       {[]string{"s", "go on now", "ctrl+w", "e\u0301", "backspace", "left", "!", "home", "delete", "right", "h", "enter"}, []string{"steer review oh on!"}},
		"steer is dropped":      {[]string{"s", "no", "esc"}, nil},
		"empty steer":           {[]string{"s", " ", "enter"}, nil},
		"stop is confirmed":     {[]string{"jjxy"}, []string{"stop deploy"}},
		"enter confirms none":   {[]string{"x", "enter", "y"}, nil},
		"n declines":            {[]string{"xn"}, nil},
		"nothing is selected":   {[]string{"/nobody", "enter", "axy", "enter"}, nil},
		"help takes no command": {[]string{"?a"}, nil},
	} {
		d := newDesk(80, 24, team()).keys(tc.keys...)
		if diff := cmp.Diff(tc.want, d.source.commands); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestACommandGoesToTheAgentThatItsPromptNames(t *testing.T) {
	d := newDesk(80, 24, team()).keys("jjx")
	agents := team()
	agents[5].State, agents[5].EndedAt = meanwhile.StateDone, ago(3600)
	d.show(agents).do(tea.PasteMsg{Content: "y"})
	if len(d.source.commands) > 0 {
		t.Fatal("a paste confirmed a stop")
	}
	wantText(t, d.screen(), "Stop Publish to staging · deploy? (y/n)")
	d.keys("y")
	if !cmp.Equal(d.source.commands, []string{"stop deploy"}) {
		t.Errorf("got %q", d.source.commands)
	}
}

func TestTheAnswerToACommandIsShownForAWhile(t *testing.T) {
	d := newDesk(80, 24, team()).keys("jjxy")
	wantText(t, d.screen(), "stop requested for Publish to staging. It waits for Bash, running 6m30s.")
	d.time = noon.Add(noticeFor)
	if strings.Contains(d.screen(), "stop requested") {
		t.Errorf("the answer stays:\n%s", d.screen())
	}
}

func TestARefusedSteerIsKept(t *testing.T) {
	d := newDesk(80, 24, team())
	d.source.refusal = errors.New("5 commands already wait")
	wantText(t, d.keys("s", "use staging", "enter").screen(), "Cannot steer Review the migration: 5 commands already wait.")
	wantText(t, d.keys("s").screen(), "Steer Review the migration: use staging")
}

func TestTheCursorStaysWithItsAgent(t *testing.T) {
	d := newDesk(80, 40, team()).keys("jjj")
	agents := team()
	agents[3].State = meanwhile.StateNeedsInput
	wantText(t, d.show(agents).screen(), "▌   ! Map config precedence", "2 need you")
}

func TestFilter(t *testing.T) {
	for keys, want := range map[string]string{
		"":               "review main deploy explore docs lint",
		"e":              "review main deploy explore docs old lint",
		"/BILLING":       "review",
		"/shop pins":     "explore",
		"/needs":         "review",
		"/long-tool":     "deploy",
		"/haiku missing": "",
	} {
		d := newDesk(80, 24, team()).keys(keys)
		var got []string
		for _, it := range d.list.items {
			got = append(got, it.Agent.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q shows %q, want %q", keys, got, want)
		}
		wantText(t, d.screen(), "1 needs you")
		d.keys("esc")
		if len(d.list.items) < 6 {
			t.Errorf("esc did not clear %q", keys)
		}
	}
}

func TestUntilWaitsForSomeoneWhoIsReading(t *testing.T) {
	d := newDesk(80, 24, nil)
	d.Until = func(meanwhile.Snapshot) bool { return true }
	d.show(team()).keys("j")
	d.time = noon.Add(readingFor - time.Second)
	if d.finished() {
		t.Error("it ends under the user's hands")
	}
	d.time = noon.Add(readingFor)
	if !d.finished() {
		t.Error("it does not end")
	}
}

func TestNoCommandIsSentForAForgottenAgent(t *testing.T) {
	d := newDesk(80, 24, team()).keys("jjx")
	agents := team()
	agents[5].ID += "-2"
	wantText(t, d.show(agents).keys("y").screen(), "Cannot stop Publish to staging: it is no longer listed.")
	if len(d.source.commands) > 0 {
		t.Errorf("got %q", d.source.commands)
	}
}
