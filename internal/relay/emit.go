package relay

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// emitTimeout is longer than a hook's deadline: a caller of emit chooses for
// itself how long to wait for the reply.
const emitTimeout = 5 * time.Second

// keptConnections serves as many of a harness's goroutines at once.
const keptConnections = 8

// Emitter delivers public events from a harness that has no adapter. It is
// safe for concurrent use.
type Emitter struct {
	daemon  wire.Client
	environ []string
	flags   map[string]string
	dir     string
}

// NewEmitter returns an Emitter that resolves settings from flags, environ,
// and each agent's project or else the working folder.
func NewEmitter(daemon wire.Client, environ []string, flags map[string]string) *Emitter {
	dir, _ := os.Getwd()
	daemon.Pool = wire.NewPool(keptConnections)
	return &Emitter{daemon, environ, flags, dir}
}

// Emit returns once the event is committed, refused or spooled.
func (em *Emitter) Emit(ctx context.Context, public meanwhile.Event) meanwhile.Reply {
	ctx, cancel := context.WithTimeout(ctx, emitTimeout)
	defer cancel()
	e := event.Event{Event: public}
	if e.Project != "" && !filepath.IsAbs(e.Project) {
		e.Project = filepath.Join(em.dir, e.Project)
	}
	// A child that names no project works in its parent's.
	if e.Kind == meanwhile.KindStart && e.Parent == "" {
		e.Project = cmp.Or(e.Project, em.dir)
	}
	known := em.lookUp(ctx, &e)
	project := cmp.Or(e.Project, known.Project, em.dir)
	// A todo list is judged by the policy that its agent started with.
	if e.Policy == nil && e.Kind != meanwhile.KindStep {
		e.Policy, e.DefaultPolicy = em.policy(project), true
	}
	// A policy that is silent on detail must not undo the user's choice.
	if e.Policy != nil && e.Policy.Detail == "" {
		e.Policy = new(*e.Policy)
		e.Policy.Detail = em.policy(project).Detail
	}

	if e.Kind == meanwhile.KindStart {
		place(&e, project, harness.Getenv(em.environ))
	}
	e, err := prepare(e, time.Now(), checkin.Reader{Scrubber: redact.New(em.environ, project), Task: known.Label})
	if err != nil {
		return refusal(err)
	}
	sent, err := Send(ctx, em.daemon, []event.Event{e})
	if err != nil {
		sent[0].Reply.Error = err.Error()
	}
	return sent[0].Reply
}

func (em *Emitter) policy(project string) *meanwhile.Policy {
	settings, _ := config.Resolve(config.Sources{
		Flags: em.flags, Getenv: harness.Getenv(em.environ), Dir: project, UserFile: em.daemon.Home.ConfigFile,
	})
	return settings.Policy()
}

// lookUp asks the daemon for what an earlier event said of the agent's project
// and label, when e needs them: each event may come from another process.
func (em *Emitter) lookUp(ctx context.Context, e *event.Event) meanwhile.Agent {
	id := e.Agent
	switch {
	case e.Kind == meanwhile.KindStart && e.Project == "":
		id = e.Parent
	case e.Kind == meanwhile.KindReport, e.Kind == meanwhile.KindStep, e.Error != nil, e.About != "", len(e.Files) > 0, strings.ContainsAny(e.Text, "\n:：/\\"):
	default:
		return meanwhile.Agent{}
	}
	return agentOf(ctx, em.daemon, id)
}

// Serve answers each line of r with one line on w, until r ends.
func (em *Emitter) Serve(ctx context.Context, r io.Reader, w io.Writer) error {
	lines := bufio.NewReaderSize(r, event.MaxSize+len("\r\n"))
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	for {
		line, err := lines.ReadSlice('\n')
		tooLong := errors.Is(err, bufio.ErrBufferFull)
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) > 0 {
			if err := out.Encode(em.emitLine(ctx, line, tooLong)); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

func (em *Emitter) emitLine(ctx context.Context, line []byte, tooLong bool) meanwhile.Reply {
	if tooLong {
		return refusal(event.ErrTooLarge)
	}
	var e meanwhile.Event
	if err := event.Decode(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), &e); err != nil {
		return refusal(err)
	}
	return em.Emit(ctx, e)
}

func refusal(err error) meanwhile.Reply {
	return meanwhile.Reply{Directives: []meanwhile.Directive{}, Error: err.Error()}
}
