package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
)

func newAsk() *cobra.Command {
	return personsCommand(meanwhile.CommandAsk, &cobra.Command{
		Use:     "ask ID",
		Short:   "Ask an agent for a check-in, due or not",
		Example: "  meanwhile ask explore",
		Args:    cobra.ExactArgs(1),
	})
}

func newSteer() *cobra.Command {
	return personsCommand(meanwhile.CommandSteer, &cobra.Command{
		Use:   "steer ID TEXT",
		Short: "Send one agent a message from you, without waking its parent",
		Example: `  meanwhile steer docs "Only fix the typo; leave the theme alone."
  meanwhile steer tests -- "--race is not needed here."`,
		Args: cobra.MinimumNArgs(2),
	})
}

func newStop() *cobra.Command {
	return personsCommand(meanwhile.CommandStop, &cobra.Command{
		Use:     "stop ID",
		Short:   "Stop one agent, and tell its parent so",
		Example: "  meanwhile stop a5c24aba",
		Args:    cobra.ExactArgs(1),
	})
}

func personsCommand(kind meanwhile.CommandKind, cmd *cobra.Command) *cobra.Command {
	cmd.Long = cmd.Short + `.

ID is an agent's id, a unique prefix of it, or its name. The command is delivered
once the agent's running tools have ended; "meanwhile status" shows it as
requested, delivered or expired. With --fleet, ID may also be HOST/ID.`
	cmd.RunE = lenient(func(in *invocation, args []string) error {
		agents, release, err := in.source()
		if err != nil {
			return err
		}
		defer release()
		ctx, cancel := in.context()
		defer cancel()
		agent, err := agents.Command(ctx, args[0], kind, strings.Join(args[1:], " "))
		if err == nil {
			in.print(in.view().Requested(agent, kind))
		}
		return err
	})
	addFleetFlag(cmd)
	return cmd
}
