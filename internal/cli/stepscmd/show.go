package stepscmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/statusfile"
)

// unreadable returns an error if part of what a file says was not understood.
// A time that cannot be read is only a warning.
func unreadable(e steps.Entry) error {
	for _, w := range e.Warnings {
		if w.Code == "unreadable" {
			return fmt.Errorf("%s: line %d could not be read, so this may be incomplete", e.Path, w.Line)
		}
	}
	return nil
}

func newShow() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "show FILE",
		Short:   "Show one status file",
		Example: "  meanwhile steps show .claude/specs/login/agent-status/tester.md --json",
		Args:    oneArg,
		RunE: inProject(func(cmd *cobra.Command, _ project, args []string) error {
			e, err := steps.Load(args[0])
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), e.State)
			} else {
				err = printState(cmd.OutOrStdout(), e.State)
			}
			warnOf(cmd, e.Path, e.Warnings)
			return errors.Join(err, unreadable(e))
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printState(w io.Writer, s statusfile.State) error {
	var g grid
	phase := ""
	if s.Phase != "" {
		phase = "phase " + s.Phase
	}
	g.add(joined(" · ", s.Agent, s.Feature, phase, string(s.Status)))
	g.add("Started " + formatTime(s.Started, time.RFC3339) + ", last updated " + formatTime(s.LastUpdated, time.RFC3339))
	g.add()
	for _, step := range s.Steps {
		g.add(strconv.Itoa(step.Number), step.ID, string(step.Status),
			formatTime(step.Started, time.TimeOnly), formatTime(step.Completed, time.TimeOnly), joined(": ", step.Name, step.Notes))
		for _, sub := range step.SubSteps {
			g.add("", "", "  "+string(sub.Status), "", "", "  "+joined(": ", sub.Name, sub.Detail))
		}
	}
	section := func(title string, rows int) {
		if rows > 0 {
			g.add()
			g.add(title)
		}
	}
	section("Output files", len(s.Outputs))
	for _, o := range s.Outputs {
		g.add("", o.File, string(o.Status), o.Detail)
	}
	section("Errors", len(s.Errors))
	for _, e := range s.Errors {
		g.add("", formatTime(e.Timestamp, time.TimeOnly), e.Step, joined(" → ", e.Error, e.Recovery))
	}
	section("Decisions", len(s.Decisions))
	for _, d := range s.Decisions {
		g.add("", formatTime(d.Timestamp, time.TimeOnly), joined(": ", d.Decision, d.Reasoning))
	}
	return g.print(w)
}

func newResume() *cobra.Command {
	var t target
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "resume",
		Short:   "Say at which step an agent should resume",
		Example: "  meanwhile steps resume --feature login --agent tester --json",
		Args:    cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, p project, _ []string) error {
			path, err := t.path(p)
			if err != nil {
				return err
			}
			e, err := steps.Load(path)
			if errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s: no run has been started, so there is nothing to resume", path)
			}
			if err != nil {
				return err
			}
			e.Path = p.relative(path)
			err = printResume(cmd.OutOrStdout(), e, asJSON)
			warnOf(cmd, e.Path, e.Warnings)
			return errors.Join(err, unreadable(e))
		}),
	}
	t.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printResume(w io.Writer, e steps.Entry, asJSON bool) error {
	step, ok := steps.Next(e.State)
	if asJSON {
		out := struct {
			Next *string `json:"next"`
			steps.Entry
		}{Entry: e}
		if ok {
			out.Next = &step.ID
		}
		return printJSON(w, out)
	}
	var g grid
	if !ok {
		g.add(fmt.Sprintf("Nothing to resume: %s is %s.", e.Agent, e.Status))
		return g.print(w)
	}
	g.add(fmt.Sprintf("Resume at step %d of %d, %s: %s", step.Number, len(e.Steps), step.ID, step.Name))
	g.add(joined(": ", "It is "+string(step.Status), step.Notes))
	if n := len(e.Errors); n > 0 && e.Failing {
		g.add("Last error: " + joined(" → ", e.Errors[n-1].Error, e.Errors[n-1].Recovery))
	}
	return g.print(w)
}
