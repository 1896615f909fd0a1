package stepscmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/steps"
)

// load returns the project's files, and warns of whatever it could not read.
func load(cmd *cobra.Command, p project, feature string) []steps.Entry {
	entries, skipped := steps.List(p.root, feature)
	for _, err := range skipped {
		warn(cmd, "%s", p.message(err))
	}
	for i := range entries {
		entries[i].Path = p.relative(entries[i].Path)
		warnOf(cmd, entries[i].Path, entries[i].Warnings)
	}
	return entries
}

func newList(now func() time.Time) *cobra.Command {
	var stalled, failed, asJSON bool
	var after time.Duration
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the project's status files",
		Long:  "List the project's status files. With both --stalled and --failed, those that are either.",
		Example: `  meanwhile steps list --stalled --after 30m
  meanwhile steps list --failed --json`,
		Args: cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, p project, _ []string) error {
			if cmd.Flags().Changed("after") && (!stalled || after < 0) {
				return errors.New("--after goes with --stalled, and cannot be negative")
			}
			at := now()
			entries := load(cmd, p, "")
			if stalled || failed {
				entries = slices.DeleteFunc(entries, func(e steps.Entry) bool {
					wanted := stalled && e.Stalled(at, after) || failed && e.Failing
					return !wanted
				})
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), entries)
			}
			if len(entries) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "No status files match.")
				return nil
			}
			return printList(cmd.OutOrStdout(), entries, at, after)
		}),
	}
	cmd.Flags().BoolVar(&stalled, "stalled", false, "only runs that are IN_PROGRESS and not updated lately")
	cmd.Flags().DurationVar(&after, "after", steps.StallAfter, "how long without an update is a stall")
	cmd.Flags().BoolVar(&failed, "failed", false, "only runs with a failure that still stands")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printList(w io.Writer, entries []steps.Entry, now time.Time, after time.Duration) error {
	g := grid{{"FEATURE", "AGENT", "STATUS", "UPDATED", "STEP"}}
	for _, e := range entries {
		status, position := string(e.Status), "-"
		if e.Stalled(now, after) {
			status += " (stalled)"
		}
		if step, total, ok := steps.Open(e.State); ok {
			position = fmt.Sprintf("%d/%d %s", step.Number, total, step.ID)
		}
		g.add(e.Feature, strings.TrimSuffix(filepath.Base(e.Path), ".md"), status, formatAge(now.Sub(e.Updated)), position)
	}
	return g.print(w)
}

func newTimeline() *cobra.Command {
	var feature string
	cmd := &cobra.Command{
		Use:     "timeline",
		Short:   "Show what a feature's agents did, in time order",
		Example: "  meanwhile steps timeline --feature login",
		Args:    cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, p project, _ []string) error {
			feature = cmp.Or(feature, os.Getenv(featureVariable))
			entries := load(cmd, p, feature)
			if len(entries) == 0 && feature != "" {
				return fmt.Errorf("the feature %q has no status files; steps list shows those that do", feature)
			}
			moments := steps.Timeline(entries)
			if len(moments) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "No status file records a time.")
			}
			var g grid
			for _, m := range moments {
				if feature == "" {
					m.Agent = m.Feature + "/" + m.Agent
				}
				// One zone for all, or the order would look wrong.
				g.add(m.At.In(moments[0].At.Location()).Format(time.RFC3339), m.Agent, m.Text)
			}
			return g.print(cmd.OutOrStdout())
		}),
	}
	cmd.Flags().StringVar(&feature, "feature", "", "the feature (default $"+featureVariable+", or else all)")
	return cmd
}
