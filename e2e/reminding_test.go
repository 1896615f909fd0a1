//go:build e2e

package e2e

import (
	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// threshold is short enough to wait for. On a busy machine any step may take longer.
const threshold = "2s"

// onlyReminders is for a scenario about reminders in which an aside could go instead.
const onlyReminders = "MEANWHILE_CHECKIN_VIA=reminder"

// runClock lets agents fall due by being quiet. Without it they are reminded
// only when asked. With it, the scenario must hold each agent before every
// boundary until it is due, or else it cannot know which carry a reminder.
func (w *world) runClock() {
	w.env = append(w.env, "MEANWHILE_CHECKIN_AFTER="+threshold, onlyReminders)
	w.clockRuns = true
}

func (w *world) waitCheckin(name string, state meanwhile.CheckinState) {
	w.t.Helper()
	w.wait(name+" to be "+string(state), func() bool { return w.agent(name).Checkin.State == state })
}

// openWhenDue holds an agent's reply until a reminder waits for its next
// boundary. Unless the clock runs, it asks for one.
func (w *world) openWhenDue(name string, g *scripted.Gate) {
	w.t.Helper()
	w.wait("the request of "+name, g.Reached)
	if w.clockRuns {
		w.waitCheckin(name, meanwhile.CheckinDue)
	} else {
		w.ask(name)
	}
	g.Open()
}

func (w *world) ask(name string) {
	w.t.Helper()
	w.wait(name+" to be known", func() bool { return w.agent(name).ID != "" })
	w.meanwhile("ask", w.agent(name).ID)
}

// waitAnswers waits, since some harnesses write an answer to disk only later.
func (w *world) waitAnswers(name string, want int) {
	w.t.Helper()
	w.waitEqual("answers", func() any { return w.agent(name).Checkin.AnsweredCount }, want)
}

// reminders returns how many reminders each of an agent's requests holds.
func (w *world) reminders(agent string) (counts []int) {
	for _, r := range w.model.Requests(agent) {
		counts = append(counts, r.Reminders())
	}
	return counts
}

// wantRealResult checks that the parent was given the child's result, and no check-in.
func (w *world) wantRealResult(parent, child string) {
	w.t.Helper()
	if r := w.last(parent); r.Count(scripted.Result(child)) == 0 || r.Count(scripted.Checkin().Current) > 0 || r.Reminders() > 0 {
		w.t.Errorf("%s did not get just the result of %s: %q", parent, child, r.Texts[len(r.Texts)-1])
	}
}

// waitParentBlocked waits for the last request that a parent makes before it
// blocks. A child that ended sooner would spare it one.
func (w *world) waitParentBlocked() {
	w.t.Helper()
	w.wait("the parent to block", func() bool { return len(w.model.Requests("main")) >= w.h.requestsToBlock() })
}

// wantUndisturbedParentOfTwo checks that the parent made no request but those
// that start and collect its two children, and was not reminded.
func (w *world) wantUndisturbedParentOfTwo() {
	w.t.Helper()
	want := make([]int, w.h.requestsToBlock()+1)
	if w.h.await != nil && len(w.model.Requests("main")) > len(want) {
		want = append(want, 0) // they ended apart
	}
	equal(w.t, "reminders in the parent's requests", w.reminders("main"), want)
}
