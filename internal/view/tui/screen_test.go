package tui

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func TestGoldenScreens(t *testing.T) {
	hosts := team()
	hosts[len(hosts)-1].Host = "ci-7"
	stale := newDesk(80, 24, team()).do(update{err: wire.ErrNotRunning})
	stale.time = noon.Add(42 * time.Second)
	colour := newDesk(80, 24, team())
	colour.Options.View.Color = true

	for name, d := range map[string]*desk{
		"list":   newDesk(80, 24, team()),
		"wide":   newDesk(150, 24, hosts),
		"narrow": newDesk(44, 16, team()).keys("jjj"),
		"crowd":  newDesk(80, 24, crowd(500)).keys(strings.Repeat("j", 51)),
		"empty":  newDesk(80, 6, nil),
		"thread": newDesk(80, 24, team()).keys("jjj", "enter"),
		"help":   newDesk(80, 24, team()).keys("?"),
		"stop":   newDesk(80, 12, team()).keys("/deploy", "enter", "x"),
		"stale":  stale,
		"colour": colour,
	} {
		golden(t, name, strings.ReplaceAll(d.screen(), "\x1b", "␛"))
	}
}

// hostile has text that would take over a terminal in every string.
func hostile() ([]meanwhile.Agent, []history.Entry) {
	const bad = "a\x1b[2J\x1b]0;title\a\u009b31m\r\n\u202e漢字 👩‍👩‍👧 \x00b"
	a := running(bad, "", strings.Repeat(bad, 30), 5, inTool(bad, 1))
	a.Harness, a.Host, a.Project, a.Model = bad, bad, bad, bad
	a.Step = &meanwhile.Step{Name: bad, Status: bad}
	a.Signals = []meanwhile.Signal{{Code: bad}, {Code: meanwhile.SignalLongTool, Tool: bad, Programs: []string{bad}}}
	a.Commands = []meanwhile.Command{{Kind: bad, State: meanwhile.CommandRequested, Text: bad, Reason: bad}}
	a.Checkin = meanwhile.Checkin{State: bad, Report: &meanwhile.Report{Current: strings.Repeat(bad, 9), Why: bad, At: noon}}
	odd := meanwhile.Agent{ID: "odd" + bad, Parent: bad, Name: bad, State: bad}
	return []meanwhile.Agent{a, odd}, []history.Entry{
		{Seq: 1, Kind: history.Report, Report: a.Checkin.Report}, {Seq: 2, Kind: history.Tool, Tool: bad},
		{Seq: 3, Kind: history.Command, Command: &a.Commands[0]}, {Seq: 4, Kind: history.State, State: bad},
	}
}

func wantInert(t *testing.T, line string) {
	t.Helper()
	if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' }) {
		t.Fatalf("a control character is in %q", line)
	}
}

func TestEveryScreenFitsAndTextStaysText(t *testing.T) {
	ours := regexp.MustCompile("\x1b\\[(0|1|2|1;7|35|36)m")
	agents, entries := hostile()
	for _, width := range []int{1, 2, 9, 20, 41, 80, 119, 120, 300} {
		for _, height := range []int{1, 2, 3, 5, 24, 70} {
			d := newDesk(width, height, append(team()[:1], agents...))
			d.source.history = entries
			d.Options.View.Color = height == 24
			check := func() {
				t.Helper()
				lines := strings.Split(d.screen(), "\n")
				if len(lines) != height {
					t.Fatalf("%dx%d has %d lines", width, height, len(lines))
				}
				for _, line := range lines {
					if max(ansi.StringWidth(line), ansi.StringWidthWc(line)) > width {
						t.Fatalf("%dx%d has %q", width, height, line)
					}
					if d.Options.View.Color {
						// Red is ours too, but here only at the start of a line.
						line = ours.ReplaceAllString(strings.TrimPrefix(line, "\x1b[31m"), "")
					}
					wantInert(t, line)
				}
			}
			for _, key := range []string{"k", "x", "n", "a", "enter", "g", "G", "?", "G", "esc", "esc", "j", "s"} {
				d.keys(key)
				check()
			}
			d.do(tea.PasteMsg{Content: agents[0].Label})
			check()
			d.source.refusal = errors.New(agents[0].Label)
			d.keys("enter").do(update{err: d.source.refusal})
			check()
		}
	}
}

func TestTheSelectedAgentIsAlwaysOnScreen(t *testing.T) {
	agents := crowd(60)
	for i := range agents {
		agents[i].Label = ""
	}
	d := newDesk(80, 24, agents)
	for i := range 60 {
		wantText(t, d.screen(), fmt.Sprintf(" agent-%d ", i), "Verify launch-time", fmt.Sprintf("project-%d ─", i/50), fmt.Sprintf("%d of 60", i+1))
		d.keys("j")
	}
	wantText(t, d.keys("g").screen(), "▌ ● agent-0 ")
	wantText(t, d.do(tea.WindowSizeMsg{Width: 200, Height: 8}).keys("G").screen(), "agent-59 ")
}

func TestLinesStayPutAsARowChanges(t *testing.T) {
	for width := 40; width < 140; width++ {
		a := team()[3]
		p := pen{}.within(width)
		p.Now = noon
		short := len(p.facts(a, false))
		a.OutputTokens, a.Signals = 12_000, []meanwhile.Signal{{Code: meanwhile.SignalRepeating, Count: 12, Since: ago(90)}}
		if long := len(p.facts(a, false)); long != short {
			t.Errorf("at width %d, %d lines became %d", width, short, long)
		}
	}
}

func TestAThreadFollowsNewEntriesUnlessScrolledBack(t *testing.T) {
	d := newDesk(80, 16, team()).keys("jjj", "enter")
	record := func(tool string) {
		d.source.history = append(d.source.history, history.Entry{Seq: int64(len(d.source.history) + 1), At: noon, Kind: history.Tool, Tool: tool})
		d.show(team())
	}
	record("First")
	wantText(t, d.screen(), "First")
	before := d.keys("g").screen()
	record("Second")
	if d.screen() != before {
		t.Errorf("a new entry moved the screen to:\n%s", d.screen())
	}
	if screen := d.keys("G").screen(); strings.Count(screen, "First") != 1 || strings.Count(screen, "Second") != 1 {
		t.Errorf("want each entry once:\n%s", screen)
	}
}

func TestAnAgentOfASilentHostIsNotSaidToNeedYou(t *testing.T) {
	agents := team()
	n := narrator{now: func() time.Time { return noon }}
	n.tell(t.Context(), update{snapshot: meanwhile.Snapshot{Agents: agents}})
	agents[len(agents)-1].StaleSince = ago(90)
	screen := newDesk(80, 30, agents).screen()
	wantText(t, screen, "1 working · 1 stale", "? Review the migration")
	if strings.Contains(screen, "needs you") {
		t.Errorf("old news passes for new:\n%s", screen)
	}
	wantText(t, strings.Join(n.tell(t.Context(), update{snapshot: meanwhile.Snapshot{Agents: agents}}), "\n"), "Review the migration review  stale")
}

func TestAFleetIsGroupedByHost(t *testing.T) {
	screen := newDesk(80, 24, []meanwhile.Agent{{ID: "build-7/a", Host: "build-7", State: meanwhile.StateIdle}}).screen()
	wantText(t, screen, "build-7 ─")
	if strings.Contains(screen, "no project") {
		t.Errorf("a fleet is told no projects:\n%s", screen)
	}
}
