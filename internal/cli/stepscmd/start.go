package stepscmd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/statusfile"
)

type startOptions struct {
	target
	from, mode, phase string
	steps             []string
}

func newStart(now func() time.Time) *cobra.Command {
	var o startOptions
	cmd := &cobra.Command{
		Use:   "start [--from AGENT_DEFINITION.md | --step ID:NAME ...]",
		Short: "Start a run with all its steps PENDING",
		Long: `Start a run with all its steps PENDING.

Over an unfinished file, the finished steps are kept. Over a DONE one, a new run
begins and the old one stays as history. Without --from or --step, the steps are
those already in the file, or else one step for the whole task.`,
		Example: `  meanwhile steps start --feature login --agent tester --from .claude/agents/tester.md --phase 4
  meanwhile steps start --feature login --agent tester --step plan:Plan --step run:"Run the tests"`,
		Args: cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, p project, _ []string) error { return o.run(cmd, p, now) }),
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.from, "from", "", "an agent definition with a Progress Steps table")
	cmd.Flags().StringVar(&o.mode, "mode", "", "which of a definition's alternative tables: a number, or words of its label")
	cmd.Flags().StringArrayVar(&o.steps, "step", nil, "a step, as ID:NAME; repeat for each")
	cmd.Flags().StringVar(&o.phase, "phase", "", "the pipeline's phase number")
	return cmd
}

func (o *startOptions) run(cmd *cobra.Command, p project, now func() time.Time) error {
	path, err := o.path(p)
	if err != nil {
		return err
	}
	list, err := o.stepList(cmd)
	if err != nil {
		return err
	}
	scrub := p.scrubber()
	return update(cmd, p, path, func(f *statusfile.File) error {
		plan := statusfile.Plan{
			Agent: steps.AgentName(o.agent), Feature: o.feature, Phase: scrub.Name(o.phase),
			Steps: steps.ScrubSteps(list, scrub),
		}
		if len(list) == 0 && len(f.State().Steps) == 0 {
			plan.Steps = steps.Placeholder("")
		}
		return f.Start(plan, now())
	})
}

func (o *startOptions) stepList(cmd *cobra.Command) ([]statusfile.Step, error) {
	switch {
	case o.from != "" && len(o.steps) > 0:
		return nil, errors.New("give --from or --step, not both")
	case o.from != "":
		list, err := o.fromDefinition(cmd)
		if err != nil {
			return nil, fmt.Errorf("--from %s: %w", o.from, err)
		}
		return list, nil
	case o.mode != "":
		return nil, errors.New("--mode needs --from")
	}
	var list []statusfile.Step
	for _, arg := range o.steps {
		id, name, _ := strings.Cut(arg, ":")
		if strings.TrimSpace(id) == "" {
			return nil, fmt.Errorf("--step %q has no id; write ID:NAME", arg)
		}
		list = append(list, statusfile.Step{ID: id, Name: name})
	}
	return list, nil
}

func (o *startOptions) fromDefinition(cmd *cobra.Command) ([]statusfile.Step, error) {
	def, err := steps.ReadDefinition(o.from)
	if err != nil {
		return nil, err
	}
	for _, warning := range def.Warnings {
		warn(cmd, "%s: %s", o.from, warning)
	}
	if o.mode != "" {
		mode, err := def.Mode(o.mode)
		return mode.Steps, err
	}
	if len(def.Modes) > 1 {
		warn(cmd, "%s has the modes %s; using the first, since --mode names none", o.from, def.ModeList())
	}
	return def.Modes[0].Steps, nil
}
