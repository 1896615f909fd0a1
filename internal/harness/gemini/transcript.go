package gemini

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// maxWindows bounds a read of one end of a transcript. One record can span
// several, since it holds a whole batch's arguments and results.
const maxWindows = 32

// record is one line of a transcript. It is written again, under the same id,
// whenever it changes.
type record struct{ gjson.Result }

func parseRecord(line string) record {
	if !strings.HasPrefix(line, "{") {
		return record{}
	}
	return record{gjson.Parse(line)}
}

func (r record) id() string { return r.Get("id").Str }

// parts returns the pieces of text in a message, whose content is one or a list.
func (r record) parts() (parts []string) {
	for _, part := range r.Get("content").Array() {
		if text := part.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		} else if part.Type == gjson.String {
			parts = append(parts, part.Str)
		}
	}
	return parts
}

func (r record) text() string { return strings.Join(r.parts(), "") }

// ending returns how a notice on the screen says that the turn ended, or "".
func (r record) ending() meanwhile.State {
	switch kind := r.Get("type").Str; {
	case kind == "info" && (r.text() == "Request cancelled." || r.text() == "User cancelled the request."):
		return meanwhile.StateCancelled
	case kind == "error" && strings.HasPrefix(r.text(), "[API Error"):
		return meanwhile.StateFailed
	case (kind == "info" || kind == "warning") && harness.IsResume(strings.TrimPrefix(r.text(), "Agent execution blocked: ")):
		// The turn goes on. This notice is written before the hook that says so has run.
	case (kind == "info" || kind == "warning") && strings.HasPrefix(r.text(), "Agent execution "):
		return meanwhile.StateIdle // another hook has blocked or stopped it
	}
	return ""
}

// call is a tool call in a reply.
type call struct {
	id, tool string
	args     gjson.Result
	record   gjson.Result
}

func (c call) status() string { return c.record.Get("status").Str }

// tail is where an agent's conversation stands. Any part may be absent.
type tail struct {
	// reply is the model's latest, and calls are its calls.
	reply record
	calls []call
	// request is the message after the reply, which the model has yet to answer.
	request record
	// ending is the latest notice that a turn was cut short.
	ending record
	// readable says that the file is in a format known here.
	readable bool
}

func readTail(path string) (t tail) {
	settled := false // nothing older is the latest reply or request
	for line := range harness.LastLines(path, maxWindows) {
		r := parseRecord(line)
		switch kind := r.Get("type").Str; {
		case strings.HasPrefix(line, `{"$rewindTo"`):
			settled = true
		case kind == "user":
			t.readable = true
			if settled {
				return t
			}
			if !t.request.Exists() {
				t.request = r
			}
		case kind == "gemini" && !settled:
			t.reply, t.readable, settled = r, true, true
			for _, c := range r.Get("toolCalls").Array() {
				t.calls = append(t.calls, call{c.Get("id").Str, c.Get("name").Str, c.Get("args"), c})
			}
		case !t.ending.Exists() && r.ending() != "":
			t.ending = r
		}
	}
	return t
}

// open returns the batch that is under way. Its calls all stay "scheduled"
// until the last has ended.
func (t tail) open() []call {
	if t.request.Exists() || len(t.calls) == 0 || t.calls[0].status() != "scheduled" {
		return nil
	}
	return t.calls
}

// readOpening returns when a child's transcript began, and the parts of its
// first message, of which the last is its task.
func readOpening(path string) (began time.Time, parts []string) {
	var data strings.Builder
	for n, lines := 0, 0; n < maxWindows && lines < 2; n++ {
		more, _ := harness.ReadAt(path, int64(data.Len()))
		if more == "" {
			break
		}
		data.WriteString(more)
		lines += strings.Count(more, "\n")
	}
	header, rest, _ := strings.Cut(data.String(), "\n")
	for line := range strings.Lines(rest) {
		if r := parseRecord(line); r.Get("type").Str == "user" && strings.HasSuffix(line, "\n") {
			return parseRecord(header).Get("startTime").Time(), r.parts()
		}
	}
	return time.Time{}, nil
}
