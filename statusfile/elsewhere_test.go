package statusfile

import (
	"fmt"
	"strings"
	"testing"
)

const (
	summary   = "# Agent Status — a\n\n## Summary\n- **Status:** IN_PROGRESS\n- **Started:** 2026-03-04T22:00:00Z\n\n"
	tasks     = "| Task | Status |\n|---|---|\n| Read it | done |\n| Fix it | pending |\n"
	checklist = "- [x] Read it\n- [ ] Fix it\n"
)

func stepsOf(f *File) string {
	var steps []string
	for _, s := range f.State().Steps {
		steps = append(steps, fmt.Sprint(s.ID, " ", s.Status, strings.Repeat("+", len(s.SubSteps))))
	}
	return strings.Join(steps, ", ")
}

func TestStepsElsewhereAreRead(t *testing.T) {
	const both = "read-it COMPLETE, fix-it PENDING"
	for body, want := range map[string]string{
		"## What I am doing\n" + tasks:                          both,
		"## Plan\n" + strings.Replace(tasks, "Task", "Name", 1): both,
		"## Steps\nSee below.\n\n## Work\n" + tasks:             both,
		checklist:                both,
		"## Steps\n" + checklist: both,
		"## To-do\n1. [X] **Read it**\n2. [ ] Fix it\n":                                     both,
		"## Tasks\n- [x] Read it\n  - [x] a\n  - a remark\n- [ ] Fix it (in progress)\n":    "read-it COMPLETE+, fix-it IN_PROGRESS",
		"## Tasks\n- [ ] Fix it — FAILED twice\n- [ ] Fix it: failed tests\n- [ ] Fix it\n": "fix-it FAILED, fix-it-failed-tests PENDING, fix-it-2 PENDING",
		"## Notes\n- Nothing yet\n\n| Port | Use |\n|---|---|\n| 80 | web |\n":              "",
	} {
		if f := mustParse(t, summary+body); stepsOf(f) != want || len(f.Warnings()) > 0 {
			t.Errorf("%q: got %q and %v, want %q", body, stepsOf(f), f.Warnings(), want)
		}
	}
}

func TestWhatMayBeTheStepsDrawsAWarning(t *testing.T) {
	for _, body := range []string{
		"## Acceptance criteria\n" + checklist,
		"## Plan\n" + checklist + "\n## Tasks\n" + tasks,
		"## Plan\n- [~] Read it\n",
		"## Steps\n- [~] Read it\n",
		"## Plan\n- [x] Read it (failed)\n",
		"## Plan\n1. Read it\n2. Fix it\n",
		"## Log\n- ✅ Read it\n",
		"## Log\n- Read it: done\n",
		"## Step 1: Read it\nDone.\n",
		"## Services\n| Name | Status |\n|---|---|\n| db | running |\n",
	} {
		f := mustParse(t, summary+body)
		if w := f.Warnings(); stepsOf(f) != "" || len(w) == 0 || w[0].Line != 8 || w[0].Code != codeUnreadable {
			t.Errorf("%q: got %q and %v", body, stepsOf(f), w)
		}
	}
}

func TestAChecklistIsCopiedAndNeverRewritten(t *testing.T) {
	f := mustParse(t, summary+"## Plan\n"+checklist)
	if err := f.Begin("2", "", later()); err == nil || !strings.Contains(err.Error(), "line 8: the steps are a checklist") {
		t.Errorf("got %v", err)
	}
	must(t, f.Abort("killed", later()))
	if got := f.State().Errors[0].Recovery; got != "Resume at step 2 (fix-it)" {
		t.Errorf("the recovery is %q", got)
	}
	must(t, f.Start(Plan{}, later()))
	must(t, f.Begin("2", "", later()))
	if stepsOf(f) != "read-it COMPLETE, fix-it IN_PROGRESS" || !strings.Contains(string(f.Bytes()), "## Plan\n"+checklist) || len(f.Warnings()) > 0 {
		t.Errorf("got %s", f.Bytes())
	}
}

func TestATableElsewhereLosesNoRow(t *testing.T) {
	f := mustParse(t, summary+"## Work\n"+tasks)
	must(t, f.Start(Plan{Steps: []Step{{ID: "new"}}}, later()))
	must(t, f.SetSteps([]Step{{ID: "newer"}}, later()))
	if got := stepsOf(f); got != "read-it COMPLETE, fix-it PENDING, new PENDING, newer PENDING" {
		t.Errorf("got %s in %s", got, f.Bytes())
	}
}
