package stepscmd

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/statusfile"
)

// update edits a file, and passes on what in it could not be read. A failed
// write is only a warning.
func update(cmd *cobra.Command, p project, path string, edit func(*statusfile.File) error) error {
	var edited *statusfile.File
	err := steps.Update(path, func(f *statusfile.File) error {
		edited = f
		return edit(f)
	})
	switch {
	case errors.Is(err, statusfile.ErrWrite):
		warn(cmd, "%s; carry on with the work", p.message(err))
		return nil
	case errors.Is(err, statusfile.ErrNotStarted):
		return fmt.Errorf("%s: %w; run steps start first", path, err)
	case err != nil:
		return err
	}
	warnOf(cmd, p.relative(path), edited.Warnings())
	if state := edited.State(); cmd.Name() == "done" {
		for _, out := range state.Outputs {
			if out.Status != statusfile.Complete {
				warn(cmd, "%s is %s: %s", out.File, out.Status, out.Detail)
			}
		}
	}
	return nil
}

func newVerbs(now func() time.Time) []*cobra.Command {
	var a steps.Action // only one of the commands runs
	var verbs []*cobra.Command
	verb := func(use string, arg *string, short, example string) *cobra.Command {
		var t target
		cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
		cmd.Example = "  meanwhile steps " + cmd.Name() + " " + example + " --feature login --agent tester"
		if arg != nil {
			cmd.Args = oneArg
		}
		cmd.RunE = inProject(func(cmd *cobra.Command, p project, args []string) error {
			path, err := t.path(p)
			if err != nil {
				return err
			}
			a.Verb = cmd.Name()
			if arg != nil {
				*arg = args[0]
			}
			action := a.Scrub(p.scrubber())
			return update(cmd, p, path, func(f *statusfile.File) error { return steps.Apply(f, action, now()) })
		})
		t.addFlags(cmd)
		verbs = append(verbs, cmd)
		return cmd
	}

	cmd := verb("begin STEP", &a.Step, "Complete the open step and open, or reopen, another", `run --previous-note "Found 12 cases"`)
	cmd.Flags().StringVar(&a.Note, "previous-note", "", "what the step being completed found")

	cmd = verb("sub NAME --status S", &a.Name, "Record a sub-step of the open step", `"Expired token" --status COMPLETE --detail "401 as expected"`)
	cmd.Flags().StringVar(&a.Status, "status", "", "PENDING, IN_PROGRESS, COMPLETE, SKIPPED, FAILED, BLOCKED or RETRYING")
	cmd.Flags().StringVar(&a.Detail, "detail", "", "one line about it")

	cmd = verb("skip STEP --reason R", &a.Step, "Skip a step", `3 --reason "No UI in this change"`)
	cmd.Flags().StringVar(&a.Reason, "reason", "", "why it is skipped")

	cmd = verb("fail --error E", nil, "Fail the open step and the run, or retry the step", `--error "Database not up" --recovery "Start it" --retry`)
	cmd.Flags().StringVar(&a.Error, "error", "", "what went wrong")
	cmd.Flags().StringVar(&a.Recovery, "recovery", "", "what is being, or should be, done about it")
	cmd.Flags().BoolVar(&a.Retry, "retry", false, "the step is RETRYING and the run stays IN_PROGRESS")

	cmd = verb("block --reason R", nil, "Mark the open step and the run as blocked", `--reason "Waiting for the schema"`)
	cmd.Flags().StringVar(&a.Reason, "reason", "", "what it is waiting for")

	cmd = verb("output FILE --status S", &a.File, "Record the state of an output file", `report.md --status PARTIAL --detail "Sections 1-2 of 5"`)
	cmd.Flags().StringVar(&a.Status, "status", "", "NOT_STARTED, PARTIAL or COMPLETE")
	cmd.Flags().StringVar(&a.Detail, "detail", "", "which parts are done, or why it is not")

	cmd = verb("decide DECISION --why W", &a.Decision, "Log a decision", `"Use a real database" --why "Mocks hid the bug"`)
	cmd.Flags().StringVar(&a.Why, "why", "", "the reasoning")

	cmd = verb("done", nil, "Complete the open step and finish the run", `--note "All 12 pass"`)
	cmd.Flags().StringVar(&a.Note, "note", "", "what the last step found")
	return verbs
}
