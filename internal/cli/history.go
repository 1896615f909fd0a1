package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

func newShow() *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show one agent's whole thread, also after it has ended",
		Long: `Show one agent's check-ins, tool calls, phases, steps and signals, the reason for
each reminder or aside that was sent or withheld, and where its time went. ID is an agent's
id, a unique prefix of it, its name, or a word of its task. A run of quick calls that succeeded
takes one line.`,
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
			in.print(threadLines(in.view(), thread, all)...)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every call and phase, also the routine ones")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the agent, its totals and its history as JSON")
	return cmd
}

func threadLines(v view.View, t history.Thread, all bool) []string {
	v.Codes = true
	head := t.Agent
	head.Checkin.Report, head.Commands = nil, nil // they follow, in their places
	lines := append(v.Tree([]meanwhile.Agent{head}), "")

	indent := strings.Repeat(" ", len(time.TimeOnly)+2)
	if v.Width > 0 {
		v.Width = max(1, v.Width-len(indent))
	}
	// A call is recorded when it ends, and dated by its start.
	slices.SortStableFunc(t.History, func(a, b history.Entry) int { return a.At.Compare(b.At) })
	day := v.Now.Local().Format(time.DateOnly)
	for i := 0; i < len(t.History); i++ {
		e := t.History[i]
		if e.Kind == history.Start {
			head.StartedAt = e.At
		}
		if d := e.At.Local().Format(time.DateOnly); d != day {
			lines, day = append(lines, d), d
		}
		prefix := e.At.Local().Format(time.TimeOnly) + "  "
		if !all {
			if line, n := v.Routine(t.History[i:]); n > 0 {
				lines = append(lines, prefix+line)
				i += n - 1
				continue
			}
		}
		for _, line := range v.Entry(head, e) {
			lines, prefix = append(lines, prefix+line), indent
		}
	}
	if byPhase := v.TimeByPhase(t.Tally); len(byPhase) > 0 {
		lines = append(append(lines, "", "Time by phase"), byPhase...)
	}
	if byCall := v.TimeByCall(t.History); len(byCall) > 0 {
		lines = append(append(lines, "", "Time by call"), byCall...)
	}
	return lines
}

func newForget() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "forget ID | --all",
		Short: "Erase ended agents from history",
		Long: `Erase one ended agent from history, or all of them. Live agents and status files
are left alone. Without this, history is kept for history.keep (30 days).`,
		Example: `  meanwhile forget a5c24aba
  meanwhile forget --all`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || all == (len(args) == 1) || !all && args[0] == "" {
				return errors.New("forget takes one agent, or --all")
			}
			return nil
		},
		RunE: lenient(func(in *invocation, args []string) error {
			n, err := in.daemon.Forget(in.cmd.Context(), strings.Join(args, ""))
			if err == nil {
				in.print(fmt.Sprintf("Agents forgotten: %d.", n))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase every ended agent")
	return cmd
}
