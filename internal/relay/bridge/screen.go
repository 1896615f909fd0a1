package bridge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// frame is the least time between two drawings, and tick the most while a
	// timer is on screen.
	frame = 100 * time.Millisecond
	tick  = 400 * time.Millisecond
)

// screen pushes the rows and cards of one tree of agents. Only layout is
// shared with the goroutine that draws.
type screen struct {
	daemon   wire.Client
	out      *output
	root     string
	language string
	color    bool
	inline   bool
	layout   atomic.Pointer[layout]

	rows   []string
	row    string
	labels map[string]string
	// Reports from before opened have had their cards from an earlier bridge.
	opened time.Time
	carded map[string]time.Time
}

type layout struct {
	columns, rowColumns int
	rowed               []string
}

func (b *bridge) language() string {
	return relay.Settings(b.env, b.session.Project).Get(config.Language)
}

// show starts to draw the session, or changes the layout.
func (b *bridge) show(r request) {
	if b.screen != nil {
		b.screen.layout.Store(&layout{r.Columns, r.RowColumns, r.Rowed})
		return
	}
	if b.session.Root == "" {
		return
	}
	s := &screen{
		daemon: wire.Client{Home: b.env.Home}, out: b.out, root: b.session.Root, inline: r.Inline,
		language: b.language(), color: b.env.Getenv("NO_COLOR") == "", opened: b.env.Now, carded: map[string]time.Time{},
	}
	s.layout.Store(&layout{r.Columns, r.RowColumns, r.Rowed})
	b.screen = s
	b.run(s.run)
}

func (s *screen) run(ctx context.Context) {
	// Ended agents too: one may check in and end between two frames.
	feed := wire.Feed{Source: s.daemon, Query: wire.Query{All: true, Tree: s.root}, Pace: frame}
	for snapshot, err := range feed.Snapshots(ctx) {
		if err != nil {
			snapshot.Agents = nil // rows that nobody confirms are taken down
		}
		s.draw(slices.Clone(snapshot.Agents))
		feed.Heartbeat = 0
		if len(s.rows)+len(s.labels)+len(s.row) > 0 {
			feed.Heartbeat = tick
		}
	}
}

func (s *screen) draw(agents []meanwhile.Agent) {
	layout := s.layout.Load()
	v := view.View{Language: s.language, Width: layout.columns, Color: s.color, Now: time.Now()}
	if layout.rowed != nil {
		v.Color = false
		lines, labels := v.Band(s.root, agents, layout.rowed)
		v.Width = cmp.Or(layout.rowColumns, layout.columns)
		s.drawBand(lines, labels, v.RootRow(s.root, agents))
		return
	}
	for i, a := range agents {
		r := a.Checkin.Report
		if r == nil || s.inline {
			continue
		}
		if r.At.After(s.opened) && r.At.After(s.carded[a.ID]) {
			s.carded[a.ID] = r.At
			// A transcript is not redrawn, so an age would soon be wrong.
			undated := *r
			undated.At = time.Time{}
			s.out.send(push{Kind: pushCard, Lines: v.Card(a, undated)})
		}
		agents[i].Checkin.Report = nil // or the rows would repeat the card
	}
	if rows := v.StatusLine(s.root, agents); !slices.Equal(rows, s.rows) {
		s.rows = rows
		s.out.send(push{Kind: pushRows, Lines: rows})
	}
}

// drawBand always pushes the first, which replaces that of an earlier session.
func (s *screen) drawBand(lines []string, labels map[string]string, row string) {
	if s.labels == nil || !slices.Equal(lines, s.rows) || !maps.Equal(labels, s.labels) || row != s.row {
		s.rows, s.labels, s.row = lines, labels, row
		s.out.send(push{Kind: pushBand, Lines: lines, Labels: labels, Row: row})
	}
}
