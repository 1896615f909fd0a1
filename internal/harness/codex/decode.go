package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/checkin"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/native"
	"github.com/meanwhile/meanwhile/internal/proc"
)

// hookCall is one hook payload being decoded.
type hookCall struct {
	env     harness.Env
	payload native.Object
	session harness.Session
	agent   string
	child   bool
	origin  origin
	// transcript is the agent's own.
	transcript string
	ledger     ledger

	events []event.Event
}

// handlers has an entry for each hook that is registered.
func handlers() map[string]func(*hookCall) {
	return map[string]func(*hookCall){
		"SessionStart":      (*hookCall).sessionStart,
		"UserPromptSubmit":  func(c *hookCall) { c.start().Dispatch = event.ReadDispatch(c.payload.Str("prompt")) },
		"SubagentStart":     (*hookCall).subagentStart,
		"PreModelRequest":   (*hookCall).preModelRequest,
		"PostModelRequest":  (*hookCall).postModelRequest,
		"PreToolUse":        (*hookCall).preToolUse,
		"PostToolUse":       (*hookCall).postToolUse,
		"PermissionRequest": (*hookCall).permissionRequest,
		"PreCompact":        (*hookCall).preCompact,
		"PostCompact":       func(c *hookCall) { c.add(meanwhile.KindCompactEnd) },
		"SubagentStop":      func(c *hookCall) { c.finishing(meanwhile.KindEnd) },
		"Stop":              func(c *hookCall) { c.finishing(meanwhile.KindIdle) },
		"Interrupt":         func(c *hookCall) { c.add(meanwhile.KindEnd).Outcome = meanwhile.StateCancelled },
		"SessionEnd":        (*hookCall).sessionEnd,
	}
}

func decode(env harness.Env, payload []byte) (harness.Call, error) {
	p, err := native.ParseObject(payload)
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
	if c.child = c.agent != session.Root; c.child {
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
	c.events = append(c.events, e)
	return &c.events[len(c.events)-1]
}

func (c *hookCall) sessionStart() {
	if !c.child && c.payload.Str("source") != "compact" {
		c.add(meanwhile.KindStart).Then = meanwhile.KindIdle
	}
}

// start adds the start of a turn, which several hooks can be the first to see.
func (c *hookCall) start() *event.Event {
	e := c.add(meanwhile.KindStart)
	e.EventID, e.Plan = native.EventID(e.Kind, c.payload.Str("turn_id")), event.ReadPlan("", meanwhile.ChannelText)
	return e
}

func (c *hookCall) subagentStart() {
	// With the older agent tools UserPromptSubmit follows at once, with the
	// prompt that may name the feature of the child's status file.
	if !c.origin.prompted {
		c.start()
	}
}

func (c *hookCall) preCompact() {
	trigger := c.payload.Str("trigger")
	if trigger == "manual" && !c.child {
		// No prompt precedes /compact, and the last turn may have been interrupted.
		c.add(meanwhile.KindStart).Then = meanwhile.KindIdle
	}
	c.add(meanwhile.KindCompactStart).Reason = trigger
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
	text, round := native.Clip(c.payload.Str("last_assistant_message")), c.ledger.round()
	reading := c.reader().Text(text)
	e := c.add(meanwhile.KindFinishing)
	e.EventID, e.Reading, e.Then = native.EventID(e.Kind, round.Request), &reading, then
	e.Guarded = reading.Bare && c.ledger.remindedIn(round.Previous)
	e.StepLines, e.OnlyStepLines = event.ReadStepLines(text)
}

func (c *hookCall) reader() checkin.Reader {
	return readerFor(c.env, c.session, c.agent, c.transcript)
}

// reply returns nil unless there is something to say.
func (c *hookCall) reply(directives []meanwhile.Directive) []byte {
	if slices.ContainsFunc(directives, func(d meanwhile.Directive) bool { return d.Kind == meanwhile.DirectiveRemind }) {
		c.ledger.noteReminder()
	}
	var texts []string
	for _, d := range directives {
		switch d.Kind {
		case meanwhile.DirectiveRemind, meanwhile.DirectiveResume, meanwhile.DirectiveNote, meanwhile.DirectiveSteer:
			texts = append(texts, d.Text)
		}
	}
	if len(texts) == 0 {
		return nil
	}
	var out map[string]any
	switch hook, text := c.payload.Str("hook_event_name"), strings.Join(texts, "\n\n"); hook {
	case "Stop", "SubagentStop":
		out = map[string]any{"decision": "block", "reason": text}
	case "PostToolUse", "SubagentStart", "UserPromptSubmit":
		out = map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": hook, "additionalContext": text}}
	default:
		return nil
	}
	data, _ := json.Marshal(out) // strings always encode
	return data
}
