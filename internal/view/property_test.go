package view

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/meanwhile/meanwhile"
)

// TestMain fixes the seed, so that a run repeats. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func pick[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "pick") }

func drawText(t *rapid.T) string {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"explore", "Grep", "mcp__server__", " ", "設定の優先順位", "하위", "👩‍👩‍👧", "❤️", "1️⃣", "🇧", "🏽", "e\u0301", "\ufe0f", "\u200d",
		"\u0600", "\u0d4e", "\x1b[31m", "\x1b]0;title\a", "\x1b", "\u009b", "\n", "\r", "\t", "\u2028", "\u202e", "\xff", "{name}",
		strings.Repeat("long", 20),
	}))
	return strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "text"), "")
}

func drawTime(t *rapid.T) time.Time {
	return pick(t, ago(3), ago(242), ago(90000), ago(-60), time.Unix(-1e10, 0), time.Unix(1e11, 0), time.Time{})
}

func drawView(t *rapid.T) View {
	return View{
		Language: pick(t, Languages()...), Color: pick(t, false, true), Now: now,
		Width: rapid.OneOf(rapid.IntRange(20, 130), rapid.IntRange(1, 19)).Draw(t, "width"),
	}
}

func drawActivity(t *rapid.T) *meanwhile.Activity {
	a := &meanwhile.Activity{
		Phase: pick[meanwhile.Phase](t, "waiting-subagents", "tool", "retrying", "compacting", "starting",
			"waiting-model", "thinking", "preparing", "recovering", "working", "other"),
		Since: drawTime(t), RetryAt: drawTime(t), Tool: drawText(t), About: drawText(t), LimitResetsAt: drawTime(t), Reason: drawText(t), Mode: pick(t, "", "plan", "goal"),
		Attempt: rapid.Int().Draw(t, "attempt"), RetryDelayMs: rapid.Int64().Draw(t, "delay"), SubagentCount: rapid.Int().Draw(t, "count"),
		Error: &meanwhile.RetryError{Code: drawText(t), Message: drawText(t), ProviderStatus: pick(t, 0, 529)},
	}
	for range pick(t, 0, 1, 2, 10) {
		a.Agents = append(a.Agents, meanwhile.Subagent{
			Name: drawText(t), Label: drawText(t), LastToolName: drawText(t), NeedsInput: pick(t, false, false, true),
			LastPhase: pick[meanwhile.Phase](t, "tool", "thinking", "waiting-model", "", "other"),
		})
	}
	return a
}

func drawAgent(t *rapid.T) meanwhile.Agent {
	a := meanwhile.Agent{
		ID: pick(t, "p1", "a", "b", "c", drawText(t)), Parent: pick(t, "p1", "", "a", "b"),
		Name: drawText(t), Label: drawText(t), Project: drawText(t), StartedAt: drawTime(t),
		State: pick[meanwhile.State](t, "running", "running", "needs-input", "idle", "failed", meanwhile.State(drawText(t))),
		Checkin: meanwhile.Checkin{
			State: pick[meanwhile.CheckinState](t, "off", "withheld", "asked"), Reason: drawText(t), AskedAt: drawTime(t),
		},
	}
	switch a.State {
	case meanwhile.StateRunning:
		a.Activity = drawActivity(t)
	case meanwhile.StateNeedsInput:
		a.Input = &meanwhile.Input{Reason: drawText(t), Since: drawTime(t), About: drawText(t), Command: drawText(t)}
	}
	if pick(t, false, true) {
		a.Said = &meanwhile.Said{Text: drawText(t), At: drawTime(t)}
		a.Changes = &meanwhile.Changes{Files: pick(t, 1, 41), Added: 3, Recent: []string{drawText(t), pick(t, "/", "a/b", drawText(t))}}
		a.BackgroundCalls = []meanwhile.BackgroundCall{{Tool: drawText(t), About: drawText(t)}}
		a.CostUSD, a.Session.CostUSD = pick(t, 0, 2.1), pick(t, 0, 9.5)
	}
	if pick(t, false, true) {
		a.Checkin.Report = &meanwhile.Report{Current: drawText(t), Why: drawText(t), Found: drawText(t), Next: drawText(t), At: drawTime(t)}
	}
	for range pick(t, 0, 1, 3) {
		a.Signals = append(a.Signals, pick(t, busy, inactive, repeating, failing,
			meanwhile.Signal{
				Code: pick(t, meanwhile.SignalLongTool, meanwhile.SignalSharedFile, meanwhile.SignalManyFiles), Count: pick(t, 1, 41),
				About: drawText(t), Cause: meanwhile.CauseLock, WithLabel: drawText(t), File: drawText(t), LastLine: drawText(t),
			},
			meanwhile.Signal{Code: meanwhile.SignalCode(drawText(t))},
			meanwhile.Signal{Code: meanwhile.SignalLongTool, Tool: drawText(t), Programs: []string{drawText(t)}}))
	}
	return a
}

var ownStyles = regexp.MustCompile("\x1b\\[(1|2|31|35|36)m([^\x1b]*)\x1b\\[0m")

// checkLines fails unless each line is printable text within v's width. It
// returns the lines without their colour.
func checkLines(t rapid.TB, v View, lines ...string) []string {
	t.Helper()
	lines = slices.Clone(lines)
	for i, line := range lines {
		if v.Color {
			line = ownStyles.ReplaceAllString(line, "$2")
		}
		unsafe := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }
		if !utf8.ValidString(line) || strings.ContainsFunc(line, unsafe) {
			t.Fatalf("not one printable line: %q", line)
		}
		if max(ansi.StringWidth(line), ansi.StringWidthWc(line)) > v.Width {
			t.Fatalf("wider than %d: %q", v.Width, line)
		}
		lines[i] = line
	}
	return lines
}

func TestRowFitsAndKeepsItsTimer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, a := drawView(t), drawAgent(t)
		a.Activity = drawActivity(t)
		for _, row := range checkLines(t, v, v.Row(a), v.Activity(*a.Activity)) {
			if since := a.Activity.Since; v.Width >= 20 && !since.IsZero() && !strings.Contains(row+sep, sep+v.Duration(now.Sub(since))+sep) {
				t.Fatalf("no timer: %q", row)
			}
		}
	})
}

func TestEveryViewFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawView(t)
		agents := rapid.SliceOfN(rapid.Custom(drawAgent), 0, 12).Draw(t, "agents")
		live := len(liveAgents(agents)) > 0

		status := checkLines(t, v, v.StatusLine("p1", agents)...)
		if len(status) > 6 || (len(status) > 0) != live {
			t.Fatalf("status line, live = %v: %q", live, status)
		}
		summary := v.Summary(agents)
		checkLines(t, View{Width: v.Width}, summary)
		if v.Width >= 20 && (summary != "") != live {
			t.Fatalf("summary, live = %v: %q", live, summary)
		}
		checkLines(t, v, v.Tree(agents)...)
		for _, a := range agents {
			if r := a.Checkin.Report; r != nil {
				checkLines(t, v, v.Card(a, *r)...)
			}
			for _, s := range a.Signals {
				checkLines(t, v, v.Signal(s))
			}
		}
	})
}

func TestWrapLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "word", " ", "設定", "。", "👩‍👩‍👧", "e\u0301"})).Draw(t, "text"), "")
		lines := wrap(clean(text), rapid.IntRange(minValue, 40).Draw(t, "room"), len(text)+1)
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(clean(text), " ", "") {
			t.Fatalf("%q became %q", text, lines)
		}
	})
}
