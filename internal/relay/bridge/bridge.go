package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/relay/payload"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	readSize = 32 << 10
	// maxBatch bounds the requests that are read ahead. Past it they wait in the pipe.
	maxBatch  = 64
	restAfter = 10 * time.Second
)

type bridge struct {
	adapter harness.Adapter
	env     harness.Env
	decode  harness.Decoder
	out     *output

	// session is the one of the latest call.
	session harness.Session
	taskOf  func(agent string) string
	// screen is nil until the shim has said that it has one.
	screen  *screen
	watcher *watcher

	// These are of the goroutines that follow the session, and end with it.
	following context.Context
	unfollow  context.CancelFunc
	followers sync.WaitGroup
}

func (b *bridge) run(follow func(context.Context)) {
	ctx := b.following
	b.followers.Go(func() { follow(ctx) })
}

// leave stops following the session.
func (b *bridge) leave() {
	b.unfollow()
	b.followers.Wait()
	b.screen, b.watcher = nil, nil
}

// Serve handles a shim's requests until stdin ends. Whatever goes wrong with
// one of them goes only to the log, and a shim that waits is still answered.
func Serve(ctx context.Context, adapter harness.Adapter, env harness.Env, stdin io.Reader, stdout io.Writer) error {
	b := &bridge{adapter: adapter, env: env, decode: adapter.Bridge(), out: &output{w: stdout}}
	b.taskOf = func(string) string { return "" }
	b.following, b.unfollow = context.WithCancel(ctx)
	defer b.leave()

	requests := make(chan request, maxBatch)
	var readErr error
	go func() {
		defer close(requests)
		readErr = b.read(stdin, requests)
	}()
	rest := time.AfterFunc(restAfter, proc.Rest)
	defer rest.Stop()
	// All that has queued up goes at once, so a mute daemon costs the agent
	// one deadline and not one for each event.
	for first := range requests {
		batch := []request{first}
		for range len(requests) {
			batch = append(batch, <-requests)
		}
		b.handle(ctx, batch)
		rest.Reset(restAfter)
	}
	return readErr
}

func (b *bridge) read(stdin io.Reader, requests chan<- request) error {
	for lines := bufio.NewReaderSize(stdin, readSize); ; {
		line, err := payload.ReadLine(lines)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, payload.ErrTooManyValues) {
			return err
		}
		r := request{arrived: time.Now()}
		if json.Unmarshal(line, &r) != nil && err == nil {
			err = errors.New("a line is not a request") // the decoder's error may quote it
		}
		if err != nil {
			b.log(err)
			// A line that is refused may still have its id, and so a shim that waits.
			r = request{ID: r.ID, arrived: r.arrived}
		}
		requests <- r
	}
}

func (b *bridge) log(err error) {
	if err != nil {
		b.env.Home.Logf("bridge %s: %v", b.adapter.Name, err)
	}
}

func (b *bridge) handle(ctx context.Context, batch []request) {
	var events []event.Event
	counts := make([]int, len(batch))
	for i := range batch {
		prepared, err := b.prepare(ctx, batch[i])
		b.log(err)
		events, counts[i] = append(events, prepared...), len(prepared)
	}
	sent := b.send(ctx, events, deadline(batch))

	for i, r := range batch {
		own := sent[:counts[i]]
		sent = sent[counts[i]:]
		directives, refusals := relay.Directives(own)
		b.log(refusals)
		a := answer{ID: r.ID, Directives: directives}
		if r.Columns > 0 {
			b.show(r)
		}
		if r.Unstopped != "" && b.watcher != nil {
			b.watcher.takeBackStop(r.Unstopped)
		}
		if r.List {
			a.Lines = b.command(ctx, r.Command)
		}
		if r.ID != 0 {
			b.out.send(a)
		} else {
			b.log(relay.TakeBack(b.daemon(), own, directives)) // nobody waits for them
		}
	}
}

// deadline counts from when the shim began to wait, if it does.
func deadline(batch []request) time.Time {
	if i := slices.IndexFunc(batch, func(r request) bool { return r.ID != 0 }); i >= 0 {
		return batch[i].arrived.Add(relay.Deadline())
	}
	return time.Now().Add(relay.Deadline())
}

func (b *bridge) prepare(ctx context.Context, r request) (events []event.Event, err error) {
	if r.Event == nil && r.Aside == nil {
		return nil, nil
	}
	defer func() {
		if recover() != nil {
			// Not the panic's value, which may quote the payload.
			events, err = nil, fmt.Errorf("panic: %s", debug.Stack())
		}
	}()
	env := b.env
	env.Now = r.arrived
	if r.Aside != nil {
		return relay.Prepare(env, b.answered(env, *r.Aside))
	}
	call, err := relay.Decode(b.decode, env, r.Event)
	if err != nil {
		return nil, err
	}
	b.enter(ctx, call)
	if r.Replay {
		return nil, nil
	}
	return relay.Prepare(env, call)
}

// enter follows the call's session, which may have a new id.
func (b *bridge) enter(ctx context.Context, call harness.Call) {
	if call.Session.Root != b.session.Root {
		b.leave()
		b.following, b.unfollow = context.WithCancel(ctx)
	}
	b.session = call.Session
	if call.TaskOf != nil {
		b.taskOf = call.TaskOf
	}
	if b.watcher == nil && slices.ContainsFunc(call.Events, reachable) {
		b.watcher = &watcher{b: b, session: b.session, asides: map[string]string{}, stops: map[string]pushedStop{}}
		b.run(b.watcher.run)
	}
}

func (b *bridge) daemon() wire.Client {
	return wire.Client{Home: b.env.Home, Executable: b.env.Executable}
}

func (b *bridge) send(ctx context.Context, events []event.Event, deadline time.Time) []relay.Sent {
	if len(events) == 0 {
		return nil
	}
	harness.NoteHeard(b.env.Home, b.adapter.Name, time.Now())
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	sent, err := relay.Send(ctx, b.daemon(), events)
	b.log(err)
	return sent
}
