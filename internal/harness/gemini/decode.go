package gemini

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// pidVariable is set by the installed command, since the harness names its process nowhere.
const pidVariable = "MEANWHILE_GEMINI_PID"

// hookCall is one hook payload being decoded.
type hookCall struct {
	env     harness.Env
	payload harness.Object
	hook    string
	session harness.Session
	ledger  harness.Ledger
	// agents begins with main.
	agents []*agent
	main   *agent

	call harness.Call
	// addressee is the agent that the reply reaches, if that is certain.
	addressee *agent
}

// handlers has an entry for each hook that the extension registers. AfterModel
// would start a process for every streamed chunk, and PreCompress fires before
// every request, whether or not anything is compacted.
func handlers() map[string]func(*hookCall) {
	return map[string]func(*hookCall){
		"SessionStart": func(c *hookCall) { c.of(c.main).Opens() },
		"BeforeAgent":  (*hookCall).beforeAgent,
		"BeforeModel":  (*hookCall).beforeModel,
		"BeforeTool":   (*hookCall).beforeTool,
		"AfterTool":    (*hookCall).afterTool,
		"Notification": (*hookCall).notification,
		"AfterAgent":   (*hookCall).afterAgent,
		"SessionEnd":   (*hookCall).sessionEnd,
	}
}

func decode(env harness.Env, payload []byte) (harness.Call, error) {
	p, err := harness.ParseObject(payload)
	if err != nil {
		return harness.Call{}, err
	}
	session := harness.Session{Root: p.Str("session_id"), Project: cmp.Or(p.Str("cwd"), env.Dir), Transcript: p.Str("transcript_path")}
	if session.Root == "" {
		return harness.Call{}, errors.New("the payload has no session_id")
	}
	if pid, err := strconv.Atoi(env.Getenv(pidVariable)); err == nil && pid > 1 {
		session.PID = pid
	}
	c := &hookCall{env: env, payload: p, hook: p.Str("hook_event_name"), session: session, ledger: ledgerOf(env, session)}
	c.call = harness.Call{Session: session, Closing: c.hook == "SessionEnd", Reply: c.reply}
	if handle := handlers()[c.hook]; handle != nil {
		c.agents = readAgents(session)
		c.main = c.agents[0]
		handle(c)
	}
	if c.hook == "SessionStart" {
		c.call.Session.Transcript = "" // a resumed session has yet to change to its own, so it is too soon to follow
	}
	return c.call, nil
}

// of returns the builder of an agent's events.
func (c *hookCall) of(a *agent) harness.Builder {
	b := harness.NewBuilder(c.env, &c.call, a.id, func() string { return a.task })
	b.Who = func(e *event.Event) { c.who(a, e) }
	return b
}

func (c *hookCall) who(a *agent, e *event.Event) {
	e.Harness, e.Project, e.PID = name, c.session.Project, c.session.PID
	e.Interrupt = "press Esc in Gemini CLI, which ends the whole turn"
	if a.child {
		// A child that answers without a call gets one last turn, and no more.
		e.Parent, e.Name, e.CanResume = c.session.Root, a.name, new(bool)
	}
	if a.twin {
		e.Cannot = map[meanwhile.CommandKind]string{
			meanwhile.CommandStop: "another subagent has the same task, and Gemini CLI does not say which of them makes a request; press Esc there",
		}
	}
}

func (c *hookCall) beforeAgent() {
	prompt := c.payload.Str("prompt")
	resumed := harness.IsResume(prompt)
	if !resumed {
		c.ledger.Clear()
	}
	if c.main.ending.Exists() {
		c.ledger.At(markSpent, c.main.ending.id()).Claim("")
	}
	if resumed {
		return
	}
	e := c.of(c.main).Add(meanwhile.KindStart)
	e.Plan, e.Dispatch = event.ReadPlan("", meanwhile.ChannelText), event.ReadDispatch(prompt)
	c.addressee = c.main
}

// cutShort returns how the current turn was ended from outside, or "". Idle is no ending of the agent.
func cutShort(main *agent, l harness.Ledger) meanwhile.State {
	if !main.ending.Exists() || l.At(markSpent, main.ending.id()).Exists() {
		return ""
	}
	return main.ending.ending()
}

// afterAgent takes the answer from the transcript, because the payload's
// prompt_response runs together everything said in the turn.
func (c *hookCall) afterAgent() {
	if c.ledger.At(markStopped, c.main.id).Exists() {
		c.of(c.main).Ends(meanwhile.StateCancelled)
		return
	}
	if outcome := cutShort(c.main, c.ledger); outcome.Ended() {
		c.of(c.main).Ends(outcome)
		return
	}
	var text string
	if !c.main.request.Exists() && len(c.main.calls) == 0 {
		text = c.main.reply.text()
		c.usage(c.main)
	}
	c.of(c.main).Finishing("", harness.Message{Text: text}).Then = meanwhile.KindIdle
	c.addressee = c.main
}

func (c *hookCall) sessionEnd() {
	outcome := cutShort(c.main, c.ledger)
	if outcome == meanwhile.StateIdle {
		outcome = meanwhile.StateDone
	}
	c.of(c.main).Ends(outcome).Exit = true
}
