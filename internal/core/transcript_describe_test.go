package core_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
)

// words collects the parts of a description.
type words []string

// add appends a part, unless its first argument is a zero value.
func (w *words) add(format string, args ...any) {
	switch args[0] {
	case "", 0, int64(0):
	default:
		*w = append(*w, fmt.Sprintf(format, args...))
	}
}

func (w *words) flag(set bool, name string) {
	if set {
		*w = append(*w, name)
	}
}

func (w words) String() string { return strings.Join(w, " ") }

func describe(a meanwhile.Agent, timer func(time.Time) time.Duration) string {
	w := words{a.ID + ":"}
	w.flag(a.State != meanwhile.StateRunning, string(a.State))
	if !a.YourTurnSince.IsZero() {
		w.add("(your turn %v)", timer(a.YourTurnSince))
	}
	if a.Error != nil {
		w.add("%d", a.Error.ProviderStatus)
	}
	if a.Input != nil {
		w.add("%s", a.Input.Reason)
		w.add("%v", timer(a.Input.Since))
	}
	if a.Activity != nil {
		w = append(w, describeActivity(a.Activity, timer)...)
	}
	for _, c := range a.BackgroundCalls {
		w.add("& %s %v", c.Tool, timer(c.Since))
	}
	w.add("%q", a.Label)
	if c := a.Changes; c != nil {
		w.add("| %d files +%d -%d %q", c.Files, c.Added, c.Removed, c.Recent)
	}
	if s := a.Session; s.Files > 0 || s.CostUSD > 0 {
		w.add("| %s %+v", "session", s)
	}
	if c := a.Checkin; c.State != meanwhile.CheckinOff || a.Parent != "" {
		w.add("| %s", c.State)
		w.add("(%s)", c.Reason)
		w.add("%[2]d/%[1]d", c.AskedCount, c.AnsweredCount)
	}
	w.add("| aside %s", string(a.Checkin.Aside))
	if r := a.Checkin.Report; r != nil {
		w.add("| by %s", string(r.Via))
		w.add("| %q", strings.Trim(strings.Join([]string{r.Current, r.Why, r.Found, r.Next}, "/"), "/"))
	}
	for _, s := range a.Signals {
		w.add("! %s", s.Code)
		w.add("%s", s.Tool)
		w.add("%s", string(s.Process))
		if !s.InactiveSince.IsZero() {
			w.add("for %v", timer(s.InactiveSince))
		}
		w.add("[%s]", strings.Join(s.Programs, " "))
		w.add("x%d", s.Count)
		w.add("with %s %s", s.WithLabel, s.File)
		w.add("of %d for %v", s.Calls, timer(s.Since))
	}
	return w.String()
}

func describeActivity(a *meanwhile.Activity, timer func(time.Time) time.Duration) words {
	w := words{string(a.Phase)}
	w.add("%s", a.Tool+a.Reason+a.Mode)
	w.add("%q", a.About)
	w.flag(!a.LimitResetsAt.IsZero(), "until "+a.LimitResetsAt.Format(time.TimeOnly))
	w.add("attempt %d", a.Attempt)
	w.add("after %dms", a.RetryDelayMs)
	if a.Error != nil {
		w.add("%s %d %q", a.Error.Code, a.Error.ProviderStatus, a.Error.Message)
	}
	var children []string
	for _, c := range a.Agents {
		child := words{c.Name, string(c.LastPhase)}
		child.add("%s", c.LastToolName)
		child.flag(c.NeedsInput, "needs-input")
		children = append(children, child.String())
	}
	w.add("%d [%s]", a.SubagentCount, strings.Join(children, ", "))
	w.flag(a.Inferred, "(inferred)")
	w.add("%v", timer(a.Since))
	return w
}
