package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/view/jump"
)

func (in *invocation) jumper() jump.Jumper {
	return jump.Jumper{Daemon: in.daemon, TMUX: in.env.Getenv("TMUX"), Command: in.settings.Get(config.JumpCommand)}
}

func sessionName(a meanwhile.Agent) string {
	return redact.Plain(cmp.Or(a.Label, a.Branch, filepath.Base(a.Project)))
}

func newJump() *cobra.Command {
	return &cobra.Command{
		Use:   "jump [ID]",
		Short: "Go to a session's tmux pane",
		Long: `Go to the tmux pane of an agent's session. Without an ID, go to the session that
most needs you: one that asks you something, then one that has failed, then one
whose turn is over. ID is an id, a unique prefix of one, a name, or a word of the task.`,
		Example: `  meanwhile jump
  meanwhile jump facets
  tmux bind-key J run-shell -b 'meanwhile jump >/dev/null'`,
		RunE: lenient(func(in *invocation, args []string) error {
			ctx, cancel := in.context()
			defer cancel()
			session, hint, err := in.jumper().To(ctx, strings.Join(args, " "))
			if err == nil {
				in.print(strings.TrimSpace("Jumped to " + sessionName(session) + ". " + redact.Plain(hint)))
			}
			return err
		}),
	}
}

func newDismiss() *cobra.Command {
	return &cobra.Command{
		Use:     "dismiss ID",
		Short:   "Say that a session whose turn is over no longer waits for you",
		Example: "  meanwhile dismiss facets",
		Args:    cobra.MinimumNArgs(1),
		RunE: lenient(func(in *invocation, args []string) error {
			ctx, cancel := in.context()
			defer cancel()
			session, err := in.daemon.Dismiss(ctx, strings.Join(args, " "))
			if err == nil {
				in.print("Dismissed " + sessionName(session) + ".")
			}
			return err
		}),
	}
}
