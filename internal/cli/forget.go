package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func newForget() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "forget ID | --all",
		Short: "Erase ended agents from history",
		Long: `Erase one ended agent from history, or all of them. Live agents and status files
are left alone. Without this, history is kept for history.keep (30 days).`,
		Example: `  meanwhile forget a5c24aba
  meanwhile forget --all`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || all == (len(args) == 1) || !all && args[0] == "" {
				return errors.New("forget takes one agent, or --all")
			}
			return nil
		},
		RunE: lenient(func(in *invocation, args []string) error {
			n, err := in.daemon.Forget(in.cmd.Context(), strings.Join(args, ""))
			if err == nil {
				in.print(fmt.Sprintf("Agents forgotten: %d.", n))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase every ended agent")
	return cmd
}
