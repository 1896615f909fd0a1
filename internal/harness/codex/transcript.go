package codex

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// line is one record of a transcript. Its fields are empty if it is not one.
type line struct{ gjson.Result }

func parseLine(text string) line {
	if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "\n") {
		return line{}
	}
	return line{gjson.Parse(text)}
}

// lastLines yields the end of a transcript, newest first.
func lastLines(transcript string) iter.Seq[line] {
	return func(yield func(line) bool) {
		for text := range harness.LastLines(transcript, 1) {
			if !yield(parseLine(text)) {
				return
			}
		}
	}
}

func (l line) kind() string {
	kind := l.Get("type").Str
	if kind == "event_msg" {
		return l.Get("payload.type").Str
	}
	return kind
}

// item returns what the line says that agent has completed. A forked child's
// transcript begins with its parent's history, which is not the child's word.
func (l line) item(agent string) gjson.Result {
	if l.kind() != "item_completed" || l.Get("payload.thread_id").Str != agent {
		return gjson.Result{}
	}
	return l.Get("payload.item")
}

func (l line) event(agent string, kind meanwhile.Kind) event.Event {
	e := event.New(agent, kind)
	e.Inferred, e.At = true, l.Get("timestamp").Time()
	return e
}

func joined(parts gjson.Result) string {
	var texts []string
	for _, part := range parts.Array() {
		texts = append(texts, part.Str)
	}
	return harness.Clip(strings.Join(texts, "\n"))
}

// said returns the event of a message or a reasoning summary that says something.
func (l line) said(agent string, reader func() checkin.Reader) []event.Event {
	var text string
	var reading checkin.Reading
	item := l.item(agent)
	switch item.Get("type").Str {
	case "AgentMessage":
		text = joined(item.Get("content.#.text"))
		reading = reader().Text(text)
	case "Reasoning":
		reading = reader().Thinking(joined(item.Get("summary_text")))
	}
	e := l.event(agent, meanwhile.KindText)
	e.StepLines, _ = event.ReadStepLines(text)
	if reading.Report == nil && reading.Verdict == "" && len(e.StepLines) == 0 {
		return nil
	}
	e.EventID, e.Reading = harness.EventID(e.Kind, item.Get("id").Str+l.Get("timestamp").Str), &reading
	return []event.Event{e}
}

// ending returns the end of a turn that failed or was interrupted. Neither has
// a hook for a child, and a failure has none for a main agent either.
func (l line) ending(r round) []event.Event {
	outcome := meanwhile.StateCancelled
	if kind := l.kind(); kind == "task_complete" && l.Get("payload.error").IsObject() {
		outcome = meanwhile.StateFailed
	} else if kind != "turn_aborted" {
		return nil
	}
	if l.Get("payload.turn_id").Str != r.Turn {
		return nil
	}
	e := l.event(r.Agent, meanwhile.KindEnd)
	// The line is about the latest turn, so no hook still in flight outranks it.
	e.Outcome, e.At = outcome, time.Time{}
	return []event.Event{e}
}

func endingOf(r round) []event.Event {
	for l := range lastLines(r.Transcript) {
		if end := l.ending(r); end != nil || l.kind() == "token_usage_record" {
			return end
		}
	}
	return nil
}

// origin is what the first line of a child's transcript says about it.
type origin struct {
	parent string
	// title is its task's name or, with the older agent tools, its nickname.
	title string
	// prompted says that its task comes as a prompt, as with the older tools.
	prompted bool
}

func readOrigin(transcript string) origin {
	data := harness.Head(transcript)
	first, _, _ := strings.Cut(data, "\n")
	spawn := harness.Members(gjson.Get(first, "payload.source.subagent.thread_spawn"))
	o := origin{parent: spawn.Str("parent_thread_id"), title: spawn.Str("agent_nickname")}
	if task := spawn.Str("agent_path"); task != "" {
		o.title = path.Base(task)
	} else {
		o.prompted = o.parent != ""
	}
	return o
}

// readerFor knows a child's task, so as to tell an echo of it, where Codex has
// it in the clear: the newer agent tools encrypt it.
func readerFor(env harness.Env, s harness.Session, agent, transcript string) checkin.Reader {
	r := checkin.Reader{Scrubber: env.Scrubber(s.Project)}
	if agent == s.Root {
		return r
	}
	for text := range harness.FirstLines(transcript) {
		if item := parseLine(text).item(agent); item.Exists() {
			if item.Get("type").Str == "UserMessage" {
				r.Task = joined(item.Get("content.#.text"))
			}
			break
		}
	}
	return r
}

// recent is what the last lines of a transcript say.
type recent struct {
	items  []line          // oldest first
	failed map[string]bool // by call; a hook's payload has no exit status
	// used and window are the context's size and its limit, in tokens.
	used, window int64
}

// recent reads back to the end of the reply before the latest.
func (c *hookCall) recent() recent {
	r, replies := recent{failed: map[string]bool{}}, 0
	for l := range lastLines(c.transcript) {
		switch l.kind() {
		case "item_completed":
			item := l.item(c.agent)
			r.items, r.failed[item.Get("id").Str] = append(r.items, l), item.Get("status").Str == "failed"
		case "token_usage_record":
			r.used = cmp.Or(r.used, l.Get("payload.usage.total_tokens").Int())
			replies++
		case "token_count":
			r.window = cmp.Or(r.window, l.Get("payload.info.model_context_window").Int())
		case "task_started":
			r.window, replies = cmp.Or(r.window, l.Get("payload.model_context_window").Int()), 2
		}
		if replies == 2 {
			break
		}
	}
	slices.Reverse(r.items)
	return r
}

// nearlyFull reports whether a compaction may come before the next request.
// It would take a reminder into its summary, and the agent would never see it.
func (r recent) nearlyFull() bool { return r.window > 0 && r.used*10 >= r.window*9 }

// hear adds what the agent has lately said, so that the core knows of it before
// a boundary or an ending even if no follower runs.
func (c *hookCall) hear(r recent) {
	reader := sync.OnceValue(c.reader)
	for _, l := range r.items {
		c.events = append(c.events, l.said(c.agent, reader)...)
	}
}
