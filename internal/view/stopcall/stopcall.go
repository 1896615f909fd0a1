// Package stopcall is what the dashboard and the page share of stopping an
// agent's call. Like the commands' other messages, its words are English.
package stopcall

import (
	"cmp"
	"context"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Source is a source of agents that run on this machine, as a fleet's do not.
type Source interface {
	// CallToStop says what StopCall would end, or why it would be refused.
	CallToStop(ctx context.Context, agent string) (wire.CallPreview, error)
	StopCall(ctx context.Context, agent string, preview wire.CallPreview) error
}

// Offered reports whether a has a call open, or one in the background.
func Offered(a meanwhile.Agent) bool {
	return len(a.BackgroundCalls) > 0 || a.Activity != nil && a.Activity.Phase == meanwhile.PhaseTool
}

// Warning says what stopping a call will end.
func Warning(v view.View, p wire.CallPreview) string {
	call := view.Join(safe(p.Label), name(p), v.Duration(v.Now.Sub(p.Since)))
	return call + ". This ends " + safe(p.Programs()) + ". The call fails, and the agent goes on."
}

// Done answers the person who has stopped a call.
func Done(p wire.CallPreview) string {
	return "Stopped the call: " + name(p) + ". The agent goes on."
}

func name(p wire.CallPreview) string { return safe(cmp.Or(p.About, p.Tool)) }

func safe(text string) string { return view.View{}.Fit(text, 1)[0] }
