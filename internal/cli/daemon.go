package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// launchWait is how long `run` holds up a harness for the daemon's start.
const launchWait = 2 * time.Second

func newDaemon() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "daemon",
		Short: "Run, stop or inspect the background process",
		Long: `One daemon serves all of your agents. It starts when needed, and exits after 30
minutes with no agent or viewer. Stopping it loses nothing.`,
		Example: `  meanwhile daemon status --json
  meanwhile daemon stop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}

	var onDemand, asJSON bool
	run := &cobra.Command{
		Use: "run", Short: "Run the daemon in the foreground", Example: "  meanwhile daemon run", Args: cobra.NoArgs,
		RunE: lenient(func(in *invocation, _ []string) error { return runDaemon(in, onDemand) }),
	}
	run.Flags().BoolVar(&onDemand, "on-demand", false, "leave the cause of a failed start in a file, and yield to a running daemon")
	run.Flag("on-demand").Hidden = true
	stop := &cobra.Command{
		Use: "stop", Short: "Stop the daemon", Example: "  meanwhile daemon stop", Args: cobra.NoArgs,
		RunE: lenient(stopDaemon),
	}
	status := &cobra.Command{
		Use: "status", Short: "Say whether the daemon runs; exit 1 if not", Example: "  meanwhile daemon status --json", Args: cobra.NoArgs,
		RunE: lenient(func(in *invocation, _ []string) error { return daemonStatus(in, asJSON) }),
	}
	status.Flags().BoolVar(&asJSON, "json", false, "print it as JSON")
	cmd.AddCommand(run, stop, status)
	return cmd
}

func runDaemon(in *invocation, onDemand bool) error {
	ctx, stop := signal.NotifyContext(in.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The kernel keeps this much of a program's name.
	const maxProcessName = 15
	ours := filepath.Base(in.env.Executable)
	why := in.env.Home.Path(wire.StartError)
	err := daemon.Run(ctx, daemon.Options{
		Home: in.env.Home, IdleExit: daemon.IdleExit, Ours: ours[:min(len(ours), maxProcessName)],
		Environ: config.DaemonEnviron(in.env.Getenv),
		Ready:   func() { os.Remove(why) },
	})
	if !onDemand || err == nil {
		return err
	}
	if errors.Is(err, daemon.ErrRunning) {
		return nil
	}
	return errors.Join(err, home.WriteFile(why, []byte(err.Error())))
}

func (in *invocation) startDaemon() error {
	ctx, cancel := context.WithTimeout(in.cmd.Context(), launchWait)
	defer cancel()
	_, err := in.daemon.Status(ctx)
	return err
}

func stopDaemon(in *invocation, _ []string) error {
	ctx, cancel := in.context()
	defer cancel()
	switch err := in.running().Stop(ctx); {
	case errors.Is(err, wire.ErrNotRunning):
		in.print("The daemon was not running.")
	case err != nil:
		return err
	default:
		in.print("The daemon has stopped.")
	}
	return nil
}

func daemonStatus(in *invocation, asJSON bool) error {
	ctx, cancel := in.context()
	defer cancel()
	status, err := in.running().Status(ctx)
	socket, _ := in.env.Home.Socket()
	spooled := spool.Len(in.env.Home.Spool())
	if asJSON {
		return errors.Join(err, in.printJSON(struct {
			Running bool `json:"running"`
			wire.Status
			Socket  string `json:"socket"`
			Log     string `json:"log"`
			Spooled int    `json:"spooled"`
		}{err == nil, status, socket, in.env.Home.LogFile(), spooled}))
	}
	if err != nil {
		return err
	}
	in.print(
		fmt.Sprintf("The daemon is running: %s, version %s, up %s, live agents: %d.",
			status.Process(), status.Version, in.view().Duration(time.Since(status.StartedAt)), status.Agents),
		"Socket: "+socket, "Log:    "+in.env.Home.LogFile())
	if f := status.Fleet; f != nil {
		in.print("Fleet:  " + f.String())
	}
	return nil
}
