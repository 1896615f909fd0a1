package claude

import (
	"cmp"
	"strings"
	"sync"
	"time"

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
	allow      bool
	transcript func() string
	brief      func() brief
	mod        mod
	// teammate is empty unless the session is one.
	teammate teammate
}

// handlers has an entry for each hook that the plugin registers.
func handlers() map[string]func(*hookCall) {
	return map[string]func(*hookCall){
		"SessionStart":       (*hookCall).sessionStart,
		"UserPromptSubmit":   (*hookCall).promptSubmit,
		"SubagentStart":      (*hookCall).subagentStart,
		"PreToolUse":         (*hookCall).preToolUse,
		"PostToolUse":        (*hookCall).postToolUse,
		"PostToolUseFailure": (*hookCall).postToolUse,
		"PostToolBatch":      (*hookCall).postToolBatch,
		"PermissionRequest":  (*hookCall).permissionRequest,
		"Notification":       (*hookCall).notification,
		"Elicitation":        (*hookCall).elicitation,
		"ElicitationResult":  func(c *hookCall) { c.Add(meanwhile.KindInputGiven) },
		"PreCompact":         func(c *hookCall) { c.PreCompact(c.payload, c.child) },
		"PostCompact":        func(c *hookCall) { c.Add(meanwhile.KindCompactEnd).RequestFollows = true },
		"SubagentStop":       (*hookCall).subagentStop,
		"Stop":               (*hookCall).stop,
		"StopFailure":        (*hookCall).stopFailure,
		"Interrupt":          func(c *hookCall) { c.Ends(meanwhile.StateCancelled) },
		"SessionEnd":         func(c *hookCall) { c.Add(meanwhile.KindEnd).Exit = !changesID(c.payload.Str("reason")) },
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
	c.transcript = sync.OnceValue(func() string { return transcriptOf(session, c.agent) })
	if !c.child {
		c.teammate = teammateOf(session)
	}
	c.mod = modOf(env, session)
	c.noteMod(hook)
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
	e.Asides, e.StopsAtOnce = &c.mod.runs, c.mod.runs && c.child && e.Name != workflowAgent
	switch {
	case c.child:
		e.Parent, e.Guess, e.Background = c.session.Root, true, e.Name == workflowAgent
	case c.teammate.lead != "":
		// A guess, since the lead's id changes at /clear.
		e.Parent, e.Guess, e.Background, e.Label = c.teammate.lead, true, true, c.teammate.name
	}
}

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
		e.TextOnly = e.Name != workflowAgent && !c.hasReportTool(def.Limits)
	} else {
		// No hook would follow the stop, so the turn's end could not be seen.
		e.Cannot = map[meanwhile.CommandKind]string{meanwhile.CommandStop: "Claude Code lets only its subagents be stopped from outside; press Esc there"}
	}
	return e
}

func (c *hookCall) promptSubmit() {
	prompt := c.payload.Str("prompt")
	start := c.start()
	if !strings.HasPrefix(prompt, noticeTag) {
		start.Dispatch = event.ReadDispatch(prompt)
	}
	// A notice may have waited in a queue while its child was started again. The follower has it with its date.
	if readStatus(c.env, c.session).since.IsZero() {
		readNotice(prompt).add(c.Builder, time.Time{}, c.agent)
	}
}

// sessionStart also comes after /clear and /resume, which give the session
// another id and leave its background work running.
func (c *hookCall) sessionStart() {
	if source := c.payload.Str("source"); !c.child && source != "compact" {
		c.Opens().Adopts = changesID(source)
	}
}

func changesID(cause string) bool { return cause == "clear" || cause == "resume" }

func (c *hookCall) subagentStart() {
	c.start()
	c.describeFromMeta() // there only if the child has run before
}

func (c *hookCall) describeFromMeta() {
	if m, ok := readMeta(c.transcript()); ok && c.child {
		m.describe(c.Builder, c.session, c.brief())
	}
}
