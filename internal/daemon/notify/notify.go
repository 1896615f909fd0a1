// Package notify tells the user of incidents on the desktop and by webhook.
package notify

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

// Notification is one incident. It is also the webhook's JSON, less "text".
type Notification struct {
	// Incident is needs-you, inactive, repeating, lost or checkin.
	Incident string `json:"incident"`
	Agent    string `json:"agent"`
	Title    string `json:"title"`
	Message  string `json:"message"`
}

// For returns the notification that an entry calls for, given its agent as it
// is now: an incident that is already over calls for none.
func For(v view.View, a meanwhile.Agent, e history.Entry, checkins bool) (Notification, bool) {
	n := Notification{Agent: a.ID, Title: a.Name}
	if a.Project != "" {
		n.Title += " · " + filepath.Base(a.Project)
	}
	v.Now = e.At
	standing := func(raised *meanwhile.Signal) bool {
		return slices.ContainsFunc(a.Signals, func(s meanwhile.Signal) bool { return s.Code == raised.Code && s.About == raised.About })
	}
	switch s := e.Signal; {
	case e.State == meanwhile.StateNeedsInput && a.State == e.State:
		n.Incident = "needs-you"
	case e.State == meanwhile.StateLost && a.State == e.State:
		n.Incident = "lost"
	case s != nil && s.Process == meanwhile.ProcessInactive && standing(s):
		n.Incident = "inactive"
	case s != nil && s.Code == meanwhile.SignalRepeating && standing(s):
		n.Incident = "repeating"
	case e.Report != nil && checkins:
		n.Incident = "checkin"
	default:
		return n, false
	}
	n.Message = strings.Join(v.Entry(withoutDetail(a, e)), "\n")
	if a.Label != "" {
		n.Message += "\n" + a.Label
	}
	return n, true
}

// withoutDetail leaves labels as the only text, apart from a check-in: a notification may leave the machine.
func withoutDetail(a meanwhile.Agent, e history.Entry) (meanwhile.Agent, history.Entry) {
	if e.Signal != nil {
		s := *e.Signal
		s.About, s.File, s.LastLine = "", "", ""
		e.Signal = &s
	}
	return meanwhile.Agent{ID: a.ID, Parent: a.Parent, Name: a.Name, Label: a.Label, State: a.State, StartedAt: a.StartedAt}, e
}
