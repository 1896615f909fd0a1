package relay_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

const (
	bareCheckin = "Current: Tracing the retry budget.\nWhy: Two workers exhaust it.\nNext: Rerun the tests."
	narration   = "Build is clean. Now the integration tests:"
)

func result() string {
	return strings.Repeat("The loader reads the project's file last, so it wins. ", 40) + private + "."
}

func TestEveryAdapterHasAPlayer(t *testing.T) {
	folders, err := filepath.Glob("../harness/*/*.go")
	if len(folders) == 0 {
		t.Fatal("no adapter is found", err)
	}
	for _, file := range folders {
		name := filepath.Base(filepath.Dir(file))
		if name != "shim" && !slices.ContainsFunc(players(), func(p player) bool { return p.adapter.Name == name }) {
			t.Fatalf("add a player for %s", name)
		}
	}
}

func (r *rig) remind() {
	r.Helper()
	r.command("kid", meanwhile.CommandAsk, "")
	r.work(r)
	r.Equal("reminders", r.take(checkin.ReminderPrefix), 1)
}

// answer has the agent end on a text, and checks whether it is resumed.
func (r *rig) answer(text string, resumes int) {
	r.Helper()
	r.say(r, text)
	got := r.take(checkin.ResumeText)
	r.Equal("resumes after "+text[:min(len(text), 40)], got, resumes)
	if got == 0 {
		r.end(r)
	}
}

func (r *rig) wantEnded(resumed int, signals ...meanwhile.SignalCode) {
	r.Helper()
	kid := r.kid()
	if kid.State != meanwhile.StateDone && kid.State != meanwhile.StateIdle {
		r.Errorf("the agent is %s", kid.State)
	}
	var codes []meanwhile.SignalCode
	for _, s := range kid.Signals {
		codes = append(codes, s.Code)
	}
	r.Equal("signals", codes, signals)
	r.Equal("resumes counted", kid.Tally.Resumed, resumed)
}

func TestABareAnswerIsResumedOnce(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		for _, text := range []string{bareCheckin, narration} {
			r.remind()
			r.answer(text, 1)
			r.work(r)
		}
		r.answer(narration, 0) // no reply to a reminder, and so the agent's own affair
		r.wantEnded(2)
	})
}

func TestASecondBareAnswerRaisesTheSignal(t *testing.T) {
	for name, text := range map[string]string{"check-in": bareCheckin, "narration": narration} {
		t.Run(name, func(t *testing.T) {
			forEachAdapter(t, func(r *rig) {
				r.remind()
				r.answer(text, 1)
				r.answer(text, 0)
				r.wantEnded(1, meanwhile.SignalEndedAfterCheckin)
			})
		})
	}
}

func TestAResultAfterAResumeRaisesNothing(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		r.remind()
		r.answer(narration, 1)
		r.answer(scripted.Result("kid"), 0)
		r.wantEnded(1)
	})
}

func TestAPlainResultIsLetThrough(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		r.remind()
		r.answer(result(), 0)
		r.wantEnded(0)
	})
}

func TestOnlyASubagentIsResumedForBeingBrief(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		resumes := 0
		if r.kid().Parent != "" {
			resumes = 1
		}
		r.remind()
		r.answer("Build is clean.", resumes)
	})
}

func TestTheGuardHoldsWithoutTheDaemon(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		r.remind()
		r.stopDaemon()
		r.answer(narration, 1)
		r.answer(narration, 0)
		adaptertest.StartDaemon(r.T, r.Env.Home)
		r.wantEnded(1, meanwhile.SignalEndedAfterCheckin)
	})
}

func TestASweepTakesNothingFromALiveSession(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		r.remind()
		before := r.files(r.Env.Home.Sessions())
		r.sweep()
		r.Equal("the ledger", r.files(r.Env.Home.Sessions()), before)
		r.answer(narration, 1)
	})
}

func TestNoPrivateTextLeaves(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		r.remind()
		r.answer("Let me look at "+private+" next.", 1)
		// The rest goes through the spool.
		r.stopDaemon()
		r.work(r)
		r.answer(result(), 0)
		if len(r.files(r.Env.Home.Spool())) == 0 {
			r.Error("nothing is spooled")
		}
		for path, content := range r.files(r.Env.Home.State) {
			if strings.Contains(path+content, private) {
				r.Errorf("%s holds private text", path)
			}
		}
	})
}

func TestADirectiveIsDeliveredOrTakenBack(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		r.command("kid", meanwhile.CommandSteer, "mind the cache")
		r.work(r)
		r.work(r)
		r.Equal("steers", r.take("mind the cache"), 1)
		r.Equal("the steer", r.kid().Commands[0].State, meanwhile.CommandDelivered)

		// A note waits for the next start, which may have no way to carry it.
		r.answer(result(), 0)
		r.send(meanwhile.Event{Agent: "grandchild", Kind: meanwhile.KindStart, Parent: "kid", Name: "digger", Background: true})
		r.command("grandchild", meanwhile.CommandStop, "")
		r.send(meanwhile.Event{Agent: "grandchild", Kind: meanwhile.KindBoundary}, meanwhile.Event{Agent: "grandchild", Kind: meanwhile.KindEnd})
		r.runs++
		r.again(r)
		r.work(r)
		r.work(r)
		r.Equal("notes", r.take(checkin.StoppedNote("digger", "")), 1)
	})
}

func (r *rig) files(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			files[path] = string(data)
		}
		return nil
	})
	return files
}
