package gemini

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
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
	ledger  ledger
	// agents begins with main.
	agents []*agent
	main   *agent

	events harness.Events
	// addressee is the agent that the reply reaches, if that is certain.
	addressee *agent
}

// handlers has an entry for each hook that the extension registers. AfterModel
// would start a process for every streamed chunk, and PreCompress fires before
// every request, whether or not anything is compacted.
func handlers() map[string]func(*hookCall) {
	return map[string]func(*hookCall){
		"SessionStart": func(c *hookCall) { c.add(c.main, meanwhile.KindStart).Then = meanwhile.KindIdle },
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
	if handle := handlers()[c.hook]; handle != nil {
		c.agents = readAgents(session)
		c.main = c.agents[0]
		handle(c)
	}
	if c.hook == "SessionStart" {
		session.Transcript = "" // a resumed session has yet to change to its own, so it is too soon to follow
	}
	return harness.Call{Session: session, Events: c.events, Closing: c.hook == "SessionEnd", Reply: c.reply}, nil
}

// add appends an event that says who its agent is, since meanwhile may have
// missed the start. The pointer is good until the next add.
func (c *hookCall) add(a *agent, kind meanwhile.Kind) *event.Event {
	e := event.New(a.id, kind)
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
	return c.events.Add(e)
}

// addOnce is add for something that more than one hook may see.
func (c *hookCall) addOnce(a *agent, kind meanwhile.Kind, id string) *event.Event {
	e := c.add(a, kind)
	e.EventID = harness.EventID(kind, id)
	return e
}

func (c *hookCall) reader(a *agent) checkin.Reader {
	return checkin.Reader{Scrubber: c.env.Scrubber(c.session.Project), Task: harness.Clip(a.task)}
}

func (c *hookCall) beforeAgent() {
	prompt := c.payload.Str("prompt")
	if prompt == checkin.ResumeText || prompt == checkin.StepResumeText {
		return // the harness passes a resume off as a new prompt
	}
	c.ledger.clear()
	if c.main.ending.Exists() {
		c.ledger.claim(markSpent, c.main.ending.id())
	}
	e := c.add(c.main, meanwhile.KindStart)
	e.Plan, e.Dispatch = event.ReadPlan("", meanwhile.ChannelText), event.ReadDispatch(prompt)
	c.addressee = c.main
}

// cutShort returns how the current turn was ended from outside, or "".
func cutShort(main *agent, l ledger) meanwhile.State {
	if !main.ending.Exists() || l.has(markSpent, main.ending.id()) {
		return ""
	}
	return main.ending.ending()
}

// afterAgent takes the answer from the transcript, because the payload's
// prompt_response runs together everything said in the turn.
func (c *hookCall) afterAgent() {
	if c.ledger.has(markStopped, c.main.id) {
		c.add(c.main, meanwhile.KindEnd).Outcome = meanwhile.StateCancelled
		return
	}
	if outcome := cutShort(c.main, c.ledger); outcome != "" {
		c.add(c.main, meanwhile.KindEnd).Outcome = outcome
		return
	}
	var text string
	if !c.main.request.Exists() && len(c.main.calls) == 0 {
		text = c.main.reply.text()
		c.usage(c.main)
	}
	e := c.add(c.main, meanwhile.KindFinishing)
	harness.ReadAnswer(e, c.reader(c.main), text)
	e.Then = meanwhile.KindIdle
	c.addressee = c.main
}

func (c *hookCall) sessionEnd() {
	e := c.add(c.main, meanwhile.KindEnd)
	e.Exit, e.Outcome = true, cutShort(c.main, c.ledger)
}
