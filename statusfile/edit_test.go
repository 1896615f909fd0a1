package statusfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// outline gives the statuses of a file as a reader of its bytes finds them.
func outline(t *testing.T, f *File) string {
	s := mustParse(t, string(f.Bytes())).State()
	out := string(s.Status)
	for _, step := range s.Steps {
		out += fmt.Sprintf(" %d:%s=%s", step.Number, step.ID, step.Status)
	}
	return out
}

func TestEditChangesOnlyItsRows(t *testing.T) {
	text := replacing("## Errors", "## Scratch\n<!-- mine -->  \nFAILED  once\n\n## Errors", "| 4 | verify |", "|4|   verify|")(clean(t))
	f := mustParse(t, text)
	must(t, f.Skip("verify", "no\ntime | left", later()))
	want := replacing("00:05:00+", "00:15:00+", "| PENDING | — | — | |", `| SKIPPED | — | 00:15:00 | no time \| left |`)(text)
	if got := string(f.Bytes()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestDroppedColumnReturnsForAReason(t *testing.T) {
	f := mustParse(t, "Status: running\n\nName | Status\n-|-\nRead it | running\nFix it | todo")
	must(t, f.Skip("fix-it", "not broken", later()))
	if step := mustParse(t, string(f.Bytes())).State().Steps[1]; step.Status != Skipped || step.Notes != "not broken" {
		t.Errorf("got %+v in\n%s", step, f.Bytes())
	}
}

func TestEndings(t *testing.T) {
	const head = " 1:survey=COMPLETE 2:backup=SKIPPED "
	finish := func(f *File) error { return f.Finish(later()) }
	abort := func(f *File) error { return f.Abort("killed", later()) }
	for name, c := range map[string]struct {
		drift       func(string) string
		end         func(*File) error
		want, holds string
	}{
		"mid-way": {replacing(), finish, "DONE" + head + "3:migrate=PENDING 4:verify=PENDING", "Half way; " + noteUnreported},
		"on the last step": {replacing("IN_PROGRESS | 23:58:10 | —", "COMPLETE | 23:58:10 | 00:02:00", "PENDING | —", "RETRYING | 00:02:00"),
			finish, "DONE" + head + "3:migrate=COMPLETE 4:verify=COMPLETE", "**Duration:** 25m00s"},
		"own failure": {replacing(":** IN_PROGRESS", ":** Failed"), finish, "FAILED" + head + "3:migrate=FAILED 4:verify=PENDING", "15m00s"},
		"own block, on the step only": {replacing("IN_PROGRESS | 23", "blocked | 23"),
			finish, "BLOCKED" + head + "3:migrate=BLOCKED 4:verify=PENDING", "25m00s"},
		"words in prose": {replacing("Half way", "2 FAILED", "## Errors", "<!-- IN_PROGRESS -->\n## Errors", "PARTIAL", "IN_PROGRESS"),
			finish, "DONE" + head + "3:migrate=PENDING 4:verify=PENDING", "| PARTIAL |"},
		"killed": {replacing(), abort, "FAILED" + head + "3:migrate=FAILED 4:verify=PENDING",
			"| 00:15:00 | migrate | killed | Resume at step 3 (migrate) |"},
		"killed after done": {replacing(":** IN_PROGRESS", ":** DONE"), abort, "DONE" + head + "3:migrate=PENDING 4:verify=PENDING", noteUnfinishedOutput},
	} {
		t.Run(name, func(t *testing.T) {
			f := mustParse(t, c.drift(clean(t)))
			must(t, c.end(f))
			text := string(f.Bytes())
			if got := outline(t, f); got != c.want || !strings.Contains(text, c.holds) {
				t.Errorf("got %s\n%s", got, text)
			}
			if strings.Contains(text, "IN_PROGRESS") || strings.Contains(text, "FAILED") != strings.HasPrefix(c.want, "FAILED") {
				t.Errorf("a search is misled:\n%s", text)
			}
			if problems := f.Check(later()); len(problems) > 0 {
				t.Error(problems)
			}
			must(t, c.end(f))
			if string(f.Bytes()) != text {
				t.Errorf("a second ending changed the file:\n%s", f.Bytes())
			}
		})
	}
}

func TestStartResumesAndRestartKeepsHistory(t *testing.T) {
	f := mustParse(t, "Keep me\n"+clean(t))
	must(t, f.Abort("killed", later()))
	must(t, f.Start(Plan{Steps: []Step{{ID: "survey"}, {ID: "lint"}, {ID: "check"}, {ID: "migrate"}}}, later()))
	want := "IN_PROGRESS 1:backup=SKIPPED 2:survey=COMPLETE 3:lint=PENDING 4:check=PENDING 5:migrate=PENDING"
	if s := f.State(); outline(t, f) != want || len(s.Errors) != 1 || len(s.Steps[4].SubSteps) != 2 || len(f.Warnings()) > 0 {
		t.Errorf("got\n%s", f.Bytes())
	}
	for range 2 {
		must(t, f.Restart(Plan{Steps: []Step{{ID: "a"}}}, later()))
	}
	must(t, f.Done("", later()))
	text := string(f.Bytes())
	if outline(t, f) != "DONE 1:a=PENDING" || !strings.HasPrefix(text, "Keep me\n# Agent") ||
		strings.Count(text, "\n### Run started") != 2 || !strings.Contains(text, "> | invoices | COMPLETE | 9,200 rows |") {
		t.Errorf("got\n%s", text)
	}
}

func TestSetStepsKeepsTheTimesOfUnchangedRows(t *testing.T) {
	var f File
	must(t, f.Start(Plan{Steps: []Step{{ID: "task"}}}, later()))
	must(t, f.SetSteps([]Step{{Name: "Read", Status: InProgress}, {Name: "Fix"}, {Name: "Ship"}}, later()))
	list := []Step{{Name: "Plan", Status: Complete}, {Name: "Read", Status: InProgress}, {Name: "Fix", Status: Pending}}
	must(t, f.SetSteps(list, later().Add(time.Minute)))
	if got := outline(t, &f); got != "IN_PROGRESS 1:plan=COMPLETE 2:read=IN_PROGRESS 3:fix=PENDING" || !f.State().Steps[1].Started.Equal(later()) {
		t.Errorf("got\n%s", f.Bytes())
	}
	must(t, f.Block("waiting", later()))
	before := f.Bytes()
	must(t, f.SetSteps(list, later().Add(time.Hour)))
	if !slices.Equal(before, f.Bytes()) {
		t.Errorf("the same list changed the file:\n%s", f.Bytes())
	}
}

func TestCheckFindsEachAntiPattern(t *testing.T) {
	for _, c := range []struct {
		drift func(string) string
		want  string
	}{
		{replacing("00:05:00+", "00:04:59+"), "7 stale"},
		{replacing("00:05:00+", "00:00:00+", "| COMPLETE | 23", "| PENDING | 23", "SKIPPED", "PENDING", "| IN_PROGRESS", "| PENDING"), "7 stale, 7 no-updates"},
		{replacing(":** IN_PROGRESS", ":** DONE"), "17 left-open, 26 left-open, 32 no-details"},
		{replacing("2026-03-05T00:05:00+02:00", ""), "9 timestamp"},
		{replacing("| 23:58:10 | 14", "| — | 14", "00:01:30", "-"), "15 timestamp, 42 timestamp"},
		{replacing("IN_PROGRESS", "FAILED", "Half way", ""), "7 no-details, 17 no-details"},
		{replacing("refunds | IN_PROGRESS", "refunds | FAILED"), "26 no-details"},
		{replacing("Nightly one is fresh", ""), "16 no-details"},
		{rewriting(`\| 2 \|.*\n`, ""), "16 overwritten"},
		{replacing("04T23:50", "05T00:04"), "15 overwritten"},
		{func(string) string { return "" }, "1 no-updates"},
	} {
		var got []string
		for _, p := range mustParse(t, c.drift(clean(t))).Check(later().Add(-10 * time.Minute)) {
			got = append(got, fmt.Sprint(p.Line, " ", p.Code))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
