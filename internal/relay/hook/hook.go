// Package hook is the process that a harness starts for one payload.
package hook

import (
	"context"
	"errors"
	"io"
	"runtime/debug"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/relay/payload"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Run handles one hook call. It writes only the harness's native reply to
// stdout, and whatever goes wrong only to the log.
func Run(adapter harness.Adapter, env harness.Env, stdin io.Reader, stdout io.Writer) {
	defer func() {
		if recover() != nil {
			// Not the panic's value, which may quote the payload.
			env.Home.Logf("hook %s: panic: %s", adapter.Name, debug.Stack())
		}
	}()
	if err := run(adapter, env, stdin, stdout); err != nil {
		env.Home.Logf("hook %s: %v", adapter.Name, err)
	}
}

func run(adapter harness.Adapter, env harness.Env, stdin io.Reader, stdout io.Writer) error {
	data, err := payload.Read(stdin)
	if err != nil {
		return err
	}
	call, err := relay.Decode(adapter.Decode, env, data)
	if err != nil || len(call.Events) == 0 {
		return err
	}
	harness.NoteHeard(env.Home, adapter.Name, env.Now)
	events, invalid := relay.Prepare(env, call)

	ctx, cancel := context.WithTimeout(context.Background(), relay.Deadline())
	defer cancel()
	daemon := wire.Client{Home: env.Home, Executable: env.Executable}
	sent, err := relay.Send(ctx, daemon, events)
	if err == nil && !call.Closing {
		err = relay.EnsureFollower(adapter, env, call.Session)
	}
	directives, refusals := relay.Directives(sent)
	out, undelivered := call.Answer(directives)
	if out != nil {
		if _, writeErr := stdout.Write(append(out, '\n')); writeErr != nil {
			undelivered, err = directives, errors.Join(err, writeErr)
		}
	}
	return errors.Join(invalid, refusals, err, relay.TakeBack(daemon, sent, undelivered))
}
