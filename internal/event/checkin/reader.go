package checkin

import (
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// Verdict says what a piece of text is. Empty text has the zero Verdict.
type Verdict string

// The verdicts. Only Useful is shown or resets a quiet clock.
const (
	Useful    Verdict = "useful"    // a specific Current and one more field
	Heartbeat Verdict = "heartbeat" // says only that work goes on
	Refusal   Verdict = "refusal"   // declines to check in
	Echo      Verdict = "echo"      // repeats our words or the task prompt
	Thin      Verdict = "thin"      // labelled, but Current is unspecific or alone
	Prose     Verdict = "prose"     // visible text with no check-in
)

// Reading is all that is kept of a piece of text.
type Reading struct {
	Verdict Verdict `json:"verdict,omitempty"`
	// Report is set only when Verdict is Useful. It is scrubbed and cut, holds
	// no forecasts, and has no time.
	Report *meanwhile.Report `json:"report,omitempty"`
	// Bare means that by its words the text is no result: it points at more
	// work, or is a check-in, a heartbeat, an echo or a refusal.
	Bare bool `json:"bare,omitempty"`
	// Brief means that the text is shorter than nearly any subagent's result.
	Brief bool `json:"brief,omitempty"`
	// Final means that the text is Brief and not Bare, and presents itself as
	// the answer: it claims completion, calls itself the result or is a value.
	Final bool `json:"final,omitempty"`
}

// Reader finds check-ins in what an agent says. The zero value works.
type Reader struct {
	Scrubber *redact.Scrubber
	// Task is the agent's task prompt, if known. It serves only to spot echoes.
	Task string
}

// ClipMark ends a text that was shortened before it is read. Its real length
// and ending are unknown, so it is neither Bare nor Brief.
const ClipMark = "\n\nThe text goes on."

const (
	// briefLength is a [weight] that nearly all narration between tool calls
	// stays under, and nearly all subagents' results pass.
	briefLength = 400
	// resultLength is the weight from which text is a result, however it ends.
	resultLength = 1500
	// draftLimit bounds the part of a scrubbed field that is searched for
	// forecasts, with room to fill the field after many have been cut.
	draftLimit = 8 * redact.FieldLimit
)

// Text reads visible prose or a final message.
func (r Reader) Text(text string) Reading {
	clipped := strings.HasSuffix(text, ClipMark)
	text = tidy(text)
	if text == "" {
		return Reading{}
	}
	reading := r.read(text)
	if clipped {
		reading.Bare = false
		return reading
	}
	size := weight(text)
	reading.Bare = reading.Bare || size < resultLength && leadsOn(text)
	reading.Brief = size < briefLength
	reading.Final = reading.Brief && !reading.Bare && final(text)
	return reading
}

// read gives the verdict on tidy text, and sets Bare where that follows from it.
func (r Reader) read(text string) Reading {
	c, ok := r.find(text, true)
	if !ok {
		return r.unlabelled(text)
	}
	reading := r.judge(c.values)
	if c.labels == 1 {
		// A result may well hold a line such as "Current: v1.2".
		reading.Bare = weight(c.rest) < briefLength && vague(c.rest)
	} else {
		reading.Bare = weight(c.rest) < resultLength || echoesUs(c.rest)
	}
	if reading.Verdict != Useful && r.echoes(text) {
		return Reading{Verdict: Echo, Bare: true}
	}
	return reading
}

// Thinking reads reasoning, which is never shown: only what stands on a line
// that begins with a label is taken. With no check-in the Reading is zero.
func (r Reader) Thinking(text string) Reading {
	c, ok := r.find(tidy(text), false)
	if !ok {
		return Reading{}
	}
	return r.judge(c.values)
}

// Fields reads the arguments of the report tool. Reading its Report again
// gives the same Report.
func (r Reader) Fields(report meanwhile.Report) Reading {
	return r.judge(valuesOf(report))
}

// Specific reports whether a note says enough to pass as the Current of a check-in.
func (r Reader) Specific(note string) bool { return note != "" && specific(cutForecasts(note)) }

// Repeats reports whether two reports say the same words, whatever their case,
// spacing and punctuation.
func Repeats(a, b meanwhile.Report) bool {
	x, y := valuesOf(a), valuesOf(b)
	return slices.EqualFunc(x[:], y[:], func(x, y string) bool {
		return strings.EqualFold(strings.Join(words(x), ""), strings.Join(words(y), ""))
	})
}

func valuesOf(report meanwhile.Report) values {
	return values{report.Current, report.Why, report.Found, report.Next}
}

// tidy widens tabs first, so that they still align a label with its value.
func tidy(text string) string {
	return strings.TrimSpace(redact.Plain(strings.ReplaceAll(text, "\t", "  ")))
}

func (r Reader) unlabelled(text string) Reading {
	if r.echoes(text) {
		return Reading{Verdict: Echo, Bare: true}
	}
	if weight(text) < resultLength && refusal(text) {
		return Reading{Verdict: Refusal, Bare: !namesAnswer(text)}
	}
	if heartbeat(text) {
		return Reading{Verdict: Heartbeat, Bare: true}
	}
	return Reading{Verdict: Prose}
}

// judge gives the verdict on four raw values. It judges a field as it would be
// shown, so that a second reading agrees with the first.
func (r Reader) judge(raw values) Reading {
	var shown values
	task := newSource(r.Task)
	filled, informative := false, false
	for f := why; f < fieldCount; f++ {
		value := r.finish(r.Scrubber.Line(raw[f], draftLimit))
		if placeholder(value) || copied(value, f, task) {
			continue
		}
		shown[f] = value
		filled = filled || len(words(withoutMarks(value))) > 0
		informative = informative || !vague(value) && !onlyRefuses(value)
	}
	draft := r.Scrubber.Line(raw[current], draftLimit)
	shown[current] = r.finish(draft)
	switch {
	case copied(shown[current], current, task):
		return Reading{Verdict: Echo}
	case onlyRefuses(shown[current]), !informative && refusal(shown[current]):
		return Reading{Verdict: Refusal}
	case specific(shown[current]) && filled:
		return Reading{Verdict: Useful, Report: &meanwhile.Report{
			Current: shown[current], Why: shown[why], Found: shown[found], Next: shown[next],
		}}
	case !informative && heartbeat(draft):
		return Reading{Verdict: Heartbeat}
	}
	return Reading{Verdict: Thin}
}

// finish cuts forecasts from a scrubbed value and then cuts it to length. Either
// cut can expose work for the other, so they repeat until nothing changes.
func (r Reader) finish(value string) string {
	for range 4 {
		shorter := r.Scrubber.Line(cutForecasts(value), redact.FieldLimit)
		if shorter == value {
			return value
		}
		value = shorter
	}
	return ""
}
