package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

func newShow() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show one agent's check-ins, also after it has ended",
		Long: `Show one agent's cards, signals, and the reason for each reminder that was sent
or withheld. ID is an agent's id, a unique prefix of it, or its name.`,
		Example: `  meanwhile show a5c24aba
  meanwhile show explore --json`,
		Args: cobra.ExactArgs(1),
		RunE: strict(func(in *invocation, args []string) error {
			ctx, cancel := in.context()
			defer cancel()
			thread, err := in.daemon.Thread(ctx, args[0])
			switch {
			case err != nil:
				return err
			case asJSON:
				return in.printJSON(thread)
			}
			in.print(threadLines(in.view(), thread)...)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the agent and its whole history as JSON")
	return cmd
}

func threadLines(v view.View, t history.Thread) []string {
	head := t.Agent
	head.Checkin.Report = nil // it follows, in its place
	lines := append(v.Tree([]meanwhile.Agent{head}), "")

	indent := strings.Repeat(" ", len(time.TimeOnly)+2)
	if v.Width > 0 {
		v.Width = max(1, v.Width-len(indent))
	}
	for _, e := range t.History {
		if e.Kind == history.Start {
			head.StartedAt = e.At
		}
		prefix := e.At.Local().Format(time.TimeOnly) + "  "
		for _, line := range entryLines(v, head, e) {
			lines, prefix = append(lines, prefix+line), indent
		}
	}
	return lines
}

func entryLines(v view.View, a meanwhile.Agent, e history.Entry) []string {
	say := func(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
	switch e.Kind {
	case history.Start:
		return say("started")
	case history.Report:
		a.EndedAt = e.At // so that the card shows how far into the run it came
		return v.Card(a, *e.Report)
	case history.Remind:
		return say("reminder sent (%s)", e.Reason)
	case history.Withheld, history.Dropped, history.Undelivered:
		return say("reminder %s (%s)", e.Kind, e.Reason)
	case history.Ignored:
		return say("answer not shown (%s)", e.Reason)
	case history.Unanswered:
		return say("no answer")
	case history.Resume:
		return say("resumed: it was about to end on its reply to the reminder")
	case history.Signal:
		if e.Signal.Code != meanwhile.SignalUnanswered {
			v.Now = e.At
			return say("%s", v.Signal(*e.Signal))
		}
	case history.State:
		if e.State.Ended() {
			return say("%s", e.State)
		}
	}
	return nil
}
