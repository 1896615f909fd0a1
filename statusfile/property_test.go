package statusfile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A model is the protocol at its plainest, to hold a File against.
type model struct {
	run       Status
	steps     []Status
	errors    []string
	decisions []Decision
}

func (m *model) moveRunning(to Status) {
	for i, s := range m.steps {
		if s.running() {
			m.steps[i] = to
		}
	}
}

func (m *model) halt(step, run Status) {
	i := slices.IndexFunc(m.steps, Status.running)
	for j, s := range slices.Backward(m.steps) {
		if i < 0 && s == m.run {
			i = j
		}
	}
	m.steps[i], m.run = step, run
}

// act applies one random verb to the file and, if it is accepted, to the model.
func (m *model) act(r *rand.Rand, f *File, now time.Time) (err error) {
	pieces := []string{"FAILED", "IN_PROGRESS", "|", `\|`, `\`, "é漢", "## Steps", "<!--", "-->", "~~~", "a: b", "- x", "; ",
		"<b>", "&lt;", "&", "amp;", "[a](b)", "`"}
	text := "t" + pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))] + "."
	i := r.IntN(len(m.steps))
	switch ref := fmt.Sprint(i + 1); r.IntN(15) {
	case 0, 1, 2:
		if err = f.Begin(ref, text, now); err == nil {
			m.moveRunning(Complete)
			m.steps[i], m.run = InProgress, InProgress
		}
	case 3, 4, 5:
		statuses := []Status{Pending, InProgress, Complete, Skipped, Failed, Blocked, Retrying}
		err = f.Sub(pieces[r.IntN(len(pieces))], statuses[r.IntN(len(statuses))], text, now)
	case 6:
		if err = f.Skip(ref, text, now); err == nil {
			halted := m.steps[i].halted()
			m.steps[i] = Skipped
			if halted && !slices.Contains(m.steps, m.run) {
				m.run = InProgress
			}
		}
	case 7:
		if err = f.Fail(text, text, now); err == nil {
			m.halt(Failed, Failed)
			m.errors = append(m.errors, text)
		}
	case 8:
		if err = f.Retry(text, "", now); err == nil {
			m.halt(Retrying, InProgress)
			m.errors = append(m.errors, text)
		}
	case 9:
		if err = f.Block(text, now); err == nil {
			m.halt(Blocked, Blocked)
		}
	case 10:
		err = f.Output(pieces[r.IntN(3)], []Status{NotStarted, Partial, Complete}[r.IntN(3)], text, now)
	case 11:
		err = f.Decide(text, text, now)
		m.decisions = append(m.decisions, Decision{&now, text, text})
	case 12:
		err = f.Done(text, now)
		m.moveRunning(Complete)
		m.run = Done
	default:
		err = f.Start(Plan{}, now)
		for i, s := range m.steps {
			if m.run == Done || !s.finished() {
				m.steps[i] = Pending
			}
		}
		if m.run == Done {
			m.errors, m.decisions = nil, nil
		}
		m.run = InProgress
	}
	return err
}

func TestAnySequenceOfVerbsParsesBack(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 0))
		now := later().In(time.FixedZone("", (r.IntN(25)-12)*3600))
		var f File
		steps := []Step{{ID: "FAILED", Name: "IN_PROGRESS"}, {ID: "a|b"}, {Name: "Plain name"}, {ID: "errors"}}
		must(t, f.Start(Plan{Agent: "FAILED-IN_PROGRESS", Feature: "FAILED", Steps: steps}, now))
		m := model{run: InProgress, steps: slices.Repeat([]Status{Pending}, len(steps))}
		for range 30 {
			fail := func(format string, args ...any) {
				t.Helper()
				t.Fatalf("seed %d: %s\n%s", seed, fmt.Sprintf(format, args...), f.Bytes())
			}
			now = now.Add(time.Duration(r.IntN(5*3600)) * time.Second)
			before := f.Bytes()
			if err := m.act(r, &f, now.UTC()); err != nil && !slices.Equal(before, f.Bytes()) {
				fail("the file changed despite %v", err)
			}
			text := string(f.Bytes())
			back := mustParse(t, text)
			s := back.State()
			if diff := cmp.Diff(f.State(), s); diff != "" {
				fail("%s", diff)
			}
			got := model{run: s.Status, decisions: append([]Decision(nil), s.Decisions...)}
			for _, step := range s.Steps {
				got.steps = append(got.steps, step.Status)
			}
			for _, e := range s.Errors {
				got.errors = append(got.errors, e.Error)
			}
			if diff := cmp.Diff(m, got, cmp.AllowUnexported(model{})); diff != "" {
				fail("%s", diff)
			}
			if strings.Contains(text, "IN_PROGRESS") != (s.Status == InProgress) || strings.Contains(text, "FAILED") != back.Failing() {
				fail("a search is misled")
			}
			if problems := back.Check(time.Time{}); len(problems) > 0 {
				fail("%v", problems)
			}
		}
	}
}
