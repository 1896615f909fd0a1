package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/demo"
)

func newDemo() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch scripted agents for 20 seconds; needs no harness or key",
		Long: `Run a scripted parent and five scripted subagents through a real, temporary daemon.
Their words are a script; the reminders, rows and signals are meanwhile's own, with
thresholds of seconds in place of minutes. Nothing is left behind.`,
		Example: `  meanwhile demo
  meanwhile demo | tee demo.txt`,
		Args: cobra.NoArgs,
		RunE: lenient(func(in *invocation, _ []string) error {
			ctx, stop := signal.NotifyContext(in.cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
			defer stop()
			return demo.Run(ctx, in.env.Executable, in.view(), in.out)
		}),
	}
}
