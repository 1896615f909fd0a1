package doctor

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/view"
)

// Print writes the report for a person: the facts, then what to do.
func (r Report) Print(w io.Writer, v view.View) {
	fact := func(label, value string) {
		if value != "" {
			fmt.Fprintf(w, "  %-12s %s\n", label, redact.Plain(value))
		}
	}
	for _, h := range r.Harnesses {
		if !h.found() {
			fmt.Fprintf(w, "%s: not found (no %s on PATH)\n\n", h.Title, h.Name)
			continue
		}
		fmt.Fprintln(w, strings.TrimSpace(h.Title+" "+h.Version))
		fact("program", cmp.Or(h.Path, "not on PATH"))
		attached, last := "no", "none"
		if h.Attached {
			attached = "yes, in " + strings.Join(h.Installs, " and ")
		}
		if !h.LastEvent.IsZero() {
			last = v.Duration(v.Now.Sub(h.LastEvent)) + " ago"
		}
		fact("attached", attached)
		fact("last event", last)
		fact("shows", phaseList(h.Shows))
		fact("infers", phaseList(h.Infers))
		fact("cannot show", phaseList(h.CannotShow))
		for _, limit := range h.Limits {
			fact("limit", limit)
		}
		fmt.Fprintln(w)
	}

	fmt.Fprintln(w, "meanwhile", r.Version)
	daemon := "not running; it starts when needed"
	if d := r.Daemon; d.Running {
		daemon = fmt.Sprintf("running: %s, up %s, live agents: %d", d.Process(), v.Duration(v.Now.Sub(d.StartedAt)), d.Agents)
	}
	fact("daemon", daemon)
	fact("spool", fmt.Sprintf("%d waiting", r.Daemon.Spooled))
	fact("check-ins", fmt.Sprintf("%s, after %s, for %s", r.Config.Checkins, r.Config.After, r.Config.Scope))
	fact("config", r.Config.File)
	fact("state", r.Daemon.StateDir)
	for _, d := range r.Notifications {
		fact(d.Channel, "test notification: "+d.Outcome)
	}
	fmt.Fprintln(w)
	for _, f := range r.Findings {
		PrintFinding(w, f.Finding)
	}
	if len(r.Findings) == 0 {
		fmt.Fprintln(w, "No problem found.")
	}
}

// PrintFinding writes a finding and its fix.
func PrintFinding(w io.Writer, f harness.Finding) {
	fmt.Fprintf(w, "%s: %s\n    fix: %s\n", f.Severity, redact.Plain(f.Message), redact.Plain(f.Fix))
}

func phaseList(phases []meanwhile.Phase) string {
	names := make([]string, len(phases))
	for i, p := range phases {
		names[i] = string(p)
	}
	return strings.Join(names, ", ")
}
