package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// showPage is how many entries one request is for.
	showPage = 2000
	// showWindow is how many entries are read ahead for a call that began before them.
	showWindow = 2 * showPage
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
			thread, err := in.openThread(args[0])
			if err != nil {
				return err
			}
			out := bufio.NewWriter(in.out)
			if asJSON {
				err = writeThreadJSON(out, thread)
			} else {
				err = writeThread(out, in.view(), thread, all)
			}
			return cmp.Or(err, out.Flush())
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every call and phase, also the routine ones")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the agent, its totals and its history as JSON")
	return cmd
}

// openThread gives each page a time limit of its own, since a pager may hold up the output for any time.
func (in *invocation) openThread(ref string) (history.Reader, error) {
	return history.NewReader(showPage, func(r history.Range) (history.Thread, error) {
		ctx, cancel := in.context()
		defer cancel()
		page, err := in.daemon.ThreadPart(ctx, ref, r)
		ref = wire.Exactly(page.ID) // a name may come to mean another agent
		return page, err
	})
}

// writeThreadJSON writes what printJSON would of the whole history.Thread.
func writeThreadJSON(out *bufio.Writer, thread history.Reader) error {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	head := history.Thread{Agent: thread.Thread.Agent, Tally: thread.Thread.Tally, History: []history.Entry{}}
	if err := enc.Encode(head); err != nil {
		return err
	}
	end, comma := "]\n}\n", ""
	text.Truncate(text.Len() - len(end))
	enc.SetIndent("    ", "  ")
	for page, err := range thread.Recorded() {
		if err != nil {
			return err
		}
		for i := range page {
			text.WriteString(comma + "\n    ")
			if err := enc.Encode(&page[i]); err != nil {
				return err
			}
			text.Truncate(text.Len() - len("\n"))
			end, comma = "\n  ]\n}\n", ","
		}
		if _, err := text.WriteTo(out); err != nil {
			return err
		}
	}
	_, err := out.WriteString(end)
	return err
}

// stampWidth is an entry's time of day and the gap after it.
const stampWidth = len(time.TimeOnly) + 2

func writeThread(out *bufio.Writer, v view.View, thread history.Reader, all bool) error {
	v.Codes = true
	p := threadPrinter{out: out, View: v, agent: thread.Thread.Agent, day: v.Now.Local().Format(time.DateOnly)}
	p.agent.Checkin.Report, p.agent.Commands = nil, nil // they follow, in their places
	p.print(append(v.Tree([]meanwhile.Agent{p.agent}), "")...)
	if v.Width > 0 {
		p.Width = max(1, v.Width-stampWidth)
	}
	if err := out.Flush(); err != nil {
		return err
	}

	var calls view.CallTimes
	for page, err := range thread.ByTime(showWindow) {
		if err != nil {
			return err
		}
		for _, e := range page {
			calls.Add(e)
			if all || !p.routine.Add(e) {
				p.endRoutine()
				p.entry(e)
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	p.endRoutine()
	p.section("Time by phase", p.TimeByPhase(thread.Thread.Tally))
	p.section("Time by call", p.TimeByCall(calls))
	return nil
}

// threadPrinter takes entries in the order of time, but for a rare late call. A failed write shows when out is flushed.
type threadPrinter struct {
	view.View
	out *bufio.Writer
	// agent has the start of the run that the entries have got to.
	agent   meanwhile.Agent
	day     string
	routine view.Routine
}

func (p *threadPrinter) print(lines ...string) {
	for _, line := range lines {
		_, _ = p.out.WriteString(line + "\n")
	}
}

func (p *threadPrinter) section(title string, lines []string) {
	if len(lines) > 0 {
		p.print(append([]string{"", title}, lines...)...)
	}
}

func (p *threadPrinter) entry(e history.Entry) {
	if e.Kind == history.Start {
		p.agent.StartedAt = e.At
	}
	p.dated(e.At, p.Entry(p.agent, e)...)
}

func (p *threadPrinter) endRoutine() {
	if line := p.RoutineLine(p.routine); line != "" {
		p.dated(p.routine.Start, line)
	}
	for _, e := range p.routine.Short {
		p.entry(e)
	}
	p.routine = view.Routine{}
}

func (p *threadPrinter) dated(at time.Time, lines ...string) {
	at = at.Local()
	if day := at.Format(time.DateOnly); day != p.day {
		p.day = day
		p.print(day)
	}
	margin := at.Format(time.TimeOnly) + "  "
	for _, line := range lines {
		p.print(margin + line)
		margin = strings.Repeat(" ", stampWidth)
	}
}
