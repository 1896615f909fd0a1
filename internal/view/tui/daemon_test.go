package tui

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// rig is a real daemon with 500 agents. What it starts ends with the test.
type rig struct {
	testing.TB
	client wire.Client
	wg     sync.WaitGroup
}

func newRig(tb testing.TB) *rig {
	dir, err := os.MkdirTemp("", "mw") // short, for the socket
	if err != nil {
		tb.Fatal(err)
	}
	r := &rig{TB: tb, client: wire.Client{Home: home.Under(dir)}}
	tb.Cleanup(func() {
		r.wg.Wait()
		os.RemoveAll(dir)
	})
	ready := make(chan error, 2)
	r.wg.Go(func() {
		ready <- daemon.Run(tb.Context(), daemon.Options{Home: r.client.Home, IdleExit: daemon.IdleExit, Ready: func() { ready <- nil }})
	})
	if err := <-ready; err != nil {
		tb.Fatal(err)
	}
	var events []meanwhile.Event
	for _, a := range crowd(500) {
		events = append(events, meanwhile.Event{Agent: a.ID, Kind: meanwhile.KindStart, Name: a.Name, Parent: a.Parent, Label: a.Label, Project: a.Project})
	}
	r.send(events...)
	return r
}

// send returns once the events are committed, as a hook does.
func (r *rig) send(events ...meanwhile.Event) {
	batch := make([]event.Event, len(events))
	for i, e := range events {
		batch[i].Event = e
	}
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	if _, err := r.client.Send(ctx, batch); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) dashboard(out io.Writer) {
	o := Options{Source: r.client, View: view.View{Color: true}}
	_ = run(r.Context(), o, tea.WithInput(nil), tea.WithOutput(out), tea.WithWindowSize(160, 50), tea.WithEnvironment([]string{"TERM=xterm-256color"}))
}

// writerFunc is a terminal that a test plays.
type writerFunc func(p []byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// stall starts a dashboard and a plain watch, and returns once both have data
// and are blocked on output that nobody reads.
func (r *rig) stall() {
	var blocked sync.WaitGroup
	unread := func() io.Writer {
		blocked.Add(1)
		var once sync.Once
		return writerFunc(func(p []byte) {
			if bytes.Contains(p, []byte("Map config")) {
				once.Do(blocked.Done)
				<-r.Context().Done()
			}
		})
	}
	terminal, pipe := unread(), unread()
	r.wg.Go(func() { r.dashboard(terminal) })
	r.wg.Go(func() { _ = Plain(r.Context(), Options{Source: r.client}, pipe) })
	blocked.Wait()
}

func call(i int) []meanwhile.Event {
	start := meanwhile.Event{Agent: "agent-1", Kind: meanwhile.KindToolStart, Call: fmt.Sprint(i), Tool: "Read", Digest: fmt.Sprint(i)}
	end := start
	end.Kind = meanwhile.KindToolEnd
	return []meanwhile.Event{start, end}
}

func TestViewersThatStopReadingHoldUpNoEvent(t *testing.T) {
	r := newRig(t)
	r.stall()
	for i := range 200 {
		r.send(call(i)...)
	}
}

func BenchmarkHook(b *testing.B) {
	for _, viewers := range []string{"none", "stalled"} {
		b.Run("viewers="+viewers, func(b *testing.B) {
			r := newRig(b)
			if viewers == "stalled" {
				r.stall()
			}
			for i := 0; b.Loop(); i++ {
				r.send(call(i)...)
			}
		})
	}
}

// BenchmarkFrame takes in a snapshot of 500 agents, lays out the screen and
// renders all of it to terminal output, as Bubble Tea does.
func BenchmarkFrame(b *testing.B) {
	for _, size := range [][2]int{{80, 24}, {200, 60}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			u := update{snapshot: meanwhile.Snapshot{Agents: crowd(500)}}
			d := newDesk(size[0], size[1], u.snapshot.Agents).keys(strings.Repeat("j", 250))
			d.Options.View.Color = true
			screen := uv.NewScreenBuffer(size[0], size[1])
			terminal := uv.NewTerminalRenderer(io.Discard, []string{"TERM=xterm-256color"})
			for b.Loop() {
				d.time = d.time.Add(time.Second)
				d.Update(u)
				screen.Clear()
				uv.NewStyledString(d.screen()).Draw(screen, screen.Bounds())
				terminal.Render(screen.RenderBuffer)
				_ = terminal.Flush()
			}
			if frame := b.Elapsed() / time.Duration(b.N); frame > 16*time.Millisecond {
				b.Errorf("a frame takes %v, over 16ms", frame)
			}
		})
	}
}

// BenchmarkEventToScreen times a report from before it is sent until the
// terminal is given its text. Each follows the last at once, and so waits out
// the pace between snapshots.
func BenchmarkEventToScreen(b *testing.B) {
	r := newRig(b)
	var awaited atomic.Pointer[[]byte]
	seen := make(chan struct{}, 1)
	r.wg.Go(func() {
		r.dashboard(writerFunc(func(p []byte) {
			if text := awaited.Load(); text != nil && bytes.Contains(p, *text) && awaited.CompareAndSwap(text, nil) {
				seen <- struct{}{}
			}
		}))
	})
	var worst time.Duration
	for i := 0; b.Loop(); i++ {
		// Only cells that change are written, so every one of these does.
		word := []byte(strings.Repeat([]string{"ĀĂ", "ĒĔ"}[i%2], 4))
		awaited.Store(&word)
		e := meanwhile.Event{Agent: "agent-0", Kind: meanwhile.KindReport}
		e.Current, e.Next = fmt.Sprintf("Tracing the %s loader.", word), fmt.Sprintf("Verify part %d.", i)
		start := time.Now()
		r.send(e)
		select {
		case <-seen:
		case <-time.After(time.Minute):
			b.Fatal("the report did not reach the screen")
		}
		worst = max(worst, time.Since(start))
	}
	b.ReportMetric(float64(worst.Milliseconds()), "worst-ms")
	if worst > 250*time.Millisecond {
		b.Errorf("an event took %v to the screen, over 250ms", worst)
	}
}
