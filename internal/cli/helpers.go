package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/cli/demo"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/relay/bridge"
	"github.com/meanwhile/meanwhile/internal/relay/statusline"
	"github.com/meanwhile/meanwhile/internal/setup/install"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
)

// helperCommands are the processes that meanwhile starts or has a harness
// start. They are hidden, and no part of its promised interface.
func helperCommands() []*cobra.Command {
	helper := func(use string, args int, act action) *cobra.Command {
		logged := func(in *invocation, args []string) error {
			err := act(in, args)
			if err != nil {
				in.env.Home.Logf("%s: %v", in.cmd.Name(), err)
			}
			return err
		}
		return &cobra.Command{
			Use: use, Hidden: true, Args: cobra.ExactArgs(args),
			RunE: silent(logged),
		}
	}
	return []*cobra.Command{
		helper("mcp HARNESS", 1, serveMCP),
		helper(answerCommand+" TOOLS", 1, answerMCP),
		helper("bridge HARNESS", 1, serveBridge),
		helper("follow HARNESS SESSION", 2, followSession),
		helper("tidy HARNESS COPY PID", 3, tidyCopy),
		helper(install.PathCommand, 0, func(in *invocation, _ []string) error {
			in.print(in.env.Executable)
			return nil
		}),
		helper(lookout.Command+" PID START", 2, runLookout),
		helper("chain FILE", 1, func(in *invocation, args []string) error {
			return statusline.RunChain(in.cmd.Context(), args[0])
		}),
		helper(demo.WorkerCommand+" KIND", 1, func(in *invocation, args []string) error {
			return demo.Work(args[0], in.cmd.InOrStdin(), in.cmd.OutOrStdout())
		}),
	}
}

func serveBridge(in *invocation, args []string) error {
	adapter, err := adapterFor(args)
	if err != nil {
		return err
	}
	if adapter.Bridge == nil {
		return errors.New(adapter.Name + " has no shim")
	}
	// A bridge may outlast an upgrade, and have to start the daemon after it.
	in.env.Executable = install.Lasting(in.env.Executable, os.Args[0])
	// Its heap is small, and there is one in every session.
	debug.SetGCPercent(25)
	// A harness that has gone leaves its last events in the pipe.
	signal.Ignore(syscall.SIGPIPE)
	return bridge.Serve(in.cmd.Context(), adapter, in.env, in.cmd.InOrStdin(), in.out)
}

func followSession(in *invocation, args []string) error {
	var session harness.Session
	adapter, err := adapterFor(args)
	if err := errors.Join(err, json.Unmarshal([]byte(args[1]), &session)); err != nil {
		return err
	}
	return relay.Follow(in.cmd.Context(), adapter, in.env, session)
}

func runLookout(in *invocation, args []string) error {
	id := proc.ID{Space: proc.Here()}
	if _, err := fmt.Sscan(args[0]+" "+args[1], &id.PID, &id.Start); err != nil {
		return err
	}
	return lookout.Run(in.cmd.Context(), in.env.Home, id)
}

// runStatusLine takes a harness, and optionally the file of the user's own status line.
func runStatusLine(args []string) {
	env, envErr := relay.NewEnv()
	adapter, err := adapterFor(args)
	if err = errors.Join(err, envErr); err == nil && adapter.StatusLine != nil {
		err = statusline.Draw(adapter, env, append(args, "")[1], os.Stdin, os.Stdout)
	}
	if err != nil {
		env.Home.Logf("status-line: %v", err)
	}
}
