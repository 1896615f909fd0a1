package codex

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// hookCall is one hook payload being decoded.
type hookCall struct {
	env     harness.Env
	payload harness.Object
	session harness.Session
	agent   string
	child   bool
	origin  origin
	// transcript is the agent's own.
	transcript string
	ledger     ledger

	events harness.Events
}

// handlers has an entry for each hook that is registered.
func handlers() map[string]func(*hookCall) {
	return map[string]func(*hookCall){
		"SessionStart":      func(c *hookCall) { harness.SessionStart(c.payload, c.child, c.add) },
		"UserPromptSubmit":  func(c *hookCall) { c.start().Dispatch = event.ReadDispatch(c.payload.Str("prompt")) },
		"SubagentStart":     (*hookCall).subagentStart,
		"PreModelRequest":   (*hookCall).preModelRequest,
		"PostModelRequest":  (*hookCall).postModelRequest,
		"PreToolUse":        (*hookCall).preToolUse,
		"PostToolUse":       (*hookCall).postToolUse,
		"PermissionRequest": (*hookCall).permissionRequest,
		"PreCompact":        func(c *hookCall) { harness.PreCompact(c.payload, c.child, c.add) },
		"PostCompact":       func(c *hookCall) { c.add(meanwhile.KindCompactEnd) },
		"SubagentStop":      func(c *hookCall) { c.finishing(meanwhile.KindEnd) },
		"Stop":              func(c *hookCall) { c.finishing(meanwhile.KindIdle) },
		"Interrupt":         func(c *hookCall) { c.add(meanwhile.KindEnd).Outcome = meanwhile.StateCancelled },
		"SessionEnd":        (*hookCall).sessionEnd,
	}
}

func decode(env harness.Env, payload []byte) (harness.Call, error) {
	p, err := harness.ParseObject(payload)
	if err != nil {
		return harness.Call{}, err
	}
	session := harness.Session{Root: p.Str("session_id"), PID: harnessPID(), Project: cmp.Or(p.Str("cwd"), env.Dir), Transcript: p.Str("transcript_path")}
	if session.Root == "" {
		return harness.Call{}, errors.New("the payload has no session_id")
	}
	c := &hookCall{
		env: env, payload: p, session: session, agent: cmp.Or(p.Str("agent_id"), session.Root),
		transcript: cmp.Or(p.Str("agent_transcript_path"), session.Transcript),
	}
	c.ledger = ledgerOf(env, session, c.agent)
	c.child = c.agent != session.Root
	if c.child {
		c.origin = readOrigin(c.transcript)
	}
	hook := p.Str("hook_event_name")
	// A thread that is neither the root nor a child is the harness's own.
	if handle := handlers()[hook]; handle != nil && cmp.Or(p.Str("thread_id"), c.agent) == c.agent {
		handle(c)
	}
	return harness.Call{Session: session, Events: c.events, Closing: hook == "SessionEnd", Reply: c.reply}, nil
}

// harnessPID looks past the shell that runs the hook, since Codex names its
// process nowhere. Without it, only a killed Codex goes unnoticed.
func harnessPID() int {
	const generations = 4
	pid := os.Getppid()
	for range generations {
		program, parent := proc.Identify(pid)
		if strings.HasPrefix(program, name) {
			return pid
		}
		pid = parent
	}
	return 0
}

// add appends an event about the hook's own agent. Each says who that is,
// since meanwhile may have missed its start. The pointer is good until the next add.
func (c *hookCall) add(kind meanwhile.Kind) *event.Event {
	e := event.New(c.agent, kind)
	e.Harness, e.Project, e.PID, e.Model = name, c.session.Project, c.session.PID, c.payload.Str("model")
	e.Cannot = map[meanwhile.CommandKind]string{meanwhile.CommandStop: "a Codex hook cannot end an agent; steer it, or press Esc in its thread"}
	if c.payload.Str("permission_mode") == "plan" {
		e.Mode = "plan"
	}
	if c.child {
		// Every child runs beside its parent, which blocks only inside wait_agent.
		e.Parent, e.Guess, e.Background = cmp.Or(c.origin.parent, c.session.Root), c.origin.parent == "", true
		e.Name, e.Label = c.payload.Str("agent_type"), c.origin.title
		// Most children have no role, and Codex's own screen goes by their title.
		if e.Name == "default" && e.Label != "" {
			e.Name, e.Label = e.Label, ""
		}
	}
	return c.events.Add(e)
}

// start adds the start of a turn, which several hooks can be the first to see.
func (c *hookCall) start() *event.Event {
	e := c.add(meanwhile.KindStart)
	e.EventID, e.Plan = harness.EventID(e.Kind, c.payload.Str("turn_id")), event.ReadPlan("", meanwhile.ChannelText)
	return e
}

func (c *hookCall) subagentStart() {
	// With the older agent tools UserPromptSubmit follows at once, with the
	// prompt that may name the feature of the child's status file.
	if !c.origin.prompted {
		c.start()
	}
}

func (c *hookCall) sessionEnd() {
	e := c.add(meanwhile.KindEnd)
	e.Exit = !c.child
	// The session closes in the same way after a turn that failed.
	if last := endingOf(c.ledger.round()); last != nil {
		e.Outcome = last[0].Outcome
	}
}

func (c *hookCall) finishing(then meanwhile.Kind) {
	c.hear(c.recent())
	e, round := c.add(meanwhile.KindFinishing), c.ledger.round()
	harness.ReadAnswer(e, c.reader(), c.payload.Str("last_assistant_message"))
	e.EventID, e.Then = harness.EventID(e.Kind, round.Request), then
	e.Guarded = e.Reading.Bare && c.ledger.remindedIn(round.Previous)
}

func (c *hookCall) reader() checkin.Reader {
	return readerFor(c.env, c.session, c.agent, c.transcript)
}

// reply returns nil unless there is something to say.
func (c *hookCall) reply(directives []meanwhile.Directive) []byte {
	if slices.ContainsFunc(directives, func(d meanwhile.Directive) bool { return d.Kind == meanwhile.DirectiveRemind }) {
		c.ledger.noteReminder()
	}
	text := harness.Words(directives)
	if text == "" {
		return nil
	}
	switch hook := c.payload.Str("hook_event_name"); hook {
	case "Stop", "SubagentStop":
		return harness.Encode(object{"decision": "block", "reason": text}, "")
	case "PostToolUse", "SubagentStart", "UserPromptSubmit":
		return harness.Encode(object{"hookSpecificOutput": object{"hookEventName": hook, "additionalContext": text}}, "")
	}
	return nil
}
