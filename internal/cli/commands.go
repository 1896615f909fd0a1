package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func newAsk() *cobra.Command {
	return personsCommand(meanwhile.CommandAsk, &cobra.Command{
		Use:   "ask ID [QUESTION]",
		Short: "Ask an agent for a check-in, or put a question to it",
		Long: `A question goes as an aside: one extra request by the agent's harness, on your
account, which runs no tool and which the agent never sees. The command waits, and
prints the answer. Without a question it does not wait, and an agent that is inside
a call is asked for its check-in on the side too.`,
		Example: `  meanwhile ask explore
  meanwhile ask tests "Which test is slow?"`,
		Args: cobra.MinimumNArgs(1),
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
	cmd := personsCommand(meanwhile.CommandStop, &cobra.Command{
		Use:   "stop [--call] ID",
		Short: "Stop one agent, and tell its parent so",
		Long: `With --call, end only the processes of the command that it is running, at once: the
call fails, and the agent keeps its work and goes on. They are named first, and
nothing is ended unless they are certainly that call's.`,
		Example: `  meanwhile stop a5c24aba
  meanwhile stop --call tests`,
		Args: cobra.ExactArgs(1),
	})
	call := cmd.Flags().Bool("call", false, "end the agent's running command, and let the agent go on")
	stopAgent := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *call {
			return lenient(stopCall)(cmd, args)
		}
		return stopAgent(cmd, args)
	}
	return cmd
}

func stopCall(in *invocation, args []string) error {
	if in.wantsFleet() {
		return errors.New("--call does not go with --fleet: run it on the agent's own machine")
	}
	ctx, cancel := in.context()
	defer cancel()
	call, err := in.daemon.CallToStop(ctx, args[0])
	if err != nil {
		return err
	}
	what := cmp.Or(call.About, call.Tool) + ", running " + in.view().Duration(time.Since(call.Since))
	in.print(redact.Plain(fmt.Sprintf("Ending the call of %s: %s, with %s.", call.Label, what, call.Programs())))
	if err := in.daemon.StopCall(ctx, call.Agent, call); err != nil {
		return err
	}
	in.print("Ended. The agent goes on.")
	return nil
}

func personsCommand(kind meanwhile.CommandKind, cmd *cobra.Command) *cobra.Command {
	cmd.Long = strings.TrimSpace(cmd.Short+".\n\n"+cmd.Long) + `

ID is an agent's id, a unique prefix of it, its name, or a word of its task. What goes into
the agent's conversation is delivered once its running tools have ended; "meanwhile status" shows
it as requested, delivered or expired. With --fleet, ID may also be HOST/ID.`
	cmd.RunE = lenient(func(in *invocation, args []string) error {
		agents, release, err := in.source()
		if err != nil {
			return err
		}
		defer release()
		ctx, cancel := in.context()
		defer cancel()
		text := strings.Join(args[1:], " ")
		agent, err := agents.Command(ctx, args[0], kind, text)
		switch {
		case err != nil:
			return err
		case kind == meanwhile.CommandAsk && strings.TrimSpace(text) != "":
			return printAnswer(in, agents, agent)
		}
		in.print(in.view().Requested(agent, kind))
		return nil
	})
	addFleetFlag(cmd)
	return cmd
}

func printAnswer(in *invocation, source wire.Source, asked meanwhile.Agent) error {
	// Ctrl-C ends only the wait, so that its line is erased.
	ctx, stop := signal.NotifyContext(in.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	done := showWaiting(in.cmd.ErrOrStderr(), "Asking "+in.view().Title(asked))
	question, err := wire.AwaitAnswer(ctx, source, asked)
	done()
	switch {
	case err != nil:
		return err
	case question.Answer == "":
		return errors.New("it has answered, but its host shares no text (fleet.share_text); `meanwhile show` has the answer there")
	}
	in.print(redact.Plain(question.Answer))
	return nil
}
