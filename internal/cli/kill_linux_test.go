package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// worker is what one agent of the load sent and was sent.
type worker struct {
	id       string
	tokens   int64
	reminded []time.Time // when each boundary that brought a reminder was sent, and when it was answered
}

// emitter returns a function that passes one event through a running emit.
func (in *instance) emitter() func(meanwhile.Event) meanwhile.Reply {
	cmd, stdin, stdout := in.startEmit()
	in.Cleanup(func() { stdin.Close(); _ = cmd.Wait() })
	events, replies := json.NewEncoder(stdin), json.NewDecoder(stdout)
	return func(e meanwhile.Event) (reply meanwhile.Reply) {
		if events.Encode(e) != nil || replies.Decode(&reply) != nil {
			reply.Error = "emit has gone"
		}
		return reply
	}
}

func TestAHundredKillsLoseNoEventAndDoubleNoReminder(t *testing.T) {
	const kills, emitters, agentsEach = 100, 4, 10
	in := newRacingInstance(t)
	daemon := wire.Client{Home: in.home}
	var acknowledged, spooled, reminders atomic.Int64
	var stop atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop.Store(true)

	var workers []*worker
	for range emitters {
		emit := in.emitter()
		send := func(w *worker, e meanwhile.Event) []meanwhile.Directive {
			e.Agent, e.Parent = w.id, "main"
			reply := emit(e)
			switch {
			case reply.Error == "":
				acknowledged.Add(1)
			case strings.HasSuffix(reply.Error, "the event is spooled"):
				spooled.Add(1)
			case !stop.Swap(true):
				t.Errorf("%s: %s", e.Kind, reply.Error)
			}
			return reply.Directives
		}
		for range agentsEach {
			workers = append(workers, &worker{id: fmt.Sprint("kid", len(workers))})
		}
		mine := workers[len(workers)-agentsEach:]
		wg.Go(func() {
			for i := 0; !stop.Load(); i++ {
				w := mine[i%agentsEach]
				w.tokens++
				send(w, meanwhile.Event{Kind: meanwhile.KindUsage, InputTokens: 1})
				sentAt := time.Now()
				for range send(w, meanwhile.Event{Kind: meanwhile.KindBoundary}) {
					reminders.Add(1)
					w.reminded = append(w.reminded, sentAt, time.Now())
					// Half of them never answer, and so go through the back-off.
					if i%2 == 0 {
						send(w, meanwhile.Event{Kind: meanwhile.KindReport, Current: fmt.Sprintf("Rewriting loader%d.go", i), Next: fmt.Sprintf("Run Test%d", i)})
					}
				}
			}
		})
	}
	// Each reading folds the backlog, so that some kills fall inside a transaction.
	wg.Go(func() {
		for poll := time.Tick(10 * time.Millisecond); !stop.Load(); <-poll {
			_, _ = daemon.Stats(t.Context())
		}
	})

	killed := 0
	for n := range kills {
		enough := acknowledged.Load() + int64(1+n%40)
		var status wire.Status
		if !eventually(func() bool {
			status, _ = daemon.Status(t.Context())
			return t.Failed() || status.PID != 0 && status.PID != killed && acknowledged.Load() >= enough
		}) || t.Failed() {
			t.Fatalf("no daemon served the load after %d kills", n)
		}
		killed = status.PID
		in.must(syscall.Kill(killed, syscall.SIGKILL))
	}
	stop.Store(true)
	wg.Wait()

	agents := in.agents()
	for _, w := range workers {
		if a := agents[w.id]; a.InputTokens != w.tokens || a.Checkin.AskedCount != len(w.reminded)/2 {
			t.Errorf("%s sent %d tokens and got %d reminders; the daemon counts %d and %d", w.id, w.tokens, len(w.reminded)/2, a.InputTokens, a.Checkin.AskedCount)
		}
		for i := 2; i < len(w.reminded); i += 2 {
			if most := w.reminded[i+1].Sub(w.reminded[i-2]); most < time.Second {
				t.Errorf("%s was reminded twice within %v", w.id, most)
			}
		}
		thread, err := daemon.Thread(t.Context(), w.id)
		in.must(err)
		kinds := map[history.Kind]int{}
		for _, e := range thread.History {
			kinds[e.Kind]++
		}
		if kinds[history.Start] != 1 || kinds[history.Remind]-kinds[history.Undelivered] != len(w.reminded)/2 {
			t.Errorf("%s got %d reminders, and its history holds %v", w.id, len(w.reminded)/2, kinds)
		}
	}
	t.Logf("%d events acknowledged, %d spooled, %d reminders", acknowledged.Load(), spooled.Load(), reminders.Load())
	if spooled.Load() == 0 || reminders.Load() == 0 {
		t.Error("the run proves nothing without a request cut off and a reminder")
	}
}
