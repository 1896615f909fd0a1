package event

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/redact"
)

const (
	maxID      = 256
	maxProject = 4096
	labelLimit = 120
	// tokenLen is the length of a hashed call id, event id or digest.
	tokenLen = 16
	// maxAwaits keeps the last of a boundary's Awaits. The others have had their time.
	maxAwaits = 16
)

// Prepare validates e and returns it with its text replaced by a Reading and
// every other string scrubbed or hashed. It runs first where the harness's
// environment is known, and again in the daemon, which trusts no sender; the
// second run changes nothing.
func Prepare(e Event, r checkin.Reader) (Event, error) {
	if err := e.validate(); err != nil {
		return Event{}, err
	}
	s := r.Scrubber
	e.At = e.At.UTC()
	e.prepareSteps(r)
	e.read(r)
	e.prepareEvidence(s)

	for _, name := range []*string{&e.Name, &e.Harness, &e.Mode, &e.Model, &e.Tool, &e.Withhold} {
		*name = s.Name(*name)
	}
	e.Label = s.Line(e.Label, labelLimit)
	e.Reason = s.Line(e.Reason, labelLimit)
	e.Answer = s.Line(e.Answer, AnswerLimit)
	e.Interrupt = s.Line(e.Interrupt, labelLimit)
	cannot := e.Cannot
	e.Cannot = nil
	for _, kind := range []meanwhile.CommandKind{meanwhile.CommandAsk, meanwhile.CommandSteer, meanwhile.CommandStop} {
		if why := s.Line(cannot[kind], redact.FieldLimit); why != "" {
			if e.Cannot == nil {
				e.Cannot = map[meanwhile.CommandKind]string{}
			}
			e.Cannot[kind] = why
		}
	}
	e.Project = redact.Plain(e.Project)
	// These are only ever compared, so a hash serves and cannot leak.
	e.EventID, e.Call, e.Digest, e.Leaves = token(e.EventID), token(e.Call), token(e.Digest), token(e.Leaves)
	e.Tie = e.Tie.prepared()
	e.StillRunning, e.Awaits = tokens(e.StillRunning), tokens(e.Awaits[max(0, len(e.Awaits)-maxAwaits):])
	e.Channel = oneOf(e.Channel, meanwhile.ChannelTool, meanwhile.ChannelText)
	e.Then = oneOf(e.Then, meanwhile.KindIdle, meanwhile.KindEnd)
	e.Outcome = oneOf(e.Outcome, meanwhile.StateDone, meanwhile.StateFailed, meanwhile.StateCancelled)
	if !e.Known() {
		e.Kind = "unknown" // it is ignored, but may be spooled
	}
	if e.Policy != nil {
		policy := *e.Policy
		policy.Steps = oneOf(policy.Steps, meanwhile.StepsAuto, meanwhile.StepsOn, meanwhile.StepsOff)
		e.Policy = &policy
	}
	if e.Error != nil {
		e.Error = &meanwhile.RetryError{
			Code:           s.Name(e.Error.Code),
			Message:        s.Line(e.Error.Message, redact.FieldLimit),
			ProviderStatus: e.Error.ProviderStatus,
		}
	}
	if e.Spawn != nil {
		spawn := *e.Spawn
		spawn.Name, spawn.Label = s.Name(spawn.Name), s.Line(spawn.Label, labelLimit)
		spawn.Dispatch = spawn.Dispatch.scrub(s)
		e.Spawn = &spawn
	}
	return e, nil
}

func tokens(ids []string) []string {
	ids = slices.Clone(ids)
	for i, id := range ids {
		ids[i] = token(id)
	}
	return ids
}

// oneOf returns word if it is among known, and otherwise nothing.
func oneOf[T ~string](word T, known ...T) T {
	if slices.Contains(known, word) {
		return word
	}
	return ""
}

func (e *Event) read(r checkin.Reader) {
	var reading checkin.Reading
	switch {
	case e.Reading != nil && e.Reading.Report != nil:
		reading = r.Fields(*e.Reading.Report)
		reading.Bare, reading.Brief, reading.Final = e.Reading.Bare, e.Reading.Brief, e.Reading.Final
	case e.Reading != nil:
		reading = *e.Reading
		reading.Verdict = checkin.Verdict(r.Scrubber.Name(string(reading.Verdict)))
	case e.Kind == meanwhile.KindReport:
		reading = r.Fields(meanwhile.Report{Current: e.Current, Why: e.Why, Found: e.Found, Next: e.Next})
	case e.Kind == meanwhile.KindText, e.Kind == meanwhile.KindFinishing:
		reading = r.Text(e.Text)
		e.Said = cmp.Or(e.Said, LastWords(e.Text, reading, r.Scrubber))
	}
	e.Text, e.Current, e.Why, e.Found, e.Next, e.Reading = "", "", "", "", "", nil
	if reading != (checkin.Reading{}) {
		e.Reading = &reading
	}
}

// token hashes s, unless it is empty or already such a hash.
func token(s string) string {
	if s == "" || len(s) == tokenLen+1 && s[0] == '#' && strings.Trim(s[1:], "0123456789abcdef") == "" {
		return s
	}
	sum := sha256.Sum256([]byte(s))
	return "#" + hex.EncodeToString(sum[:tokenLen/2])
}
