package fleet_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/clock"
)

// simulated is a host with a real engine and publisher, and no journal.
type simulated struct{ *engine.Engine }

func (s simulated) Snapshot() meanwhile.Snapshot { return s.Engine.Snapshot(core.Filter{All: true}) }

// BenchmarkFleet has each of 1,000 agents start a call about once a second for
// ten seconds, and measures how long each takes to be in a viewer's snapshot.
func BenchmarkFleet(b *testing.B) {
	const hosts, agents, calls = 50, 20, 10
	url := serve(b, &server.Options{})
	viewer := must(fleet.Open(b.Context(), fleet.Config{URL: url}))
	defer viewer.Close()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()

	var all []simulated
	for h := range hosts {
		now := clock.Resume(clock.Anchor{}, 0).Now
		s := simulated{engine.New(engine.Options{Machine: core.New(now(), "", "", core.Header{}, nil), Now: now, Journal: &engine.Memory{}})}
		all = append(all, s)
		running.Go(func() { fleet.Publish(ctx, fleet.Config{URL: url, Host: strconv.Itoa(h)}, s, func(error) {}) })
	}
	eventually(b, "every host", func() bool { return len(viewer.Snapshot(false).Hosts) == hosts })

	var delays []time.Duration
	for round := 0; b.Loop(); round++ {
		var mu sync.Mutex
		sent := map[string][]time.Time{} // by HOST/ID, in the order of the calls
		for n := range hosts * agents {
			running.Go(func() {
				random := rand.New(rand.NewPCG(1, uint64(n)))
				id, key := strconv.Itoa(n%agents), fmt.Sprintf("%d/%d", n/agents, n%agents)
				for call := range calls {
					<-time.After(time.Duration(random.Int64N(int64(2 * time.Second))))
					e := event.New(id, meanwhile.KindToolStart)
					e.Tool = strconv.Itoa(round*calls + call)
					mu.Lock()
					sent[key] = append(sent[key], time.Now())
					mu.Unlock()
					must(all[n/agents].Handle([]event.Event{event.New(id, meanwhile.KindBoundary), e}))
				}
			})
		}
		// A call that was overtaken counts as seen when a later one is.
		seen := map[string]int{}
		for want := len(delays) + hosts*agents*calls; len(delays) < want; {
			s := viewer.Snapshot(false)
			mu.Lock()
			for _, a := range fleet.Qualify(s.Agents) {
				call, _ := strconv.Atoi(a.Activity.Tool)
				for ; seen[a.ID] <= call-round*calls; seen[a.ID]++ {
					delays = append(delays, time.Since(sent[a.ID][seen[a.ID]]))
				}
			}
			mu.Unlock()
			<-time.After(16 * time.Millisecond) // a frame
		}
	}
	slices.Sort(delays)
	b.ReportMetric(float64(delays[len(delays)/2].Milliseconds()), "p50-ms")
	b.ReportMetric(float64(delays[len(delays)*99/100].Milliseconds()), "p99-ms")
}
