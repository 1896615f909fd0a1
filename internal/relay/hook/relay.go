// Package hook is the side of meanwhile that runs inside a harness's
// environment. It scrubs events, hands them to the daemon or the spool, and
// keeps the guard. Nothing that fails here may reach the agent.
package hook

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// prepare makes e ready to leave the process. With an id, an event that was
// both sent and spooled counts once.
func prepare(e event.Event, now time.Time, r checkin.Reader) (event.Event, error) {
	if e.EventID == "" {
		e.EventID = rand.Text()
	}
	e.Copy = mathrand.Uint32()
	if e.At.IsZero() {
		e.At = now
	}
	e, err := event.Prepare(e, r)
	if e.PID > 0 && !e.Inferred {
		e.PIDStart, _ = proc.Start(e.PID)
	}
	return e, err
}

// relay delivers prepared events and returns a reply for each, even along
// with an error, which says that the daemon did not take them.
func relay(ctx context.Context, daemon wire.Client, events []event.Event) ([]meanwhile.Reply, error) {
	markers := markers(daemon.Home.Markers())
	for i := range events {
		markers.before(&events[i])
	}
	replies, err := daemon.Send(ctx, events)
	if err == nil {
		for i := range events {
			markers.after(&events[i], replies[i].Directives)
		}
		return replies, nil
	}

	replies = make([]meanwhile.Reply, len(events))
	for i, e := range events {
		replies[i].Directives = []meanwhile.Directive{}
		if e.Guarded {
			replies[i].Directives = []meanwhile.Directive{{Kind: meanwhile.DirectiveResume, Text: checkin.ResumeText}}
		}
	}
	if spoolErr := spool.Put(daemon.Home.Spool(), events); spoolErr != nil {
		return replies, fmt.Errorf("%w; the event is lost: %w", err, spoolErr)
	}
	return replies, fmt.Errorf("%w; the event is spooled", err)
}
