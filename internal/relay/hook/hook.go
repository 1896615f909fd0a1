package hook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"time"
	"unsafe"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Deadline is the longest that a harness is kept waiting for the daemon.
const Deadline = 250 * time.Millisecond

// NewEnv describes this process to an adapter.
func NewEnv() (harness.Env, error) {
	h, homeErr := home.Find(os.Getenv)
	executable, exeErr := os.Executable()
	dir, _ := os.Getwd()
	key := sync.OnceValues(h.DigestKey)
	return harness.Env{
		Home: h, Environ: os.Environ(), Executable: executable, Dir: dir, Now: time.Now(),
		Digest: func(data string) string {
			key, err := key()
			if err != nil {
				return "" // an unkeyed hash could be guessed back
			}
			mac := hmac.New(sha256.New, key)
			mac.Write(unsafe.Slice(unsafe.StringData(data), len(data))) // a result may be many MiB: no copy
			return hex.EncodeToString(mac.Sum(nil)[:16])
		},
	}, errors.Join(homeErr, exeErr)
}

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
	payload, err := readPayload(stdin)
	if err != nil {
		return err
	}
	call, err := adapter.Decode(env, payload)
	if err != nil || len(call.Events) == 0 {
		return err
	}
	harness.NoteHeard(env.Home, adapter.Name, env.Now)
	// A broken setting falls back to the next source; `meanwhile config` names it.
	settings, _ := config.Resolve(config.Sources{Getenv: env.Getenv, Dir: call.Session.Project, UserFile: env.Home.ConfigFile})
	events, err := prepareAll(call.Events, env, call.Session.Project, settings.Policy())
	errs := []error{err}

	ctx, cancel := context.WithTimeout(context.Background(), Deadline)
	defer cancel()
	replies, err := relay(ctx, wire.Client{Home: env.Home, Executable: env.Executable}, events)
	if err == nil && !call.Closing {
		err = ensureFollower(adapter, env, call.Session)
	}
	var directives []meanwhile.Directive
	for _, reply := range replies {
		directives = append(directives, reply.Directives...)
		if reply.Error != "" {
			errs = append(errs, errors.New(reply.Error))
		}
	}
	errs = append(errs, err)
	if out := call.Reply(directives); out != nil {
		_, err = stdout.Write(append(out, '\n'))
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// prepareAll leaves out the events that are not valid, and says why.
func prepareAll(events []event.Event, env harness.Env, project string, policy *meanwhile.Policy) ([]event.Event, error) {
	reader := checkin.Reader{Scrubber: env.Scrubber(project)}
	var prepared []event.Event
	var errs []error
	for _, e := range events {
		if !e.Inferred {
			e.Policy = policy
		}
		if e, err := prepare(e, env.Now, reader); err != nil {
			errs = append(errs, err)
		} else {
			prepared = append(prepared, e)
		}
	}
	return prepared, errors.Join(errs...)
}
