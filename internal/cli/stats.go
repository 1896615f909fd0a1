package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

func newStats() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show how each harness and model responds to reminders and asides",
		Long: `Total the agents in history that check-ins cover, by harness and model. "Resumed"
counts answers that would have ended an agent. "Longest quiet" is the most that one
agent worked without a useful update; waits for you or for subagents do not count.

The first table counts reminders. A second follows if there were asides, with the
questions that you put and the tokens of both, as the harness has told them.`,
		Example: `  meanwhile stats
  meanwhile stats --json`,
		Args: cobra.NoArgs,
		RunE: strict(func(in *invocation, _ []string) error {
			ctx, cancel := in.context()
			defer cancel()
			stats, err := in.daemon.Stats(ctx)
			switch {
			case err != nil:
				return err
			case asJSON:
				return in.printJSON(stats)
			case len(stats.Groups) == 0:
				in.print("History holds no agent that check-ins cover.")
				return nil
			}
			return printStats(in.out, in.view(), stats.Groups)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the totals as JSON")
	return cmd
}

func printStats(out io.Writer, v view.View, groups []history.Group) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	who := func(g history.Group) string { return cmp.Or(g.Harness, "-") + "\t" + cmp.Or(g.Model, "-") }
	fmt.Fprintln(table, "HARNESS\tMODEL\tAGENTS\tSENT\tANSWERED\tUNANSWERED\tRESUMED\tLONGEST QUIET\tREMINDER RATE")
	for _, g := range groups {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%s\t%s\n", who(g), g.Agents, g.Sent, g.Answered, g.Unanswered, g.Resumed,
			v.Duration(time.Duration(g.LongestQuietMs)*time.Millisecond), rate(g.Answered, g.Sent))
	}
	groups = slices.DeleteFunc(slices.Clone(groups), func(g history.Group) bool { return g.Asides == history.Asides{} })
	if len(groups) > 0 {
		fmt.Fprintln(table, "\nHARNESS\tMODEL\tASIDES\tANSWERED\tASIDE RATE\tQUESTIONS\tFRESH TOKENS\tCACHED\tOUTPUT")
	}
	for _, g := range groups {
		a := g.Asides
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%d\t%d\t%d\t%d\n", who(g), a.Sent, a.Answered, rate(a.Answered, a.Sent), a.Questions,
			a.FreshTokens, a.CachedTokens, a.OutputTokens)
	}
	return table.Flush()
}

// rate rounds down, so that 100% means all.
func rate(answered, sent int) string {
	if sent == 0 {
		return "-"
	}
	return fmt.Sprintf("%d%%", 100*answered/sent)
}
