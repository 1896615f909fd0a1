// Package stepscmd is the steps command, which writes and reads status files
// without the daemon.
package stepscmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/steps"
)

const featureVariable = "MEANWHILE_FEATURE"

// New returns the steps command.
func New(now func() time.Time) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "steps",
		Short: "Write and read agents' step status files",
		Long: `Write and read .claude/specs/FEATURE/agent-status/AGENT.md under the project's root.

STEP is an id or a number. Misuse is an error and changes nothing. A write that
fails is only a warning, because tracking never blocks the work.`,
		Example: `  meanwhile steps start --feature login --agent tester --step plan:Plan --step run:"Run the tests"
  meanwhile steps begin plan --feature login --agent tester
  meanwhile steps list --stalled`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newStart(now))
	cmd.AddCommand(newVerbs(now)...)
	cmd.AddCommand(newShow(), newList(now), newCheck(now), newResume(), newTimeline())
	return cmd
}

// A project is where the command runs.
type project struct{ cwd, root string }

// inProject makes a RunE from a function that needs the project.
func inProject(run func(*cobra.Command, project, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cwd, err := os.Getwd()
		if err != nil {
			return err
		}
		home, _ := os.UserHomeDir() // without one, no folder is special
		p := project{cwd, steps.Root(cwd, home)}
		if err := run(cmd, p, args); err != nil {
			return errors.New(p.message(err))
		}
		return nil
	}
}

// oneArg is cobra.ExactArgs(1) with a message that says what is missing.
func oneArg(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one argument, not %d: steps %s", cmd.Name(), len(args), cmd.Use)
	}
	return nil
}

// relative returns a path that is short and works from the current folder.
func (p project) relative(path string) string {
	if rel, err := filepath.Rel(p.cwd, path); err == nil {
		return rel
	}
	return path
}

// message returns an error as text for a terminal; it may quote a file or its name.
func (p project) message(err error) string {
	specs := filepath.Join(p.root, ".claude")
	return plain(strings.ReplaceAll(err.Error(), specs, p.relative(specs)))
}

func (p project) scrubber() *redact.Scrubber { return redact.New(os.Environ(), p.root) }

func plain(text string) string { return strings.ReplaceAll(redact.Plain(text), "\n", " ") }

func warn(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), "meanwhile: warning:", plain(fmt.Sprintf(format, args...)))
}

// A target is the file that --feature and --agent name.
type target struct{ feature, agent string }

func (t *target) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&t.feature, "feature", "", "the feature's folder under .claude/specs (default $"+featureVariable+")")
	cmd.Flags().StringVar(&t.agent, "agent", "", "the agent's name; plugin:name means name")
}

func (t *target) path(p project) (string, error) {
	t.feature = cmp.Or(t.feature, os.Getenv(featureVariable))
	switch {
	case t.feature == "":
		return "", errors.New("name the feature with --feature or " + featureVariable)
	case t.agent == "":
		return "", errors.New("name the agent with --agent")
	}
	return steps.Path(p.root, t.feature, t.agent, 1)
}
