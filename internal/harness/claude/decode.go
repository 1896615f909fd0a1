package claude

import (
	"cmp"
	"strings"
	"sync"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// hookCall is one hook payload being decoded.
type hookCall struct {
	harness.Builder
	env     harness.Env
	payload harness.Object
	session harness.Session
	agent   string
	child   bool

	// allow is set for a call to one of meanwhile's own tools.
	allow bool
	brief func() brief
}

// handlers has an entry for each hook that the plugin registers.
func handlers() map[string]func(*hookCall) {
	return map[string]func(*hookCall){
		"SessionStart":       func(c *hookCall) { c.SessionStart(c.payload, c.child) },
		"UserPromptSubmit":   (*hookCall).promptSubmit,
		"SubagentStart":      (*hookCall).subagentStart,
		"PreToolUse":         (*hookCall).preToolUse,
		"PostToolUse":        (*hookCall).postToolUse,
		"PostToolUseFailure": (*hookCall).postToolUse,
		"PostToolBatch":      (*hookCall).postToolBatch,
		"PermissionRequest":  (*hookCall).permissionRequest,
		"Elicitation":        func(c *hookCall) { c.Add(meanwhile.KindInputNeeded).Reason = "question" },
		"ElicitationResult":  func(c *hookCall) { c.Add(meanwhile.KindInputGiven) },
		"PreCompact":         func(c *hookCall) { c.PreCompact(c.payload, c.child) },
		"PostCompact":        func(c *hookCall) { c.Add(meanwhile.KindCompactEnd).RequestFollows = true },
		"SubagentStop":       (*hookCall).subagentStop,
		"Stop":               (*hookCall).stop,
		"StopFailure":        func(c *hookCall) { c.Ends(meanwhile.StateFailed) },
		"Interrupt":          func(c *hookCall) { c.Ends(meanwhile.StateCancelled) },
		"SessionEnd":         func(c *hookCall) { c.Add(meanwhile.KindEnd).Exit = true },
	}
}

func decode(env harness.Env, payload []byte) (harness.Call, error) {
	p, err := harness.ParseObject(payload)
	if err != nil {
		return harness.Call{}, err
	}
	session, err := sessionOf(env, p)
	if err != nil {
		return harness.Call{}, err
	}
	c := &hookCall{env: env, payload: p, session: session, agent: cmp.Or(p.Str("agent_id"), session.Root)}
	c.child = c.agent != session.Root
	hook := p.Str("hook_event_name")
	call := harness.Call{Session: session, Closing: hook == "SessionEnd", Reply: c.reply}
	c.brief = sync.OnceValue(func() (b brief) {
		if c.child {
			b = readBrief(c.transcript())
		}
		return b
	})
	c.Builder = harness.NewBuilder(env, &call, c.agent, func() string { return c.brief().task })
	c.Who = c.who
	// An agent without a type is the harness's own, such as compaction's summariser.
	if handle := handlers()[hook]; handle != nil && (!c.child || p.Str("agent_type") != "") {
		handle(c)
	}
	return call, nil
}

func (c *hookCall) who(e *event.Event) {
	e.Harness, e.Project, e.PID = name, c.session.Project, c.session.PID
	e.Name, e.Model, e.Mode = c.payload.Str("agent_type"), c.payload.Str("model"), c.payload.Str("permission_mode")
	e.ChildrenUnguarded = c.autoMode()
	if c.child {
		e.Parent, e.Guess = c.session.Root, true
	}
}

func (c *hookCall) transcript() string { return transcriptOf(c.session, c.agent) }

func (c *hookCall) autoMode() bool { return c.payload.Str("permission_mode") == "auto" }

// start adds the start of a run, with what the agent's definition says of it.
func (c *hookCall) start() *event.Event {
	var def definition
	if agentType := c.payload.Str("agent_type"); agentType != "" {
		def = findDefinition(c.env, c.session, agentType)
	}
	channel := meanwhile.ChannelText
	if c.offered(harness.StepTool) && def.Limits.allows(toolPrefix+harness.StepTool) {
		channel = meanwhile.ChannelTool
	}
	e := c.Add(meanwhile.KindStart)
	e.Plan, e.RequestFollows = event.ReadPlan(def.Prompt, channel), true
	if c.child {
		e.TurnLimit, e.Interrupt = def.MaxTurns, "press Esc in Claude Code, or use /tasks for a background agent"
	} else {
		// No hook would follow the stop, so the turn's end could not be seen.
		e.Cannot = map[meanwhile.CommandKind]string{meanwhile.CommandStop: "Claude Code lets only its subagents be stopped from outside; press Esc there"}
	}
	return e
}

func (c *hookCall) promptSubmit() {
	start := c.start()
	// This is the only word of a background child that the user has killed.
	rest, isNotice := strings.CutPrefix(c.payload.Str("prompt"), "<task-notification>")
	if !isNotice {
		start.Dispatch = event.ReadDispatch(rest)
		return
	}
	rest, _, _ = strings.Cut(rest, "<summary>") // from here on the text is the child's
	outcome := map[string]meanwhile.State{
		"completed": meanwhile.StateDone, "failed": meanwhile.StateFailed, "killed": meanwhile.StateCancelled,
	}[element(rest, "status")]
	if id := element(rest, "task-id"); id != "" && outcome != "" {
		c.Other(id).Ends(outcome)
	}
}

func element(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	if text, _, closed := strings.Cut(text, "</"+tag+">"); closed {
		return text
	}
	return ""
}

func (c *hookCall) subagentStart() {
	c.start()
	c.describeFromMeta() // there only if the child has run before
}

func (c *hookCall) describeFromMeta() {
	if m, ok := readMeta(c.transcript()); ok && c.child {
		m.describe(c.Builder, c.session, c.brief())
	}
}

func (c *hookCall) stop() {
	for _, task := range c.payload["background_tasks"].Array() {
		if task.Get("type").Str == "subagent" && task.Get("status").Str == "running" {
			e := c.Other(task.Get("id").Str).Add(event.KindDescribe)
			e.Background, e.Label = true, task.Get("description").Str
		}
	}
	c.finishing(c.payload.Str("last_assistant_message")).Then = meanwhile.KindIdle
}

func (c *hookCall) subagentStop() {
	if !c.child {
		return
	}
	c.describeFromMeta()
	c.hear(c.recent())
	e := c.finishing(c.payload.Str("last_assistant_message"))
	// In auto mode a child ends by calling SubagentHandback, and the harness
	// sends it back to do so the first time that it stops without.
	b := c.brief()
	if sentBack := c.autoMode() && !c.payload["stop_hook_active"].Bool() && (b.handsBack || !b.found); !sentBack {
		e.Then = meanwhile.KindEnd
	}
}

func (c *hookCall) finishing(text string) *event.Event {
	e := c.Finishing("", harness.Message{Text: text})
	e.RequestFollows = true
	return e
}
