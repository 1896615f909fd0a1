package event

import (
	"strings"
	"unicode"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/steps"
)

const (
	maxSteps     = 200
	maxModes     = 16
	maxStepLines = 16
	specsFolder  = ".claude/specs/"
)

// Plan is what an agent's definition says about its status file.
type Plan struct {
	// Modes holds its step table, or one for each way in which it can run.
	Modes [][]meanwhile.Step `json:"modes,omitempty"`
	// ByHand says that the agent writes the file itself.
	ByHand bool `json:"byHand,omitempty"`
	// Channel is how it can report a step; empty means by text.
	Channel meanwhile.Channel `json:"channel,omitempty"`
}

// ReadPlan returns the Plan of the agent with this definition, which may be empty.
func ReadPlan(definition string, channel meanwhile.Channel) *Plan {
	p := &Plan{ByHand: strings.Contains(definition, "agent-status"), Channel: channel}
	if definition == "" {
		return p
	}
	def, err := steps.ParseDefinition([]byte(definition))
	if err != nil {
		return p
	}
	for _, mode := range def.Modes {
		var table []meanwhile.Step
		for _, s := range mode.Steps {
			table = append(table, meanwhile.Step{Number: s.Number, ID: s.ID, Name: s.Name})
		}
		p.Modes = append(p.Modes, table)
	}
	return p
}

// Dispatch is all that is kept of the prompt that an agent was started with.
type Dispatch struct {
	// Feature is the NAME of the first .claude/specs/NAME in it.
	Feature string `json:"feature,omitempty"`
}

// ReadDispatch looks through a dispatch prompt.
func ReadDispatch(prompt string) *Dispatch {
	for {
		_, rest, found := strings.Cut(prompt, specsFolder)
		if !found {
			return &Dispatch{}
		}
		end := len(rest) - len(strings.TrimLeftFunc(rest, nameRune))
		// Not a pattern such as "*" or "[feature]", nor a file in specs itself.
		if name := strings.TrimRight(rest[:end], "."); name != "" && name[0] != '.' && !strings.HasSuffix(name, ".md") {
			return &Dispatch{Feature: name}
		}
		prompt = rest
	}
}

// ReadStepLines returns a begin for each "Step: ID" line in text. What
// follows the id is a note on the step before. only says that there is
// nothing else in the text.
func ReadStepLines(text string) (actions []meanwhile.StepAction, only bool) {
	const decoration = " \t\r\n*_`>#-"
	only = true
	for line := range strings.Lines(text) {
		label, value, _ := strings.Cut(strings.Replace(line, "：", ":", 1), ":")
		id, note, _ := strings.Cut(strings.Trim(value, decoration), " ")
		id = strings.Trim(id, decoration+".,;:")
		note = strings.TrimSpace(note)
		// A note is set off from the id; otherwise the line is a sentence.
		setOff := note == "" || strings.ContainsRune("-–—(:|", []rune(note)[0])
		if strings.EqualFold(strings.Trim(label, decoration), "step") && id != "" && setOff && len(actions) < maxStepLines {
			actions = append(actions, meanwhile.StepAction{Verb: "begin", Step: id, Note: strings.Trim(note, " -–—():|")})
		} else if strings.TrimSpace(line) != "" {
			only = false
		}
	}
	return actions, only && len(actions) > 0
}

// prepareSteps must come before the text is dropped.
func (e *Event) prepareSteps(r checkin.Reader) {
	s := r.Scrubber
	if e.Text != "" {
		e.StepLines, e.OnlyStepLines = ReadStepLines(e.Text)
	}
	if e.Kind == meanwhile.KindStart && len(e.Steps) > 0 {
		e.Plan, e.Steps = &Plan{Modes: [][]meanwhile.Step{e.Steps}, Channel: e.Channel}, nil
	}
	// A todo list comes from a tool's arguments: it travels only to where it is written.
	if p := e.Policy; p != nil && p.Steps != meanwhile.StepsOn && (p.Steps == meanwhile.StepsOff || p.Feature == "") {
		e.Steps = nil
	}
	e.Steps = scrubSteps(e.Steps, s)
	if e.Plan != nil {
		plan := Plan{ByHand: e.Plan.ByHand, Channel: oneOf(e.Plan.Channel, meanwhile.ChannelTool, meanwhile.ChannelText)}
		for _, mode := range e.Plan.Modes[:min(len(e.Plan.Modes), maxModes)] {
			plan.Modes = append(plan.Modes, scrubSteps(mode, s))
		}
		e.Plan = &plan
	}
	e.Dispatch = e.Dispatch.scrub(s)

	e.Noted = false
	scrub := func(a meanwhile.StepAction) meanwhile.StepAction {
		a = meanwhile.StepAction(steps.Action(a).Scrub(s))
		e.Noted = e.Noted || says(r, a.Note, a.Detail, a.Reason, a.Error, a.Decision)
		return a
	}
	if e.Action != nil {
		action := scrub(*e.Action)
		e.Action = &action
	}
	lines := e.StepLines[:min(len(e.StepLines), maxStepLines)]
	e.StepLines = nil
	for _, line := range lines {
		e.StepLines = append(e.StepLines, scrub(line))
	}
}

// says reports whether any note would pass as the Current of a check-in.
func says(r checkin.Reader, notes ...string) bool {
	for _, note := range notes {
		if r.Specific(note) {
			return true
		}
	}
	return false
}

func (d *Dispatch) scrub(s *redact.Scrubber) *Dispatch {
	if d != nil && s.Name(d.Feature) != d.Feature {
		return &Dispatch{}
	}
	return d
}

func scrubSteps(list []meanwhile.Step, s *redact.Scrubber) (scrubbed []meanwhile.Step) {
	for _, step := range list[:min(len(list), maxSteps)] {
		step.ID, step.Name, step.Status = s.Name(step.ID), s.Line(step.Name, redact.FieldLimit), s.Name(step.Status)
		scrubbed = append(scrubbed, step)
	}
	return scrubbed
}

func nameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' || r == '.'
}
