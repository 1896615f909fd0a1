package demo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	nameWidth = 9
	// rowInterval is how often the parent's row is repeated while it waits.
	rowInterval = 6 * time.Second
)

// narrate prints what the daemon knows, as it changes, until the parent has ended.
func narrate(ctx context.Context, daemon wire.Client, v view.View, out io.Writer) error {
	if v.Width > 0 {
		v.Width = max(1, v.Width-nameWidth)
	}
	before := map[string]meanwhile.Agent{}
	var rowAt time.Time
	for query := (wire.Query{All: true}); ; {
		s, err := daemon.Snapshot(ctx, query)
		if err != nil {
			return err
		}
		query.After, v.Now = &s.Revision, time.Now()
		for _, a := range s.Agents {
			lines := news(v, before[a.ID], a)
			if a.ID == parentID && (phase(a) != phase(before[a.ID]) || v.Now.Sub(rowAt) >= rowInterval) && a.Activity != nil {
				lines, rowAt = append(lines, v.Row(a)), v.Now
			}
			before[a.ID] = a
			for i, line := range lines {
				name := a.Name
				if i > 0 {
					name = ""
				}
				fmt.Fprintf(out, "%-*s%s\n", nameWidth, name, line)
			}
		}
		if before[parentID].State.Ended() {
			return nil
		}
	}
}

func phase(a meanwhile.Agent) meanwhile.Phase {
	if a.Activity == nil {
		return ""
	}
	return a.Activity.Phase
}

func news(v view.View, was, is meanwhile.Agent) (lines []string) {
	if was.ID == "" {
		lines = append(lines, "task: "+is.Label)
	}
	if is.Checkin.AskedCount > was.Checkin.AskedCount {
		lines = append(lines, "quiet for too long: asked for a check-in")
	}
	if r := is.Checkin.Report; r != nil && (was.Checkin.Report == nil || !r.At.Equal(was.Checkin.Report.At)) {
		lines = append(lines, v.Card(is, *r)...)
	}
	if is.Activity != nil && slices.ContainsFunc(is.Signals, func(s meanwhile.Signal) bool { return isNews(s, was) }) {
		lines = append(lines, v.Row(is))
	}
	if is.State.Ended() && !was.State.Ended() {
		lines = append(lines, string(is.State))
	}
	return lines
}

func isNews(s meanwhile.Signal, was meanwhile.Agent) bool {
	return s.Process != meanwhile.ProcessUnknown && !slices.ContainsFunc(was.Signals, func(old meanwhile.Signal) bool {
		return old.Code == s.Code && old.Process == s.Process
	})
}
