package claude

import (
	"slices"
	"strings"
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

// event returns an event that the line is evidence of.
func (l line) event(agent string, kind meanwhile.Kind) event.Event {
	e := event.New(agent, kind)
	e.Inferred, e.At = true, l.at()
	e.EventID = harness.EventID(kind, l.Get("uuid").Str+l.Get("id").Str)
	return e
}

// said returns the text event of an assistant line. Recent models turn the
// prose between tool calls into thinking blocks, so those are searched too.
func (l line) said(agent string, r checkin.Reader) event.Event {
	e := l.event(agent, meanwhile.KindText)
	if l.Get("isApiErrorMessage").Bool() {
		return e
	}
	for _, block := range l.Get("message.content").Array() {
		read, text := r.Text, block.Get("text").Str
		if block.Get("type").Str == "thinking" {
			read, text = r.Thinking, block.Get("thinking").Str
		}
		text = harness.Clip(text)
		if reading := read(text); reading.Report != nil || reading.Verdict != "" && (e.Reading == nil || e.Reading.Report == nil) {
			e.Reading = &reading
		}
		stepLines, _ := event.ReadStepLines(text)
		e.StepLines = append(e.StepLines, stepLines...)
	}
	return e
}

// brief is what the opening lines of a child's transcript say about it.
type brief struct {
	found     bool
	task      string
	handsBack bool
	limits    toolLimits
}

func readBrief(transcript string) (b brief) {
	for text := range harness.FirstLines(transcript) {
		l := parseLine(text)
		if kind := l.kind(); kind == "assistant" || kind == "api-request" {
			break
		} else if kind != "user" {
			continue
		}
		if b.found {
			b.handsBack = b.handsBack || strings.Contains(l.text(), "final report is delivered")
			continue
		}
		b.found, b.task = true, harness.Clip(l.text())
		b.limits = readLimits(l.Get("toolLimits"))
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

func (l line) usage() (input, output int64) {
	u := harness.Members(l.Get("message.usage"))
	input = u["input_tokens"].Int() + u["cache_creation_input_tokens"].Int() + u["cache_read_input_tokens"].Int()
	return max(input, 0), max(u["output_tokens"].Int(), 0)
}

// answers returns an event for each recent line that says something, so that
// the core knows of it before a boundary even if no follower runs.
func (r recent) answers(agent string, reader checkin.Reader) (events []event.Event) {
	for _, l := range r.replies {
		if e := l.said(agent, reader); e.Reading != nil || len(e.StepLines) > 0 {
			events = append(events, e)
		}
	}
	return events
}
