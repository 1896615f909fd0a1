// Package cli is meanwhile's commands.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/cli/stepscmd"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

// Main runs the command line and returns the exit status.
func Main(args []string) int {
	// These run on every tool call or every second, and must exit 0 whatever
	// their arguments, so they go round the command parser.
	var root *cobra.Command
	if len(args) > 0 && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
		switch args[0] {
		case "hook":
			runHook(args[1:])
			return 0
		case "status-line":
			runStatusLine(args[1:])
			return 0
		case "line": // as frequent, so it is spared the making of the other commands
			root = newBareRoot()
			root.CompletionOptions.DisableDefaultCmd = true
			root.AddCommand(newLine())
		}
	}
	if root == nil {
		root = NewRoot()
	}
	root.SetArgs(args)
	if err := root.ExecuteContext(context.Background()); err != nil {
		warn(os.Stderr, err)
		return 1
	}
	return 0
}

// warn prints each line of err, which may quote a file or an agent, as plain text.
func warn(w io.Writer, err error) {
	for line := range strings.Lines(redact.Plain(err.Error())) {
		line = strings.TrimSpace(line)
		if line != "" {
			fmt.Fprintln(w, "meanwhile:", line)
		}
	}
}

func newBareRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "meanwhile",
		Short: "See what your coding agents and their subagents are doing, and why",
		Example: `  meanwhile demo          # scripted agents; needs no harness or key
  meanwhile run claude    # Claude Code, with check-ins under the prompt
  meanwhile install pi    # attach to a harness for good
  meanwhile status        # every agent now, from any terminal`,
		Version:       buildinfo.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	return root
}

// NewRoot returns the tree of commands. The man page is made from it too.
func NewRoot() *cobra.Command {
	root := newBareRoot()
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Attach", []*cobra.Command{newDemo(), newRun(), newInstall(), newUninstall(), newHook(), newEmit()}},
		{"Look", []*cobra.Command{newStatus(), newWatch(), newWeb(), newLine(), newShow(), newRecap(), newStats()}},
		{"Act", []*cobra.Command{newJump(), newAsk(), newSteer(), newStop(), newDismiss(), newForget()}},
		{"Track", []*cobra.Command{stepscmd.New(time.Now)}},
		{"Set up", []*cobra.Command{newDoctor(), newCheckins(), newConfig(), newDaemon(), newVersion()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID("Set up")
	root.SetCompletionCommandGroupID("Set up")
	root.AddCommand(helperCommands()...)
	return root
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  meanwhile version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "meanwhile", buildinfo.Version())
		},
	}
}
