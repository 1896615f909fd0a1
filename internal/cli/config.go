package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/system/config"
)

func newConfig() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show each setting and where it came from",
		Long: `Show the settings that an agent started here would get. They come from flags, then
the environment, then the project's ` + config.ProjectFile + `, then your config.toml.`,
		Example: `  meanwhile config
  MEANWHILE_CHECKIN_AFTER=90s meanwhile config --json`,
		Args: cobra.NoArgs,
		RunE: strict(func(in *invocation, _ []string) error {
			settings := in.settings.Overridden(in.env.Home).Masked()
			if asJSON {
				return in.printJSON(map[string]any{"settings": settings, "configFile": in.env.Home.ConfigFile, "stateDir": in.env.Home.State})
			}
			table := tabwriter.NewWriter(in.out, 0, 0, 2, ' ', 0)
			for _, s := range settings {
				if strings.HasPrefix(s.Key, "fleet.") && s.Source == "default" && s.Key != config.FleetURL && settings.Get(config.FleetURL) == "" {
					continue // a dozen lines about a feature that is off
				}
				fmt.Fprintf(table, "%s\t%s\t%s\n", s.Key, cmp.Or(s.Value, "(none)"), redact.Plain(s.Source))
			}
			fmt.Fprintf(table, "\nYour config file:\t%s\nState folder:\t%s\n", in.env.Home.ConfigFile, in.env.Home.State)
			// It has the fleet's variables of whichever process started it.
			ctx, cancel := context.WithTimeout(in.cmd.Context(), relay.Deadline())
			defer cancel()
			if status, _ := in.running().Status(ctx); status.Fleet != nil {
				fmt.Fprintf(table, "The running daemon:\tis in a fleet, as %s\n", status.Fleet.Host)
			}
			return table.Flush()
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print them as JSON")
	addSettingFlags(cmd)
	return cmd
}
