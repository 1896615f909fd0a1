package codex

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// hookCall is one hook payload being decoded.
type hookCall struct {
	harness.Builder
	payload harness.Object
	session harness.Session
	agent   string
	child   bool
	origin  origin
	// transcript is the agent's own.
	transcript string
	ledger     ledger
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
		"PostCompact":       func(c *hookCall) { c.Add(meanwhile.KindCompactEnd) },
		"SubagentStop":      func(c *hookCall) { c.finishing(meanwhile.KindEnd) },
		"Stop":              func(c *hookCall) { c.finishing(meanwhile.KindIdle) },
		"Interrupt":         (*hookCall).interrupt,
		"SessionEnd":        (*hookCall).sessionEnd,
	}
}

func decode(env harness.Env, payload []byte) (harness.Call, error) {
	p, err := harness.ParseObject(payload)
	if err != nil {
		return harness.Call{}, err
	}
	// A patch that is applied through the shell has that shell's folder as its cwd.
	project := cmp.Or(p.Str("workspace_cwd"), p.Str("cwd"), env.Dir)
	session := harness.Session{Root: p.Str("session_id"), PID: harnessPID(), Project: project, Transcript: p.Str("transcript_path")}
	if session.Root == "" {
		return harness.Call{}, errors.New("the payload has no session_id")
	}
	c := &hookCall{
		payload: p, session: session, agent: cmp.Or(p.Str("agent_id"), session.Root),
		transcript: cmp.Or(p.Str("agent_transcript_path"), session.Transcript),
	}
	c.ledger = ledgerOf(env, session, c.agent)
	c.child = c.agent != session.Root
	if c.child {
		c.origin = readOrigin(c.transcript)
	}
	hook := p.Str("hook_event_name")
	call := harness.Call{Session: session, Closing: hook == "SessionEnd", Reply: c.reply}
	c.Builder = builderFor(env, &call, c.agent, c.transcript)
	c.Who = c.who
	// A thread that is neither the root nor a child is the harness's own.
	if handle := handlers()[hook]; handle != nil && cmp.Or(p.Str("thread_id"), c.agent) == c.agent {
		handle(c)
	}
	return call, nil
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

func (c *hookCall) who(e *event.Event) {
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
}

func (c *hookCall) sessionStart() {
	if !c.child && c.payload.Str("source") != "compact" {
		c.Opens()
	}
}

// start adds the start of a turn, which several hooks can be the first to see.
func (c *hookCall) start() *event.Event {
	c.noteTurn()
	e := c.Once(meanwhile.KindStart, c.payload.Str("turn_id"))
	e.Plan = event.ReadPlan("", meanwhile.ChannelText)
	return e
}

// noteTurn lets the follower see the end of a turn that makes no request, as
// when a hook of the user's refuses its prompt.
func (c *hookCall) noteTurn() {
	if turn := c.payload.Str("turn_id"); c.ledger.round().Turn != turn {
		c.ledger.open(round{Agent: c.agent, Transcript: c.transcript, Turn: turn})
	}
}

func (c *hookCall) preCompact() {
	c.leaveRunning()
	c.noteTurn() // a compaction that fails has no other hook
	c.PreCompact(c.payload, c.child)
}

func (c *hookCall) interrupt() {
	c.leaveRunning()
	c.Ends(meanwhile.StateCancelled)
}

func (c *hookCall) subagentStart() {
	// With the older agent tools UserPromptSubmit follows at once, with the
	// prompt that may name the feature of the child's status file.
	if !c.origin.prompted {
		c.start()
	}
}

func (c *hookCall) sessionEnd() {
	// The session closes in the same way after a turn that failed.
	c.Ends(outcomeOf(c.ledger.round())).Exit = !c.child
}

func (c *hookCall) finishing(then meanwhile.Kind) {
	c.noteTurn()
	c.hear(c.recent())
	if c.child {
		// Codex wakes no child for a command, so it does not wait for one.
		c.ledger.endCommands(c.Builder, func(command) bool { return true })
	}
	c.ledger.doubt().Claim("")
	e := c.Finishing(c.ledger.round().Request, harness.Message{Text: c.payload.Str("last_assistant_message")})
	// A hook of the user's may send the agent back. Only a follower, from the transcript, can tell that none has.
	_, err := os.Stat(c.transcript)
	e.Then, e.Pending = then, c.session.PID != 0 && err == nil
}

// reply returns nil unless there is something to say. What PreModelRequest prints reaches no model.
func (c *hookCall) reply(directives *harness.Directives) []byte {
	if reason := directives.Take(meanwhile.DirectiveResume); reason != "" {
		return harness.Encode(object{"decision": "block", "reason": reason}, "")
	}
	switch hook := c.payload.Str("hook_event_name"); hook {
	case "PostToolUse", "SubagentStart", "UserPromptSubmit":
		return harness.Context(hook, directives.TakeMessages())
	}
	return nil
}
