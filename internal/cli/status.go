package cli

import (
	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func newStatus() *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show every agent now",
		Example: `  meanwhile status
  meanwhile status --all --json`,
		Args: cobra.NoArgs,
		RunE: strict(func(in *invocation, _ []string) error {
			snapshot, err := in.snapshot(all)
			switch {
			case err != nil:
				return err
			case asJSON:
				return in.printJSON(snapshot)
			case len(snapshot.Agents) == 0:
				in.print("No agents. Start one with `meanwhile run claude`, or try `meanwhile demo`.")
			case in.wantsFleet():
				in.print(fleetLines(in.view(), snapshot)...)
			default:
				in.print(in.view().Status(snapshot.Agents)...)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "add the latest ended agents")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the snapshot as JSON")
	addFleetFlag(cmd)
	return cmd
}

func (in *invocation) snapshot(all bool) (meanwhile.Snapshot, error) {
	if in.wantsFleet() {
		return in.fleetSnapshot(all)
	}
	ctx, cancel := in.context()
	defer cancel()
	return in.daemon.Snapshot(ctx, wire.Query{All: all})
}
