package harness

import (
	"strings"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

// Builder makes the events of one agent. An adapter finds things in a payload
// and says what they are; what they mean is decided here and in the core.
// A pointer to an added event is good until the next one is added.
type Builder struct {
	// Who says in an event who its agent is, since any may be the first that the core sees.
	Who func(*event.Event)
	// Ordered says that no other process sees what this one does, as in a
	// bridge. Its events then need no ids, which providers do not keep unique.
	Ordered bool

	env     Env
	events  *[]event.Event
	session *Session
	agent   string
	reader  func() checkin.Reader
}

// NewBuilder returns a Builder that adds to the call's events. task returns
// the agent's prompt, or "", by which an echo of it is known.
func NewBuilder(env Env, call *Call, agent string, task func() string) Builder {
	return Builder{env: env, events: &call.Events, session: &call.Session, agent: agent, reader: sync.OnceValue(func() checkin.Reader {
		return checkin.Reader{Scrubber: env.Scrubber(call.Session.Project), Task: Clip(task())}
	})}
}

// Inferred returns a Builder for what a file or a side effect shows to have
// happened at a time, which may be zero for now.
func (b Builder) Inferred(at time.Time) Builder {
	b.Who = func(e *event.Event) { e.Inferred, e.At = true, at }
	return b
}

// Other returns a Builder for what this agent's payload shows of another agent.
func (b Builder) Other(agent string) Builder {
	b.agent = agent
	return b.Inferred(time.Time{})
}

// Add adds an event.
func (b Builder) Add(kind meanwhile.Kind) *event.Event {
	e := event.New(b.agent, kind)
	if b.Who != nil {
		b.Who(&e)
	}
	if b.Full() {
		return new(e)
	}
	*b.events = append(*b.events, e)
	return &(*b.events)[len(*b.events)-1]
}

// Full reports whether the call has too many events, so that more work on it is wasted.
func (b Builder) Full() bool { return b.env.MaxEvents > 0 && len(*b.events) > b.env.MaxEvents }

// Once adds an event that counts once, however many hooks see the thing with this id.
func (b Builder) Once(kind meanwhile.Kind, id string) *event.Event {
	e := b.Add(kind)
	if id != "" && !b.Ordered {
		e.EventID = string(kind) + ":" + id
	}
	return e
}

// Opens makes the agent known, or live again, without beginning a turn.
func (b Builder) Opens() *event.Event {
	e := b.Add(meanwhile.KindStart)
	e.Then = meanwhile.KindIdle
	return e
}

// Ends adds the agent's end.
func (b Builder) Ends(outcome meanwhile.State) *event.Event {
	e := b.Add(meanwhile.KindEnd)
	e.Outcome = outcome
	return e
}

// Titled adds the harness's title for a session.
func (b Builder) Titled(title string) {
	if title != "" {
		b.Inferred(time.Time{}).Add(event.KindDescribe).Title = Clip(title)
	}
}

// Opening reports whether a harness may have made a title or a label by cutting a prompt short.
func Opening(title, prompt string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.HasPrefix(squeeze(prompt[:min(len(prompt), 4*len(title))]), squeeze(strings.TrimRight(title, ".…")))
}

// Usage is what one model request used. Input includes Cached.
type Usage struct {
	Input, Cached, Output int64
	CostUSD               float64
}

// Spent adds the usage of one model request.
func (b Builder) Spent(id string, u Usage) {
	if u.Input > 0 || u.Output > 0 || u.CostUSD > 0 {
		e := b.Once(meanwhile.KindUsage, id)
		e.InputTokens, e.CachedTokens, e.OutputTokens, e.CostUSD = max(u.Input, 0), max(u.Cached, 0), max(u.Output, 0), max(u.CostUSD, 0)
	}
}

// PreCompact decodes the hook that Claude Code and Codex both have.
func (b Builder) PreCompact(p Object, child bool) {
	trigger := p.Str("trigger")
	if trigger == "manual" && !child {
		b.Opens() // no prompt precedes /compact, and the last turn may have been interrupted
	}
	b.Add(meanwhile.KindCompactStart).Reason = trigger
}
