package relay

import (
	"cmp"
	"context"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/git"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/system/tmux"
)

// place says where a main agent works as its turn begins and ends, and where it runs as that begins.
func place(e *event.Event, dir string, getenv func(string) string) {
	if e.Parent != "" || e.Inferred || e.Kind != meanwhile.KindStart && e.Kind != meanwhile.KindFinishing {
		return
	}
	checkout := git.Find(dir)
	e.Branch, e.Repository = cmp.Or(e.Branch, checkout.Branch), checkout.Repository
	if e.Kind != meanwhile.KindStart || e.PID == 0 {
		return
	}
	e.Terminal = &meanwhile.Terminal{PID: e.PID}
	socket := tmux.Socket(getenv("TMUX"))
	if socket == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), Deadline())
	defer cancel()
	// Not by TMUX_PANE, which a shared server or a nested program inherits from another pane.
	panes, _ := tmux.Panes(ctx, socket)
	for _, pane := range panes {
		if proc.RunsOn(e.PID, pane.TTY) {
			*e.Terminal = meanwhile.Terminal{PID: e.PID, Place: pane.Place, Socket: socket, Pane: pane.ID, PanePID: pane.PID}
		}
	}
}
