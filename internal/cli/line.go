package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/system/textfile"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func newLine() *cobra.Command {
	var agent, activityFile string
	var width int
	cmd := &cobra.Command{
		Use:   "line",
		Short: "Print one row, for tmux or a prompt",
		Long: `Print one row that sums up every agent, or the row of one. It prints nothing
when there is nothing to say, and never starts the daemon.`,
		Example: `  tmux set -g status-right '#(meanwhile line --width 60)' \; set -g status-right-length 60 \; set -g status-interval 1
  meanwhile line --agent a5c24aba
  echo '{"phase":"compacting","reason":"threshold"}' | meanwhile line --activity -`,
		Args: cobra.NoArgs,
		RunE: lenient(func(in *invocation, _ []string) error {
			if width < 0 {
				return errors.New("--width cannot be negative")
			}
			v := in.view()
			v.Color = false
			if width > 0 {
				v.Width = width
			}
			row, err := lineFor(in, v, agent, activityFile)
			if row != "" {
				in.print(view.Inert(row))
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&agent, "agent", "", "print the row of the agent with this `ID`, or of the only live one with this prefix, name or word of its task")
	cmd.Flags().StringVar(&activityFile, "activity", "", "print the row for an activity given as JSON in `FILE`, or - for stdin")
	cmd.Flags().IntVar(&width, "width", 0, "fit the row into `N` columns")
	addFleetFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("agent", "activity")
	return cmd
}

func lineFor(in *invocation, v view.View, agent, activityFile string) (string, error) {
	if activityFile != "" {
		activity, err := readActivity(activityFile, in.cmd.InOrStdin())
		if err != nil {
			return "", err
		}
		return v.Activity(activity), nil
	}
	agents, err := lineAgents(in, agent)
	switch {
	case err != nil:
		return "", err
	case agent == "":
		return v.Summary(agents), nil
	}
	exact := func(a meanwhile.Agent) bool { return a.ID == agent || a.ID == a.Host+"/"+agent }
	if i := slices.IndexFunc(agents, exact); i >= 0 {
		return v.Row(agents[i]), nil
	}
	agents = wire.Match(agent, agents)
	if len(agents) == 1 {
		return v.Row(agents[0]), nil
	}
	return "", nil
}

// lineAgents returns the agent with this id if there is one, and else the live agents.
func lineAgents(in *invocation, agent string) ([]meanwhile.Agent, error) {
	if in.wantsFleet() {
		snapshot, err := in.fleetSnapshot(agent != "")
		return fleet.Qualify(snapshot.Agents), err
	}
	ctx, cancel := context.WithTimeout(in.cmd.Context(), 4*relay.Deadline())
	defer cancel()
	snapshot, err := in.running().Snapshot(ctx, wire.Query{Agent: agent, All: agent != ""})
	if err == nil && agent != "" && len(snapshot.Agents) == 0 {
		snapshot, err = in.running().Snapshot(ctx, wire.Query{})
	}
	if errors.Is(err, wire.ErrNotRunning) {
		return nil, nil
	}
	return snapshot.Agents, err
}

func readActivity(path string, r io.Reader) (activity meanwhile.Activity, err error) {
	source := "stdin"
	if path != "-" {
		f, err := os.Open(path) // a pipe will do, as from a shell's <(…)
		if err != nil {
			return activity, err
		}
		defer f.Close()
		source, r = path, f
	}
	text, err := textfile.ReadFrom(r, event.MaxSize)
	if err == nil {
		err = event.Unmarshal([]byte(text), &activity)
	}
	if err != nil {
		return activity, fmt.Errorf("%s does not hold an activity as JSON: %w", source, err)
	}
	return activity, nil
}
