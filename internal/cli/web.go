package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/view/web"
)

func newWeb() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Serve the dashboard as a page, with a timeline and step tables",
		Long: `Serve a live page of every agent until Ctrl-C, and print its URL. The URL holds a
token that is new for each run: whoever has it can read, steer and stop your agents.`,
		Example: `  meanwhile web
  meanwhile web --listen 127.0.0.1:7420   # a fixed port, as for ssh -L`,
		Args: cobra.NoArgs,
		RunE: strict(func(in *invocation, _ []string) error {
			agents, release, err := in.source()
			if err != nil {
				return err
			}
			defer release()
			ctx, stop := in.untilSignal()
			defer stop()
			o := web.Options{Source: agents, Language: in.settings.Get(config.Language), Environ: os.Environ()}
			if !in.wantsFleet() {
				// Only a page that connects starts the daemon: one left open must not undo `daemon stop`.
				o.Wake = func(ctx context.Context) error {
					_, err := in.daemon.Status(ctx)
					return err
				}
				jumper := in.jumper()
				jumper.Daemon = in.running()
				o.Jump = jumper.To
			}
			server, err := web.Listen(listen, o)
			if err != nil {
				return fmt.Errorf("%w; --listen takes a free HOST:PORT, and 127.0.0.1:0 picks one", err)
			}
			if server.Exposed() {
				warn(in.cmd.ErrOrStderr(), errors.New("other machines can reach this address, and the token travels unencrypted; an SSH tunnel is safer"))
			}
			in.print(server.URL())
			return server.Serve(ctx)
		}),
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:0", "listen on `ADDR`, as HOST:PORT; port 0 is any free one")
	addFleetFlag(cmd)
	return cmd
}
