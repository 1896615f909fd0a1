package statusfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A verb is an edit, and what a file must say once it has accepted it.
type verb struct {
	name  string
	edit  func(*File) error
	holds func(State) bool
}

func verbs() []verb {
	now := later()
	anyStep := func(test func(Step) bool) func(State) bool {
		return func(s State) bool { return slices.ContainsFunc(s.Steps, test) }
	}
	step := func(status Status) func(State) bool { return anyStep(func(s Step) bool { return s.Status == status }) }
	added := anyStep(func(s Step) bool { return s.ID == "new" })
	logged := func(s State) bool {
		return slices.ContainsFunc(s.Errors, func(e Failure) bool { return e.Error == "a|b" })
	}
	plan := Plan{Steps: []Step{{ID: "new"}, {ID: "migrate"}}}
	return []verb{
		{"begin", func(f *File) error { return f.Begin("1", "note", now) }, step(InProgress)},
		{"sub", func(f *File) error { return f.Sub("part", InProgress, "detail", now) }, anyStep(func(s Step) bool {
			return slices.Contains(s.SubSteps, SubStep{"part", InProgress, "detail"})
		})},
		{"skip", func(f *File) error { return f.Skip("2", "reason", now) }, step(Skipped)},
		{"fail", func(f *File) error { return f.Fail("a|b", "", now) }, func(s State) bool { return s.Status == Failed && logged(s) }},
		{"retry", func(f *File) error { return f.Retry("a|b", "again", now) }, logged},
		{"block", func(f *File) error { return f.Block("reason", now) }, step(Blocked)},
		{"output", func(f *File) error { return f.Output("a.md", Partial, "half", now) }, func(s State) bool {
			return slices.Contains(s.Outputs, Output{"a.md", Partial, "half"})
		}},
		{"decide", func(f *File) error { return f.Decide("this", "because", now) }, func(s State) bool {
			return slices.ContainsFunc(s.Decisions, func(d Decision) bool { return d.Reasoning == "because" })
		}},
		{"done", func(f *File) error { return f.Done("note", now) }, func(s State) bool { return s.Status == Done }},
		{"finish", func(f *File) error { return f.Finish(now) }, func(s State) bool { return s.Status == Done || s.Status.halted() }},
		{"abort", func(f *File) error { return f.Abort("killed", now) }, func(s State) bool { return s.Status == Done || s.Status == Failed }},
		{"list", func(f *File) error { return f.SetSteps(plan.Steps, now) }, added},
		{"start", func(f *File) error { return f.Start(plan, now) }, added},
		{"restart", func(f *File) error { return f.Restart(plan, now) }, added},
	}
}

// FuzzParse reads any file and then edits it, with a verb for each byte of a script.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		clean(f),
		wide(binary.LittleEndian, "\ufeff")("Status: wip\r\n"),
		"Status: wip\n## Plan\n- [x] a\n  - [ ] b\n- [ ] c (FAILED)\n\nmine\n",
		"Status: wip\n## Work\n|Task|Status\n|a|done\n|b|todo\n\nmine\n",
		"Status: wip\n|id|name|status\n|a|b|running\n\nmine\n",
		"## Steps\n# | Name | Status\n-|-|-\n1 | a | ✅\n2 | b | 🔄\n**Step 2**\n|Sub-step|Status\n|x|wip\n```\n<!--\n## Errors\n- none",
	} {
		f.Add([]byte(seed), []byte{1, 6, 7, 4, 0, 5, 12, 11})
		f.Add([]byte(seed), []byte{2, 3, 10, 9, 8, 13})
	}
	all := verbs()
	f.Fuzz(func(t *testing.T, data, script []byte) {
		file, err := Parse(data)
		if err != nil {
			return
		}
		if !bytes.Equal(file.Bytes(), data) {
			t.Fatalf("no round trip: %q", file.Bytes())
		}
		file.Check(later())
		for _, b := range script[:min(len(script), 8)] {
			checkVerb(t, file, all[int(b)%len(all)])
		}
	})
}

func checkVerb(t *testing.T, f *File, v verb) {
	before, notes := f.Bytes(), bytes.Count(f.Bytes(), []byte("\nmine\n"))
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s: %s\nbefore: %q\nafter:  %q", v.name, fmt.Sprintf(format, args...), before, f.Bytes())
	}
	if err := v.edit(f); err != nil {
		if !bytes.Equal(before, f.Bytes()) {
			fail("the file changed despite %v", err)
		}
		return
	}
	back, err := Parse(f.Bytes())
	if err != nil {
		fail("%v", err)
	}
	s, text := back.State(), string(f.Bytes())
	if diff := cmp.Diff(f.State(), s); diff != "" {
		fail("it reads back as another:\n%s", diff)
	}
	if !v.holds(s) {
		fail("accepted, but the file says %+v", s)
	}
	if strings.Count(text, "mine") < notes {
		fail("a line of the user's is gone")
	}
	if (s.Status == Done || s.Status == Failed) && strings.Contains(text, string(InProgress)) && v.name != "list" {
		fail("a finished file holds IN_PROGRESS")
	}
}
