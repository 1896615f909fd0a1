package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/cli/demo"
	"github.com/meanwhile/meanwhile/internal/view/tui"
)

func newDemo() *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch scripted agents for 20 seconds; needs no harness or key",
		Long: `Run four scripted sessions, one with five subagents, through a real, temporary daemon,
in the dashboard of "meanwhile watch". Their words, edits and costs are a script; the
reminders, rows and signals are meanwhile's own, with thresholds of seconds in place
of minutes. It ends by itself, and nothing is left behind.`,
		Example: `  meanwhile demo
  meanwhile demo | tee demo.txt`,
		Args: cobra.NoArgs,
		RunE: lenient(func(in *invocation, _ []string) error {
			ctx, stop := in.untilSignal()
			defer stop()
			return demo.Run(ctx, in.env.Executable, in.out, func(ctx context.Context, o tui.Options) error {
				return in.watch(ctx, o, plain)
			})
		}),
	}
	cmd.Flags().BoolVar(&plain, "plain", false, plainUsage)
	return cmd
}
