package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/meanwhile/meanwhile/internal/view/tui"
)

const plainUsage = "print a line for each change and each card once; the default without a terminal"

func newWatch() *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Follow every agent in a dashboard, and ask, steer or stop one",
		Long: `Show every agent by repository, those that need you first, with what meanwhile sees
beside what each agent says. Enter opens an agent's thread, J jumps to its terminal,
and ? lists the keys.`,
		Example: `  meanwhile watch
  meanwhile watch --plain | tee agents.log`,
		Args: cobra.NoArgs,
		RunE: strict(func(in *invocation, _ []string) error {
			agents, release, err := in.source()
			if err != nil {
				return err
			}
			defer release()
			ctx, stop := in.untilSignal()
			defer stop()
			o := tui.Options{Source: agents}
			if !in.wantsFleet() {
				o.Jump = in.jumper().To
			}
			return in.watch(ctx, o, plain)
		}),
	}
	cmd.Flags().BoolVar(&plain, "plain", false, plainUsage)
	addFleetFlag(cmd)
	return cmd
}

// watch opens the dashboard if there is a terminal to show it and to take keys
// from, and otherwise prints lines.
func (in *invocation) watch(ctx context.Context, o tui.Options, plain bool) error {
	o.View = in.view()
	keys := in.cmd.InOrStdin()
	if !plain && isTerminal(keys) && isTerminal(in.out) && in.env.Getenv("TERM") != "dumb" {
		return tui.Run(ctx, o, keys, in.out)
	}
	if err := tui.Plain(ctx, o, in.out); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil // the reader has seen enough
}

// untilSignal lets a command restore the terminal and remove its files.
func (in *invocation) untilSignal() (context.Context, context.CancelFunc) {
	// Ignored and not awaited: a write to a daemon that has gone raises it too.
	signal.Ignore(syscall.SIGPIPE)
	return signal.NotifyContext(in.cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
