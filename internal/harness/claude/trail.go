package claude

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// trail is how far one agent's files have been read.
type trail struct {
	harness.Builder
	id, path      string
	main          bool
	tail, journal harness.Tail
	brief         brief
	meta          meta
	// startedAt is that of the agent's run, and liveAt when it was last seen live.
	startedAt, liveAt time.Time
	// endedAt is the time of the latest ending that was deduced with no outcome.
	endedAt time.Time
	// prompted and approved are the Since of the latest wait for the user
	// that the session file has shown, and whose command was seen to run.
	prompted, approved time.Time

	// title is the session's. renamed exists once the user has given it, and outlasts the follower.
	title   string
	renamed harness.Ledger

	attempt    int
	failure    *meanwhile.RetryError
	recovering bool
	// reply is the id of the latest assistant message, and output its tokens so far.
	reply  string
	output int64
}

// read adds the events that a line is evidence of. A retry or a recovery
// shows only as its request goes out, so its phase is held until the reply.
func (t *trail) read(l line) {
	switch l.kind() {
	case "user":
		t.recovering = t.recovering || l.Get("isMeta").Bool() && strings.Contains(l.text(), "no visible output")
		if inWorkflow(t.path) && strings.HasPrefix(l.text(), "[Request interrupted by user") {
			l.event(t.Builder, meanwhile.KindEnd).Outcome = meanwhile.StateCancelled
		}
	case "system":
		if t.main && l.closesTurn() {
			l.event(t.Builder, meanwhile.KindIdle)
		}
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
		t.use(l)
	}
}

// readTitle takes the title that a model made or the user gave. The session file's name may be the raw prompt.
func (t *trail) readTitle(l line) {
	custom := l.Get("customTitle").Str
	if custom != "" {
		t.renamed.Claim("")
	}
	if title := cmp.Or(custom, l.Get("aiTitle").Str); title != t.title && (custom != "" || !t.renamed.Exists()) {
		t.title = title
		t.Titled(title)
	}
}

// use counts a reply's tokens. Each of its blocks has a line, with the output up to there.
func (t *trail) use(l line) {
	u := l.usage()
	switch id := l.Get("message.id").Str; {
	case id != t.reply:
		t.Inferred(l.at()).Spent(id, u)
		t.reply, t.output = id, u.Output
	case u.Output > t.output:
		t.Inferred(l.at()).Spent(id+"+"+strconv.FormatInt(u.Output, 10), harness.Usage{Output: u.Output - t.output})
		t.output = u.Output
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
