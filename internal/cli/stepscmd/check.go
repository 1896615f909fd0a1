package stepscmd

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/steps"
	"github.com/meanwhile/meanwhile/statusfile"
)

func newCheck(now func() time.Time) *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Report stale, incomplete and unreadable status files",
		Long: `Report stale, incomplete and unreadable status files as FILE:LINE: CODE: MESSAGE,
and exit 1 if there are any. Without FILE, check the whole project.`,
		Example: `  meanwhile steps check
  meanwhile steps check --fix .claude/specs/login/agent-status/tester.md`,
		RunE: inProject(func(cmd *cobra.Command, p project, paths []string) error {
			return check(cmd, p, paths, fix, now())
		}),
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "close stalled runs as FAILED, and what finished runs left open")
	return cmd
}

func check(cmd *cobra.Command, p project, paths []string, fix bool, now time.Time) error {
	var report grid
	if len(paths) == 0 {
		var skipped []error
		paths, skipped = steps.Files(p.root, "")
		for i := range paths {
			paths[i] = p.relative(paths[i])
		}
		for _, err := range skipped {
			report.add(p.message(err))
		}
		for _, dir := range steps.Unwritten(p.root) {
			report.add(p.relative(dir) + ": no-updates: no agent has written a status file here")
		}
	}
	for _, path := range paths {
		if fix {
			// Any other error comes up again in the check.
			if fixed, err := steps.Fix(path, now); fixed {
				fmt.Fprintln(cmd.OutOrStdout(), plain(path)+": closed")
			} else if errors.Is(err, statusfile.ErrWrite) {
				warn(cmd, "%s", p.message(err))
			}
		}
		problems, err := steps.Check(path, now)
		if err != nil {
			report.add(p.message(err))
		}
		for _, problem := range problems {
			report.add(fmt.Sprintf("%s:%d: %s: %s", path, problem.Line, problem.Code, problem.Message))
		}
	}
	if err := report.print(cmd.OutOrStdout()); err != nil {
		return err
	}
	switch len(report) {
	case 0:
		return nil
	case 1:
		return errors.New("1 problem in status files")
	}
	return fmt.Errorf("%d problems in status files", len(report))
}
