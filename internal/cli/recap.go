package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/system/config"
)

func newRecap() *cobra.Command {
	var asJSON bool
	var from string
	cmd := &cobra.Command{
		Use:   "recap",
		Short: "Show what happened in each session while you were away",
		Long: `For each session that was active since a time, show how it stands, what its agents
found, failed steps, files changed, spend, and where the time went. It is assembled
from history, and asks no model.`,
		Example: `  meanwhile recap
  meanwhile recap --since 12:30
  meanwhile recap --since 7d --json`,
		Args: cobra.NoArgs,
		RunE: strict(func(in *invocation, _ []string) error {
			since, err := parseSince(from, time.Now())
			if err != nil {
				return fmt.Errorf("--since: %w", err)
			}
			ctx, cancel := in.context()
			defer cancel()
			recap, err := in.daemon.Recap(ctx, since)
			switch {
			case err != nil:
				return err
			case asJSON:
				return in.printJSON(recap)
			case len(recap.Sessions) == 0:
				in.print("No session was active since " + since.Local().Format(time.DateTime) + ".")
			}
			v := in.view()
			for i, s := range recap.Sessions {
				if i > 0 {
					in.print("")
				}
				in.print(v.Recap(s)...)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&from, "since", "2h", "a `duration` such as 90m or 7d, or a time such as 12:30 or 2026-01-02")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the sessions as JSON")
	return cmd
}

// parseSince reads a time in now's zone. A time of day is the latest such one.
func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{"15:04", time.TimeOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			t = time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location())
			if t.After(now) {
				t = t.AddDate(0, 0, -1)
			}
			return t, nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			if t.After(now) {
				return t, fmt.Errorf("%q is in the future", text)
			}
			return t, nil
		}
	}
	d, err := config.ParseDuration(text)
	if err != nil {
		return now, fmt.Errorf(`%w; a time is written as "12:30", "2026-01-02" or "2026-01-02 12:30"`, err)
	}
	return now.Add(-d), nil
}
