package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const fleetFlag = "fleet"

func addFleetFlag(cmd *cobra.Command) {
	cmd.Flags().Bool(fleetFlag, false, "cover every host that publishes to fleet.url")
}

func (in *invocation) wantsFleet() bool {
	on, _ := in.cmd.Flags().GetBool(fleetFlag)
	return on
}

// source is the local daemon, or the fleet.
type source interface {
	wire.Source
	ThreadPart(ctx context.Context, ref string, r history.Range) (history.Thread, error)
	Command(ctx context.Context, ref string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error)
}

// source returns where the command's agents come from, and how to let go of
// it. The daemon is started only now, so that `daemon stop` is not undone by
// an open dashboard.
func (in *invocation) source() (source, func(), error) {
	if !in.wantsFleet() {
		ctx, cancel := in.context()
		defer cancel()
		_, err := in.daemon.Status(ctx)
		return in.running(), func() {}, err
	}
	viewer, err := in.openFleet()
	if err != nil {
		return nil, nil, err
	}
	return fleet.Source{Viewer: viewer}, viewer.Close, nil
}

func (in *invocation) openFleet() (*fleet.Viewer, error) {
	return fleet.Open(in.cmd.Context(), fleet.ConfigFrom(in.settings))
}

func (in *invocation) fleetSnapshot(all bool) (meanwhile.Snapshot, error) {
	viewer, err := in.openFleet()
	if err != nil {
		return meanwhile.Snapshot{}, err
	}
	defer viewer.Close()
	return viewer.Snapshot(all), nil
}

// fleetLines is each host that has agents, over its trees.
func fleetLines(v view.View, s meanwhile.Snapshot) (lines []string) {
	for _, host := range s.Hosts {
		agents := slices.DeleteFunc(slices.Clone(s.Agents), func(a meanwhile.Agent) bool { return a.Host != host.Name })
		if len(agents) == 0 {
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(append(lines, v.Host(host)), v.Tree(agents)...)
	}
	return lines
}
