// Package engine makes the core usable from many goroutines: it prepares
// events, counts repeats once, and commits every change before it answers.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/redact"
)

const (
	// maxGroup bounds how many callers share one commit, and so how long the
	// first of them waits.
	maxGroup = 64
	// maxUnsaved bounds the entries and event ids kept while commits fail.
	// The oldest go first; the agents themselves are always kept.
	maxUnsaved = 10_000
	// maxScrubbers bounds the projects whose scrubbers are kept for their next event.
	maxScrubbers = 64
)

// EventKey identifies an event for the purpose of counting it once.
type EventKey struct{ Agent, EventID string }

// Journal is where an Engine's changes last. It is called under the Engine's lock.
type Journal interface {
	// Seen reports whether an earlier Commit included the key.
	Seen(EventKey) (bool, error)
	// Commit stores all of its arguments or none.
	Commit(core.Changes, []EventKey) error
}

// Options are the parts of an Engine.
type Options struct {
	Machine *core.Machine
	Now     func() core.Stamp
	Journal Journal
	// Environ holds the variables whose values are scrubbed from events.
	Environ []string
	// Logf, if set, is told of status files and commands that could not be written.
	Logf func(format string, args ...any)
}

// Engine is safe for concurrent use.
type Engine struct {
	Options
	queued  atomic.Int32 // callers waiting for mu
	keeping keeping

	scrubbersMu sync.Mutex
	scrubbers   map[string]*redact.Scrubber

	mu       sync.Mutex
	group    *group
	unsaved  core.Changes
	keys     []EventKey
	revision int64 // the latest that watchers were told of
	watchers map[chan struct{}]func(*core.Machine) bool
}

// group is the callers who wait for one commit.
type group struct {
	size int
	done chan struct{}
	err  error
}

// New returns an Engine that takes ownership of the machine.
func New(o Options) *Engine {
	return &Engine{Options: o, revision: o.Machine.Revision(), watchers: map[chan struct{}]func(*core.Machine) bool{}}
}

// Handle applies events in order and returns a reply for each. An error means
// that they may not have been stored, and the replies must not be acted on.
func (e *Engine) Handle(events []event.Event) ([]meanwhile.Reply, error) {
	return e.HandleContext(context.Background(), events)
}

// HandleContext is Handle for a sender that waits only until ctx is done. The
// status files of Late events, whose senders have gone, are left to Keep.
func (e *Engine) HandleContext(ctx context.Context, events []event.Event) ([]meanwhile.Reply, error) {
	replies := make([]meanwhile.Reply, len(events))
	prepared := make([]event.Event, len(events))
	for i, ev := range events {
		var err error
		replies[i].Directives = []meanwhile.Directive{}
		if prepared[i], err = event.Prepare(ev, e.reader(&ev)); err != nil {
			replies[i].Error = err.Error()
		}
	}
	if len(prepared) > 0 {
		e.await(ctx, &prepared[len(prepared)-1])
	}
	var applied []int
	takeNotes := func(m *core.Machine, _ core.Stamp) {
		for _, i := range applied {
			replies[i].Directives = append(replies[i].Directives, m.TakeNotes(prepared[i])...)
		}
	}
	var folders []string // of the status files that the events call for
	err := e.Do(func(m *core.Machine, now core.Stamp) {
		jobs := m.Queued()
		for i, ev := range prepared {
			if replies[i].Error != "" || e.repeatsLocked(m, now, ev) {
				continue
			}
			directives, err := m.Apply(now, ev)
			if err != nil {
				replies[i].Error = err.Error()
				continue
			}
			// Polls come for as long as a harness runs, and most change nothing.
			idle := (ev.Kind == event.KindPoll || ev.Kind == event.KindAsideStart) && len(directives) == 0
			if _, exists := m.Agent(ev.Agent); exists && ev.EventID != "" && !idle {
				e.keys = append(e.keys, EventKey{ev.Agent, ev.EventID})
			}
			replies[i].Directives, applied = append(replies[i].Directives, directives...), append(applied, i)
		}
		if slices.ContainsFunc(prepared, func(ev event.Event) bool { return !ev.Late }) {
			folders = m.Folders(jobs)
		}
		if len(folders) == 0 {
			takeNotes(m, now)
		}
	})
	if len(folders) > 0 && err == nil {
		// So the file is written by the time of the reply, which can tell of it.
		e.keep(ctx, folders...)
		if ctx.Err() == nil {
			err = e.Do(takeNotes)
		}
	}
	if err != nil {
		// The sender cannot be relied on to say so: its spool is on the same disk.
		_ = e.Do(func(m *core.Machine, now core.Stamp) {
			for _, i := range applied {
				if ev := &prepared[i]; ev.EventID != "" && len(replies[i].Directives) > 0 {
					m.Undelivered(now, ev.Agent, ev.Unanswered(), "storage")
				}
			}
		})
	}
	return replies, err
}

// Forget drops ended agents once erase has removed them from the journal.
// Nothing of theirs is committed after erase has begun.
func (e *Engine) Forget(ids []string, erase func(ids []string) error) (err error) {
	e.Keep()
	commitErr := e.Do(func(m *core.Machine, _ core.Stamp) {
		if err = e.commitLocked(); err != nil {
			return
		}
		if err = erase(ids); err == nil {
			m.Forget(ids)
		}
	})
	return cmp.Or(err, commitErr)
}

func (e *Engine) reader(ev *event.Event) checkin.Reader {
	project := ev.Project
	if project == "" {
		e.mu.Lock()
		project = e.Machine.Project(ev.Agent, ev.Parent)
		e.mu.Unlock()
	}
	e.scrubbersMu.Lock()
	defer e.scrubbersMu.Unlock()
	if e.scrubbers[project] == nil {
		if e.scrubbers == nil || len(e.scrubbers) >= maxScrubbers {
			e.scrubbers = map[string]*redact.Scrubber{}
		}
		e.scrubbers[project] = redact.New(e.Environ, project)
	}
	return checkin.Reader{Scrubber: e.scrubbers[project]}
}

// repeatsLocked reports whether ev has been applied before. If the journal
// cannot say, it has not: losing an event is worse than counting one twice.
func (e *Engine) repeatsLocked(m *core.Machine, now core.Stamp, ev event.Event) bool {
	key := EventKey{ev.Agent, ev.EventID}
	if ev.EventID == "" {
		return false
	}
	if seen, _ := e.Journal.Seen(key); !seen && !slices.Contains(e.keys, key) {
		return false
	}
	if ev.Late {
		m.Undelivered(now, ev.Agent, ev.Unanswered(), "timeout")
	}
	return true
}

// Snapshot returns the agents now. It works even while commits fail.
func (e *Engine) Snapshot(f core.Filter) meanwhile.Snapshot {
	var s meanwhile.Snapshot
	_ = e.Do(func(m *core.Machine, _ core.Stamp) { s = m.Snapshot(f) })
	return s
}

// Do ticks the machine, calls f with it, and returns when what f changed is
// committed. f must not keep the machine.
func (e *Engine) Do(f func(*core.Machine, core.Stamp)) error {
	g := e.join(f)
	<-g.done
	return g.err
}

// join leaves the commit to the next caller if one is already waiting, so
// that under load one commit serves many.
func (e *Engine) join(f func(*core.Machine, core.Stamp)) *group {
	e.queued.Add(1)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.queued.Add(-1)
	if e.group == nil {
		e.group = &group{done: make(chan struct{})}
	}
	g := e.group
	// Deferred, so that a panic in f does not strand the rest of the group.
	defer func() {
		g.size++
		if g.size >= maxGroup || e.queued.Load() == 0 {
			g.err, e.group = e.commitLocked(), nil
			close(g.done)
		}
	}()
	now := e.Now()
	e.Machine.Tick(now)
	f(e.Machine, now)
	return g
}

func (e *Engine) commitLocked() error {
	c := e.Machine.TakeChanges()
	revised := c.Header.Revision != e.revision
	if revised || len(c.Agents) > 0 {
		e.revision = c.Header.Revision
		e.wakeLocked()
	}
	if len(e.unsaved.Agents) > 0 {
		c.Entries = append(e.unsaved.Entries, c.Entries...)
		older := slices.DeleteFunc(e.unsaved.Agents, func(a *core.Agent) bool { return slices.Contains(c.Agents, a) })
		c.Agents = append(older, c.Agents...)
	}
	if len(c.Agents) == 0 && len(e.keys) == 0 && !revised {
		return nil
	}
	if err := e.Journal.Commit(c, e.keys); err != nil {
		c.Entries, e.keys = newest(c.Entries), newest(e.keys)
		e.unsaved = c
		return fmt.Errorf("writing the journal: %w", err)
	}
	e.unsaved, e.keys = core.Changes{}, nil
	return nil
}

func newest[T any](s []T) []T { return s[max(0, len(s)-maxUnsaved):] }
