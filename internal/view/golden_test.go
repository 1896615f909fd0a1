package view

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// page collects titled blocks of output for one golden file.
type page struct{ strings.Builder }

func (p *page) add(title string, v View, lines ...string) {
	fmt.Fprintf(p, "== %s (%s, width %d)\n%s\n\n", title, v.Language, v.Width, strings.Join(lines, "\n"))
}

func (p *page) check(t *testing.T, name string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	got := strings.ReplaceAll(strings.TrimSuffix(p.String(), "\n"), "\x1b", `\e`)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("%s differs; if that is intended, run with -update (-want +got):\n%s", path, diff)
	}
}

func english(width int) View { return View{Language: "en", Width: width, Now: now} }

func TestGoldenRows(t *testing.T) {
	for _, language := range Languages() {
		var p page
		for _, width := range []int{0, 60, 40, 20} {
			v := View{Language: language, Width: width, Now: now}
			var rows []string
			for _, a := range everyRow() {
				rows = append(rows, v.Row(a))
			}
			p.add("rows", v, rows...)
		}
		p.check(t, "rows-"+language)
	}
}

func TestGoldenCards(t *testing.T) {
	var p page
	for _, language := range Languages() {
		v := View{Language: language, Width: 60, Now: now}
		p.add("card", v, v.Card(explore, report)...)
	}
	for _, v := range []View{english(30), {Language: "de", Width: 18, Now: now}} {
		p.add("narrow", v, v.Card(explore, report)...)
	}
	v := View{Language: "zh-CN", Width: 30, Now: now}
	p.add("no spaces, two fields, ended", v, v.Card(inState(explore, meanwhile.StateDone), meanwhile.Report{
		Current: "正在追踪全局配置和项目，以及仓库固定配置之间的优先级。",
		Found:   "internal/config/precedence_test.go 失败。",
		At:      ago(230),
	})...)
	p.check(t, "cards")
}

type scene struct {
	title  string
	agents []meanwhile.Agent
}

func scenes() []scene {
	blocked := explore
	blocked.Activity, blocked.Signals = tests.Activity, []meanwhile.Signal{inactive}
	alone := reporting(running("p1", "", "main", tool("Edit", 1)), report)
	return []scene{
		{"one child", family(explore, inState(workers(1)[0], meanwhile.StateDone))},
		{"one child, inactive tool", family(blocked)},
		{"two children", family(explore, tests)},
		{"three children", family(explore, tests, workers(1)[0])},
		{"nine children, one needs the user", family(append(workers(7), explore, inState(tests, meanwhile.StateNeedsInput))...)},
		{"no check-in yet", family(workers(7)...)},
		{"a grandchild needs the user", family(workers(1)[0], inState(running("g1", "w1", "lint", tool("", 0)), meanwhile.StateNeedsInput))},
		{"root missing", []meanwhile.Agent{explore, tests}},
		{"root reports", []meanwhile.Agent{alone}},
	}
}

func TestGoldenStatusLines(t *testing.T) {
	var p page
	for _, s := range scenes() {
		for _, v := range []View{english(120), english(80), english(40)} {
			p.add(s.title, v, v.StatusLine("p1", s.agents)...)
		}
	}
	for _, v := range []View{english(20), {Language: "ja", Width: 80, Now: now}} {
		p.add("two children", v, v.StatusLine("p1", family(explore, tests))...)
	}
	v := View{Language: "en", Color: true, Now: now}
	p.add("colour", v, v.StatusLine("p1", family(explore, running("c3", "p1", "fix", tool("Bash", 2), failing)))...)
	p.check(t, "statuslines")
}

func TestGoldenSummaries(t *testing.T) {
	session := func(project string, signals ...meanwhile.Signal) meanwhile.Agent {
		a := running(project, "", "main", tool("Bash", 242), signals...)
		a.Project = "/src/" + project
		return a
	}
	var p page
	for _, s := range append(scenes(), scene{"three sessions", []meanwhile.Agent{
		session("web"), session("billing", inactive), inState(session("docs"), meanwhile.StateNeedsInput),
	}}) {
		var lines []string
		for _, width := range []int{160, 80, 40, 20} {
			lines = append(lines, english(width).Summary(s.agents))
		}
		fmt.Fprintf(&p, "== %s (widths 160, 80, 40, 20)\n%s\n\n", s.title, strings.Join(lines, "\n"))
	}
	p.check(t, "summaries")
}

func TestGoldenTrees(t *testing.T) {
	lint := running("01a2ab58-6e58-7870", "c2", "lint", tool("Bash", 2), repeating, failing)
	lint.Checkin = meanwhile.Checkin{State: meanwhile.CheckinUnanswered, AskedAt: ago(250)}
	docs := running("01a2ab58-6c7e-7d23", "p1", "docs", meanwhile.Activity{Phase: meanwhile.PhaseWaitingModel, Since: ago(9), Inferred: true})
	docs.Checkin = meanwhile.Checkin{State: meanwhile.CheckinWithheld, Reason: "turn-limit"}
	agents := append(family(explore, tests, docs, lint, inState(workers(1)[0], meanwhile.StateDone)),
		inState(running("7f3c9a1e55d04b", "gone", "orphan", tool("", 0)), meanwhile.StateNeedsInput))

	var p page
	for _, v := range []View{english(100), english(40), {Language: "de", Width: 80, Now: now}, {Language: "ko", Width: 80, Now: now}} {
		p.add("tree", v, v.Tree(agents)...)
	}
	p.check(t, "trees")
}
