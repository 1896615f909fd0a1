package codex

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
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

// said adds what a message or a reasoning summary of the agent with this id says.
func (l line) said(agent harness.Builder, id string) {
	var m harness.Message
	item := l.item(id)
	switch item.Get("type").Str {
	case "AgentMessage":
		m.Text = harness.Paragraphs(item.Get("content.#.text"))
	case "Reasoning":
		m.Thinking = harness.Paragraphs(item.Get("summary_text"))
	}
	agent.Inferred(l.Get("timestamp").Time()).Said(item.Get("id").Str+l.Get("timestamp").Str, m)
}

// outcome returns how the line ends the round's turn, or "". A stop hook only
// attempts an end, a failure has no hook, and an interrupt has none for a child.
func (l line) outcome(r round) meanwhile.State {
	switch kind := l.kind(); {
	case l.Get("payload.turn_id").Str != r.Turn:
	case kind == "turn_aborted":
		return meanwhile.StateCancelled
	case kind == "task_complete" && l.Get("payload.error").IsObject():
		return meanwhile.StateFailed
	case kind == "task_complete":
		return meanwhile.StateDone
	}
	return ""
}

// limitReset returns when all the rate limits that the line shows as used up have been reset, or zero.
func (l line) limitReset() (reset time.Time) {
	if l.kind() != "token_count" {
		return reset
	}
	for _, window := range []string{"primary", "secondary"} {
		limit := l.Get("payload.rate_limits." + window)
		seconds := limit.Get("resets_at").Int()
		if at := time.Unix(seconds, 0); limit.Get("used_percent").Float() >= 100 && seconds > 0 && at.After(reset) {
			reset = at
		}
	}
	return reset
}

func outcomeOf(r round) meanwhile.State {
	for l := range lastLines(r.Transcript) {
		if outcome := l.outcome(r); outcome != "" || l.kind() == "token_usage_record" || l.kind() == "task_started" {
			return outcome
		}
	}
	return ""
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

// builderFor knows a child's task where Codex has it in the clear: the newer agent tools encrypt it.
func builderFor(env harness.Env, call *harness.Call, agent, transcript string) harness.Builder {
	return harness.NewBuilder(env, call, agent, func() string {
		if agent == call.Session.Root {
			return ""
		}
		for text := range harness.FirstLines(transcript) {
			if item := parseLine(text).item(agent); item.Get("type").Str == "UserMessage" {
				return harness.Paragraphs(item.Get("content.#.text"))
			} else if item.Exists() {
				break
			}
		}
		return ""
	})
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
	for _, l := range r.items {
		l.said(c.Builder, c.agent)
	}
}
