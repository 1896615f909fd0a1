package claude

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// metaGrace lets a hook, which knows the outcome, end a child first.
	metaGrace = time.Second
	// promptGrace is how long the session file may take to show a prompt.
	promptGrace = 2 * time.Second
)

type follower struct {
	env     harness.Env
	session harness.Session
	trails  map[string]*trail
}

// trail is how far one agent's files have been read.
type trail struct {
	harness.Builder
	tail  harness.Tail
	brief brief
	meta  meta
	// prompted is set once the session file has shown the agent's current prompt.
	prompted bool

	attempt    int
	failure    *meanwhile.RetryError
	recovering bool
	reply      string // the id of the latest assistant message
}

func follow(env harness.Env, s harness.Session) harness.Follower {
	return &follower{env, s, map[string]*trail{}}
}

func (f *follower) Poll(now time.Time, agents []meanwhile.Agent) []event.Event {
	call, previous := harness.Call{Session: f.session}, f.trails
	f.trails = make(map[string]*trail, len(agents))
	for _, a := range agents {
		t := cmp.Or(previous[a.ID], &trail{})
		f.trails[a.ID] = t
		t.Builder = harness.NewBuilder(f.env, &call, a.ID, func() string { return t.brief.task }).Inferred(time.Time{})
		if a.ID != f.session.Root {
			f.pollMeta(now, a, t)
		}
		for text := range t.tail.Lines(transcriptOf(f.session, a.ID)) {
			if l := parseLine(text); !l.at().Before(a.StartedAt) {
				t.read(l)
			}
		}
		f.pollPrompt(now, a, t)
	}
	return call.Events
}

func (f *follower) pollMeta(now time.Time, a meanwhile.Agent, t *trail) {
	m, ok := readMeta(transcriptOf(f.session, a.ID))
	if !ok {
		return
	}
	if !t.brief.found {
		t.brief = readBrief(transcriptOf(f.session, a.ID))
		if t.brief.found || t.meta.writtenAt.IsZero() {
			m.describe(t.Builder, f.session, t.brief)
		}
	}
	if (m.Finished || m.StoppedByUser) && now.Sub(m.writtenAt) < metaGrace {
		return
	}
	if (m.Finished || m.StoppedByUser) && m != t.meta {
		e := t.Inferred(m.writtenAt).Ends(meanwhile.StateDone)
		if m.StoppedByUser {
			e.Outcome = meanwhile.StateCancelled
		}
	}
	t.meta = m
}

// pollPrompt notices that the user has answered, for which there is no hook.
func (f *follower) pollPrompt(now time.Time, a meanwhile.Agent, t *trail) {
	if a.Input == nil {
		t.prompted = false
		return
	}
	data := harness.Head(filepath.Join(configDir(f.env), "sessions", strconv.Itoa(f.session.PID)+".json"))
	switch status := gjson.Get(data, "status").Str; {
	case status == "waiting":
		t.prompted = true
	case status != "busy" && status != "idle":
	case t.prompted || now.Sub(a.Input.Since) > promptGrace:
		t.prompted = false
		t.Add(meanwhile.KindInputGiven)
	}
}

// read adds the events that a line is evidence of. A retry or a recovery
// shows only as its request goes out, so its phase is held until the reply.
func (t *trail) read(l line) {
	switch l.kind() {
	case "user":
		t.recovering = t.recovering || l.Get("isMeta").Bool() && strings.Contains(l.text(), "no visible output")
	case "system":
		if l.Get("subtype").Str == "api_error" {
			t.failure = retryError(l.Get("error"))
			e := l.event(t.Builder, meanwhile.KindRetry)
			e.Attempt, e.Error = int(max(l.Get("retryAttempt").Int(), 1))+1, t.failure
			e.RetryDelayMs = max(l.Get("retryInMs").Int(), 0)
		}
	case "api-request":
		t.request(l)
	case "assistant":
		t.attempt, t.failure, t.recovering = 0, nil, false
		if !l.said(t.Builder) {
			l.event(t.Builder, meanwhile.KindText)
		}
		// Each block of a reply has a line of its own, with the same usage.
		if id := l.Get("message.id").Str; id != t.reply {
			t.reply = id
			input, output := l.usage()
			t.Inferred(l.at()).Used(id, input, output)
		}
	}
}

func (t *trail) request(l line) {
	// Side requests, such as for a title or a summary, share the transcript.
	source := l.Get("querySource").Str
	if source != "" && source != "sdk" && !strings.HasPrefix(source, "repl_main_thread") && !strings.HasPrefix(source, "agent:") {
		return
	}
	tail := l.Get("tail")
	if repeated := tail.IsArray() && len(tail.Array()) == 0; repeated && t.attempt > 0 {
		t.attempt++
		e := l.event(t.Builder, meanwhile.KindRetry)
		e.Attempt, e.Error = t.attempt, t.failure
		return
	}
	kind := meanwhile.KindModelRequest
	if t.recovering {
		kind = meanwhile.KindRecover
	}
	t.attempt, t.failure, t.recovering = 1, nil, false
	l.event(t.Builder, kind)
}

func retryError(v gjson.Result) *meanwhile.RetryError {
	// The message is the status followed by the provider's JSON.
	_, body, _ := strings.Cut(v.Get("message").Str, " ")
	return &meanwhile.RetryError{
		Code:           strings.TrimSuffix(gjson.Get(body, "error.type").Str, "_error"),
		Message:        harness.Clip(v.Get("formatted").Str),
		ProviderStatus: int(v.Get("status").Int()),
	}
}
