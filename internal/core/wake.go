package core

import (
	"container/heap"
	"math"
	"slices"
	"time"
)

// never is the wake time of an agent that waits only for events.
const never = time.Duration(math.MaxInt64)

// Tick applies the passing of time.
func (m *Machine) Tick(now Stamp) {
	m.advance(now)
	var waking []*Agent
	for len(m.alarms) > 0 && m.alarms[0].at <= m.now() {
		waking = append(waking, heap.Pop(&m.alarms).(*Agent))
	}
	slices.SortFunc(waking, byStart)
	for _, a := range waking {
		m.touch(a)
	}
	for _, a := range waking {
		if a.leavesAt() <= m.now() {
			m.leave(a, m.wall)
			m.touch(a)
		}
	}
}

// Resting reports whether no agent is at work, and time alone will change nothing within d.
func (m *Machine) Resting(d time.Duration) bool {
	for _, a := range m.agents {
		if a.active() || a.live() && len(a.BackgroundCalls) > 0 {
			return false
		}
	}
	return len(m.alarms) == 0 || m.alarms[0].at > m.now()+d
}

// reached reports whether the awake time t has come; if not, a wakes then.
func (m *Machine) reached(a *Agent, t time.Duration) bool {
	if m.now() >= t {
		return true
	}
	a.wake = min(a.wake, t)
	return false
}

// alarms is a heap of the agents that have a wake time, earliest first.
type alarms []alarm

type alarm struct {
	at    time.Duration
	agent *Agent
}

// set must follow every change to a.wake.
func (h *alarms) set(a *Agent) {
	switch i := a.alarm - 1; {
	case i < 0 && a.wake == never:
	case i < 0:
		heap.Push(h, a)
	case a.wake == never:
		heap.Remove(h, i)
	default:
		(*h)[i].at = a.wake
		heap.Fix(h, i)
	}
}

func (h alarms) Len() int           { return len(h) }
func (h alarms) Less(i, j int) bool { return h[i].at < h[j].at }

func (h alarms) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].agent.alarm, h[j].agent.alarm = i+1, j+1
}

func (h *alarms) Push(x any) {
	a := x.(*Agent)
	*h = append(*h, alarm{a.wake, a})
	a.alarm = len(*h)
}

func (h *alarms) Pop() any {
	last := len(*h) - 1
	a := (*h)[last].agent
	*h, a.alarm = slices.Delete(*h, last, last+1), 0
	return a
}
