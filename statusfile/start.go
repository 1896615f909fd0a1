package statusfile

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// A Plan describes a run that is about to start. Over an existing file, what
// it leaves empty stays as it was.
type Plan struct {
	Agent   string
	Feature string
	Phase   string
	// Steps need an ID or a Name. They are numbered in order from 1, or from 0
	// if the first two have the Numbers 0 and 1.
	Steps []Step
}

// Start makes the run IN_PROGRESS with all its steps PENDING. Over an
// unfinished run it keeps the steps that are COMPLETE or SKIPPED, and the logs.
// Over a DONE one it is [File.Restart].
func (f *File) Start(plan Plan, now time.Time) error {
	if !f.started() || f.status == Done {
		return f.Restart(plan, now)
	}
	steps, err := f.planned(plan)
	if err != nil {
		return err
	}
	f.adoptChecklist()
	for i := range f.steps {
		if !f.steps[i].status.finished() {
			f.move(i, Pending, now)
			f.steps[i].set(colStarted, dash)
		}
	}
	f.arrange(steps, now)
	if phase := cleanName(plan.Phase); phase != "" {
		f.setField(fieldPhase, phase)
	}
	if f.fields[fieldStarted].value == "" {
		f.setField(fieldStarted, now.Format(time.RFC3339))
	}
	f.commit(InProgress, now)
	return nil
}

// Restart begins a new run, however the last one ended. The old run is quoted
// under the heading Earlier Runs, with its statuses in lower case.
func (f *File) Restart(plan Plan, now time.Time) error {
	steps, err := f.planned(plan)
	if err != nil {
		return err
	}
	plan.Agent = cmp.Or(cleanName(plan.Agent), f.agent)
	plan.Feature = cmp.Or(cleanName(plan.Feature), f.fields[fieldFeature].value)
	plan.Phase = cmp.Or(cleanName(plan.Phase), f.fields[fieldPhase].value)
	plan.Steps = steps
	lines := template(plan, now)
	if !f.started() {
		f.splice(0, f.doc.Len(), lines...)
		return nil
	}
	// Whatever stands above the title is not the run's, and stays on top.
	top := f.title.line
	if f.fields[fieldStatus].line < top || f.tables[partSteps] != nil && f.tables[partSteps].Line < top {
		top = 0
	}
	history := f.sections[partHistory]
	if history.found && history.start < top {
		top = 0
	}
	old := f.quote(top, history)
	if history.found {
		f.doc.Splice(history.end, f.doc.Len()-history.end)
		f.splice(top, history.start-top, append(lines, "")...)
	} else {
		f.splice(top, f.doc.Len()-top, lines...)
	}
	f.appendTo(partHistory, old...)
	return nil
}

// quote returns the current run as a block quote, which no reader takes for
// the live tables.
func (f *File) quote(from int, history span) []string {
	heading := "### Earlier run"
	if !f.startedAt.IsZero() {
		heading = "### Run started " + f.startedAt.Format(time.RFC3339)
	}
	lines := []string{heading}
	lower := strings.NewReplacer(string(InProgress), InProgress.prose(), string(Failed), Failed.prose())
	for i := from; i < f.doc.Len(); i++ {
		if i < history.start || i >= history.end {
			lines = append(lines, strings.TrimRight("> "+lower.Replace(f.doc.Line(i)), " "))
		}
	}
	for lines[len(lines)-1] == ">" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// planned returns the steps of a plan, or else those of the file.
func (f *File) planned(plan Plan) ([]Step, error) {
	if len(plan.Steps) == 0 {
		plan.Steps = f.State().Steps
	}
	if len(plan.Steps) == 0 {
		return nil, errors.New("a run needs at least one step")
	}
	return cleanSteps(plan.Steps)
}

func template(plan Plan, now time.Time) []string {
	lines := []string{"# Agent Status — " + mask(plan.Agent), "", "## " + partSummary.title()}
	at := now.Format(time.RFC3339)
	for which, value := range []string{plan.Agent, plan.Phase, plan.Feature, string(InProgress), at, at, ""} {
		lines = append(lines, "- "+formatField(field(which), value))
	}
	section := func(p part, body ...string) {
		lines = append(append(lines, "", "## "+p.title()), body...)
	}
	section(partSteps, partSteps.header()...)
	for _, s := range plan.Steps {
		lines = append(lines, markdown.FormatRow(strconv.Itoa(s.Number), mask(s.ID), mask(s.Name), string(Pending), dash, dash, ""))
	}
	section(partSubs)
	section(partOutputs, partOutputs.header()...)
	section(partErrors, append(partErrors.header(), markdown.FormatRow(dash, dash, dash, dash))...)
	section(partDecisions, partDecisions.header()...)
	return lines
}
