package claude

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// line is one record of a transcript. Its fields are empty if it is not one.
type line struct{ gjson.Result }

func parseLine(text string) line {
	if !strings.HasPrefix(text, "{") {
		return line{}
	}
	return line{gjson.Parse(text)}
}

func (l line) kind() string { return l.Get("type").Str }

func (l line) at() time.Time { return l.Get("timestamp").Time() }

// text returns the text of a user message.
func (l line) text() string {
	content := l.Get("message.content")
	if content.IsArray() {
		return content.Get(`#(type=="text").text`).Str
	}
	return content.Str
}

func (l line) id() string { return l.Get("uuid").Str + l.Get("id").Str }

// closesTurn reports whether a system line says that hooks have refused a prompt, or have let the agent stop.
func (l line) closesTurn() bool {
	if l.Get("subtype").Str == "stop_hook_summary" {
		return l.Get("hookErrors.#").Int()+l.Get("hookAdditionalContext.#").Int() == 0
	}
	return l.Get("promptSubmitEnding").Exists() && l.Get("preventContinuation").Bool()
}

// event adds an event that the line is evidence of.
func (l line) event(agent harness.Builder, kind meanwhile.Kind) *event.Event {
	return agent.Inferred(l.at()).Once(kind, l.id())
}

// said adds what an assistant line says, and reports whether that is anything.
func (l line) said(agent harness.Builder) bool {
	return !l.Get("isApiErrorMessage").Bool() && agent.Inferred(l.at()).Said(l.id(), harness.Blocks(l.Get("message.content")))
}

// brief is what the opening lines of a child's transcript say about it.
type brief struct {
	// found is set once the task is on disk, and asked once the first request is.
	found, asked bool
	task         string
	limits       toolLimits
	// structured says that its instructions name structuredTool.
	structured bool
}

func readBrief(transcript string) (b brief) {
	for text := range harness.FirstLines(transcript) {
		switch l := parseLine(text); l.kind() {
		case "assistant", "api-request":
			b.asked = true
			return b
		case "user":
			// A workflow's agent is first told what the user had asked for.
			if !b.found || l.Get("brief").Exists() {
				b.found, b.task = true, harness.Clip(l.text())
				b.limits = readLimits(l.Get("toolLimits"))
			}
		default:
			b.structured = b.structured || inWorkflow(transcript) && strings.Contains(text, structuredTool)
		}
	}
	return b
}

// recent is what the last lines of a transcript say.
type recent struct {
	replies []line // assistant lines, oldest first
	// harnessReminded says that the harness has just asked for an update itself.
	harnessReminded bool
}

// recent reads back as far as the reply before the latest, which may be the
// latest on disk: lines arrive about 100 ms after the hooks that follow them.
func (c *hookCall) recent() (r recent) {
	replies := map[string]bool{}
	for text := range harness.LastLines(c.transcript(), 1) {
		l := parseLine(text)
		kind := l.kind()
		if kind == "attachment" && len(replies) <= 1 {
			r.harnessReminded = r.harnessReminded || strings.HasSuffix(l.Get("attachment.type").Str, "silent_turn_reminder")
		}
		if kind != "assistant" {
			continue
		}
		replies[l.Get("message.id").Str] = true
		if len(replies) > 2 {
			break
		}
		r.replies = slices.Insert(r.replies, 0, l)
	}
	return r
}

func (l line) usage() harness.Usage {
	u := harness.Members(l.Get("message.usage"))
	cached := u["cache_read_input_tokens"].Int()
	return harness.Usage{Input: u["input_tokens"].Int() + u["cache_creation_input_tokens"].Int() + cached, Cached: cached, Output: u["output_tokens"].Int()}
}

// hear adds what the agent has lately said, so that the core knows of it before
// a boundary or an ending even if no follower runs.
func (c *hookCall) hear(r recent) {
	for _, l := range r.replies {
		l.said(c.Builder)
	}
}
