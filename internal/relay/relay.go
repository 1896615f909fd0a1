// Package relay is the side of meanwhile that runs as a harness's child. It
// prepares events, hands them to the daemon or the spool, and keeps the guard
// while the daemon is away. Nothing that fails here may reach the agent.
//
// A call goes through Decode, Prepare and Send, then the harness's own reply,
// and last TakeBack for whatever that reply could not carry.
package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// patience is set by the linker, for tests that share a busy machine with real harnesses.
var patience string

// Deadline is the longest that a harness is kept waiting for the daemon.
func Deadline() time.Duration {
	if d, err := time.ParseDuration(patience); err == nil {
		return d
	}
	return 250 * time.Millisecond
}

// maxEvents is the limit on one payload's events. So many stay well within a request's limits.
const maxEvents = 2000

// Decode returns the call in a payload, unless that stands for too many events.
func Decode(decode harness.Decoder, env harness.Env, payload []byte) (harness.Call, error) {
	env.MaxEvents = maxEvents
	call, err := decode(env, payload)
	if len(call.Events) > maxEvents {
		return harness.Call{}, home.OverLimit.Mark(errors.New("the payload is over the limit of 2,000 events"))
	}
	return call, err
}

// Prepare makes a call's events ready to leave the process. It leaves out
// those that are not valid, and says why.
func Prepare(env harness.Env, call harness.Call) (prepared []event.Event, err error) {
	if len(call.Events) == 0 {
		return nil, nil
	}
	reader := checkin.Reader{Scrubber: env.Scrubber(call.Session.Project)}
	policy := sync.OnceValue(func() *meanwhile.Policy { return Settings(env, call.Session.Project).Policy() })
	for _, e := range call.Events {
		if !e.Inferred {
			e.Policy, e.DefaultPolicy = policy(), true
		}
		place(&e, cmp.Or(call.Session.Dir, call.Session.Project), env.Getenv)
		e, refusal := prepare(e, env.Now, reader)
		if refusal != nil {
			err = errors.Join(err, refusal)
			continue
		}
		// It carries no policy, and may reach the spool before the core can limit it.
		if e.Inferred && (e.Title != "" || e.About != "" || len(e.Changed) > 0) {
			e.Limit(policy().Detail)
		}
		prepared = append(prepared, e)
	}
	return prepared, err
}

// prepare gives e an id, so that it counts once if it is both sent and spooled.
func prepare(e event.Event, now time.Time, r checkin.Reader) (event.Event, error) {
	if e.EventID == "" {
		e.EventID = rand.Text()
	}
	e.Copy = mathrand.Uint32()
	if len(e.Awaits) > 0 {
		e.AwaitMs = Deadline().Milliseconds() * 2 / 5
	}
	if e.At.IsZero() {
		e.At = now
	}
	e, err := event.Prepare(e, r)
	if e.PID > 0 {
		id := proc.IDOf(e.PID)
		e.PIDStart, e.PIDSpace = id.Start, string(id.Space)
	}
	return e, err
}

// Sent is a prepared event with its reply.
type Sent struct {
	event.Event
	Reply meanwhile.Reply
}

// Send delivers prepared events, or spools them once ctx is done. It returns
// each with its reply, even along with an error.
func Send(ctx context.Context, daemon wire.Client, events []event.Event) (all []Sent, err error) {
	// A follower that catches up, or a bridge with a queue, may have more than one request takes.
	for batch := range slices.Chunk(events, maxEvents) {
		sent, sendErr := send(ctx, daemon, batch)
		all, err = append(all, sent...), cmp.Or(err, sendErr)
	}
	return all, err
}

func send(ctx context.Context, daemon wire.Client, events []event.Event) ([]Sent, error) {
	for i := range events {
		followGuard(daemon.Home, &events[i])
	}
	replies, err := daemon.Send(ctx, events)
	ensureLookouts(daemon, events)
	sent := make([]Sent, len(events))
	for i, e := range events {
		sent[i] = Sent{e, meanwhile.Reply{Directives: []meanwhile.Directive{}}}
		switch {
		case err == nil:
			sent[i].Reply = replies[i]
			armGuard(ctx, daemon, sent[i])
		case e.Guarded:
			sent[i].Reply.Directives = []meanwhile.Directive{{Kind: meanwhile.DirectiveResume, Text: checkin.ResumeText}}
		}
	}
	if err == nil {
		return sent, nil
	}
	if spoolErr := spool.Put(daemon.Home.Spool(), events); spoolErr != nil {
		return sent, fmt.Errorf("%w; the event is lost: %w", err, spoolErr)
	}
	return sent, home.Spooled.Mark(fmt.Errorf("%w; the event is spooled", err))
}

// Directives returns those of all the replies, and the refusals among them.
func Directives(sent []Sent) (directives harness.Directives, refusals error) {
	for _, s := range sent {
		directives = append(directives, s.Reply.Directives...)
		if s.Reply.Error != "" {
			refusals = errors.Join(refusals, errors.New(s.Reply.Error))
		}
	}
	return directives, refusals
}

// TakeBack tells the core of the directives that did not reach their agent.
func TakeBack(daemon wire.Client, sent []Sent, undelivered harness.Directives) error {
	var events []event.Event
	for _, s := range sent {
		var kinds []meanwhile.DirectiveKind
		for _, d := range s.Reply.Directives {
			if slices.Contains(undelivered, d) {
				kinds = append(kinds, d.Kind)
			}
		}
		if len(kinds) > 0 {
			e, _ := prepare(s.Undelivers(kinds), time.Now(), checkin.Reader{}) // s was valid
			events = append(events, e)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), Deadline())
	defer cancel()
	_, err := Send(ctx, daemon, events)
	return err
}

// ensureLookouts comes after the events are sent, since the daemon that they
// start is what asks for lookouts.
func ensureLookouts(daemon wire.Client, events []event.Event) {
	last := 0
	for i := range events {
		e := &events[i]
		if e.PID == 0 || e.PID == last || daemon.Executable == "" {
			continue
		}
		last = e.PID
		if err := lookout.Ensure(daemon.Home, daemon.Executable, proc.ID{PID: e.PID, Start: e.PIDStart, Space: proc.Here()}); err != nil {
			daemon.Home.Logf("starting a lookout: %v", err)
		}
	}
}
