// Package notify tells the user of incidents on the desktop and by webhook.
package notify

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

// Notification is one incident. It is also the webhook's JSON, less a service's own fields.
type Notification struct {
	// Incident is needs-you, finished, failed, inactive, repeating, many-files, spend, lost, checkin or test.
	Incident string `json:"incident"`
	Agent    string `json:"agent"`
	Session  string `json:"session"`
	Title    string `json:"title"`
	Message  string `json:"message"`
}

// Options is what the user wants to hear of, and where.
type Options struct {
	Checkins      bool
	FinishedAfter time.Duration
	// Local says that it stays on this machine, and so may hold more than labels.
	Local bool
}

// For returns the notification that an entry calls for, given its agent and that one's
// main agent as they are now: an incident that is already over calls for none.
func For(v view.View, session, a meanwhile.Agent, e history.Entry, o Options) (Notification, bool) {
	n := Notification{Incident: incident(a, e, o), Agent: a.ID, Session: session.ID, Title: title(v, session, a, o)}
	v.Now = e.At
	switch n.Incident {
	case "":
		return n, false
	case "finished":
		n.Message = v.Finished(e.DurationMs)
	case "failed":
		cause := a.Error
		if cause != nil && !o.Local {
			cause = &meanwhile.RetryError{Code: cause.Code, ProviderStatus: cause.ProviderStatus}
		}
		n.Message = v.Failed(cause)
	default:
		n.Message = strings.Join(v.Entry(withoutDetail(a, e)), "\n")
	}
	if n.Incident == "needs-you" && o.Local && a.Input != nil {
		n.Message = view.Join(n.Message, oneLine(v, a.Input.About))
	}
	return n, true
}

func incident(a meanwhile.Agent, e history.Entry, o Options) string {
	s := e.Signal
	stands := s != nil && slices.ContainsFunc(a.Signals, func(now meanwhile.Signal) bool { return now.Code == s.Code && now.About == s.About })
	entered := func(state meanwhile.State) bool {
		return e.Kind == history.State && e.State == state && a.State == state
	}
	switch {
	case entered(meanwhile.StateNeedsInput):
		return "needs-you"
	case entered(meanwhile.StateLost):
		return "lost"
	case entered(meanwhile.StateFailed) && a.Parent == "":
		return "failed"
	case e.Kind == history.YourTurn && e.State == meanwhile.StateIdle && a.State == e.State &&
		!a.YourTurnSince.IsZero() && e.DurationMs >= o.FinishedAfter.Milliseconds():
		return "finished"
	case stands && s.Process == meanwhile.ProcessInactive:
		return "inactive"
	case stands && (s.Code == meanwhile.SignalRepeating || s.Code == meanwhile.SignalManyFiles || s.Code == meanwhile.SignalSpend):
		return string(s.Code)
	case e.Report != nil && o.Checkins:
		return "checkin"
	}
	return ""
}

// title is the agent's task, its session's title and the project's folder.
func title(v view.View, session, a meanwhile.Agent, o Options) string {
	var within, branch, folder string
	if session.ID != a.ID {
		within = session.Label
	}
	if o.Local && session.Label == "" {
		branch = session.Branch
	}
	if project := cmp.Or(a.Project, session.Project); project != "" {
		folder = filepath.Base(project)
	}
	own := cmp.Or(a.Label, a.Name)
	if session.ID == a.ID && branch != "" {
		own = "" // every main agent has the same name
	}
	return oneLine(v, view.Join(own, within, branch, folder))
}

func oneLine(v view.View, text string) string { return strings.Join(v.Fit(text, 1), "") }

// withoutDetail leaves labels as the only text, apart from a check-in: a notification may leave the machine.
func withoutDetail(a meanwhile.Agent, e history.Entry) (meanwhile.Agent, history.Entry) {
	if e.Signal != nil {
		s := *e.Signal
		s.About, s.File, s.LastLine = "", "", ""
		e.Signal = &s
	}
	return meanwhile.Agent{ID: a.ID, Parent: a.Parent, Name: a.Name, Label: a.Label, State: a.State, StartedAt: a.StartedAt}, e
}

// Supersedes reports whether later shows that e's incident is over.
func Supersedes(later, e history.Entry) bool {
	switch {
	case later.Agent != e.Agent:
		return false
	case e.Kind == history.State:
		return later.Kind == history.State
	case e.Kind == history.YourTurn:
		return later.Kind == history.YourTurn || later.Kind == history.State && later.State != e.State
	case e.Signal != nil && later.Signal != nil:
		// One of unknown processes is another of its calls that has become long.
		return later.Signal.Code == e.Signal.Code && later.Signal.Process != meanwhile.ProcessUnknown
	}
	return false
}
