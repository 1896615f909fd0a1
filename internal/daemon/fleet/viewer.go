package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/meanwhile/meanwhile"
)

// Viewer follows every host's agents. It is safe for concurrent use.
type Viewer struct {
	conn *nats.Conn
	js   jetstream.JetStream
	// broken holds a token once the consumer may have gone.
	broken chan struct{}
	stop   func()
	done   sync.WaitGroup

	mu       sync.Mutex
	hosts    map[string]*hostView
	revision int64
	changed  chan struct{} // closed when revision rises
}

type hostView struct {
	live, ended hostPart
	seenAt      time.Time
	stale       bool
}

// hostPart is a host's latest message of one kind, with its agents' times moved to this machine's clock.
type hostPart struct {
	state
	behind time.Duration
}

// Open returns once it has what the server holds. The Viewer then follows the
// fleet, through the server's restarts, until it is closed.
func Open(ctx context.Context, c Config) (*Viewer, error) {
	if c.URL == "" {
		return nil, errors.New("there is no fleet: set fleet.url or MEANWHILE_FLEET_URL")
	}
	v := &Viewer{broken: make(chan struct{}, 1), hosts: map[string]*hostView{}, changed: make(chan struct{})}
	var err error
	v.conn, v.js, err = c.connect(nats.CustomInboxPrefix(viewerInbox), nats.ReconnectHandler(func(*nats.Conn) { v.breaks() }))
	if err != nil {
		return nil, err
	}
	consuming, err := v.consume(ctx)
	if err != nil {
		err = cmp.Or(v.conn.LastError(), err)
		v.conn.Close()
		return nil, fmt.Errorf("reading the fleet: %w", err)
	}
	ctx, v.stop = context.WithCancel(context.WithoutCancel(ctx))
	v.done.Go(func() { v.follow(ctx, consuming) })
	return v, nil
}

// Close ends the connection.
func (v *Viewer) Close() {
	v.stop()
	v.done.Wait()
	v.conn.Close()
}

func (v *Viewer) breaks() {
	select {
	case v.broken <- struct{}{}:
	default:
	}
}

// follow starts afresh after any break. The stream holds only the latest
// state, so that costs little, and works even if the server lost its store.
func (v *Viewer) follow(ctx context.Context, consuming jetstream.ConsumeContext) {
	tick := time.NewTicker(retryInterval)
	defer tick.Stop()
	for broken := false; ; {
		select {
		case <-ctx.Done():
			consuming.Stop()
			return
		case <-v.broken:
			broken = true
			consuming.Stop()
		case <-tick.C:
			v.age()
		}
		if broken && v.conn.IsConnected() {
			if next, err := v.consume(ctx); err == nil {
				consuming, broken = next, false
			}
		}
	}
}

// consume returns once it has read the messages that were there at its start.
func (v *Viewer) consume(ctx context.Context) (jetstream.ConsumeContext, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	stream, err := v.js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if err = createStream(ctx, v.js); err == nil {
			stream, err = v.js.Stream(ctx, streamName)
		}
	}
	if err != nil {
		return nil, err
	}
	// Messages are dated by the server's clock, which need not agree with ours.
	var skew time.Duration
	if serverNow := stream.CachedInfo().TimeStamp; !serverNow.IsZero() {
		skew = time.Since(serverNow)
	}
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		AckPolicy: jetstream.AckNonePolicy, InactiveThreshold: StaleAfter, MemoryStorage: true, Replicas: 1,
	})
	if err != nil {
		return nil, err
	}
	caughtUp := make(chan struct{})
	catchUp := sync.OnceFunc(func() { close(caughtUp) })
	if consumer.CachedInfo().NumPending == 0 {
		catchUp()
	}
	last := stream.CachedInfo().State.LastSeq
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		if meta, err := msg.Metadata(); err == nil {
			v.take(msg.Subject(), msg.Data(), meta.Timestamp.Add(skew))
			if meta.NumPending == 0 || meta.Sequence.Stream > last {
				catchUp()
			}
		}
	}, jetstream.PullHeartbeat(heartbeat), jetstream.ConsumeErrHandler(func(jetstream.ConsumeContext, error) { v.breaks() }))
	if err != nil {
		return nil, err
	}
	select {
	case <-caughtUp:
		return consuming, nil
	case <-ctx.Done():
		consuming.Stop()
		return nil, ctx.Err()
	}
}

// take believes a message only about the host that its subject names: that is
// what the server's permissions vouch for.
func (v *Viewer) take(subject string, data []byte, at time.Time) {
	sender, part, _ := strings.Cut(strings.TrimPrefix(subject, statePrefix), ".")
	s, err := decode(data)
	// With a slash in its name, a host could pass its agents off as another's.
	if err != nil || s.Host == "" || strings.Contains(s.Host, "/") || token(s.Host) != sender || part != partLive && part != partEnded {
		return
	}
	seen := make(map[string]bool, len(s.Agents))
	s.Agents = slices.DeleteFunc(s.Agents, func(a meanwhile.Agent) bool {
		repeated := seen[a.ID]
		seen[a.ID] = true
		return repeated // front ends tell agents apart by id
	})
	for i, a := range s.Agents {
		// Nor may it name a file for this machine's viewers to read.
		s.Agents[i] = share(a, s.Host, true)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	h := v.hosts[s.Host]
	if h == nil {
		h = &hostView{}
		v.hosts[s.Host] = h
	}
	into := &h.live
	if part == partEnded {
		into = &h.ended
	}
	by := behind(into.behind, s.At, at)
	for i := range s.Agents {
		shift(&s.Agents[i], by)
	}
	if at.After(h.seenAt) {
		h.seenAt = at.UTC().Truncate(time.Millisecond)
	}
	stale := time.Since(h.seenAt) > StaleAfter
	if stale != h.stale || !reflect.DeepEqual(into.Agents, s.Agents) {
		v.reviseLocked()
	}
	*into, h.stale = hostPart{s, by}, stale
}

func (v *Viewer) age() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for name, h := range v.hosts {
		switch silent := time.Since(h.seenAt); {
		case silent > retention:
			delete(v.hosts, name)
			v.reviseLocked()
		case silent > StaleAfter && !h.stale:
			h.stale = true
			v.reviseLocked()
		}
	}
}

func (v *Viewer) reviseLocked() {
	v.revision++
	close(v.changed)
	v.changed = make(chan struct{})
}

// Wait returns once the revision is another, or ctx is done.
func (v *Viewer) Wait(ctx context.Context, revision int64) {
	v.mu.Lock()
	current, changed := v.revision, v.changed
	v.mu.Unlock()
	if current == revision {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Snapshot returns every host's agents, host by host. Their ids are unique
// only within a host. all adds the ended ones.
func (v *Viewer) Snapshot(all bool) meanwhile.Snapshot {
	v.mu.Lock()
	defer v.mu.Unlock()
	s := meanwhile.Snapshot{Version: meanwhile.SnapshotVersion, Revision: v.revision, Agents: []meanwhile.Agent{}}
	for _, name := range slices.Sorted(maps.Keys(v.hosts)) {
		h := v.hosts[name]
		s.Hosts = append(s.Hosts, meanwhile.Host{Name: name, SeenAt: h.seenAt, Stale: h.stale, AcceptsCommands: h.live.AcceptsCommands})
		for _, a := range h.agents() {
			switch {
			case h.stale && a.State.Ended():
				a.YourTurnSince = time.Time{} // its ending stands, but nobody can take that turn
			case h.stale:
				a.StaleSince = h.seenAt
			}
			if all || !a.State.Ended() {
				s.Agents = append(s.Agents, a)
			}
		}
	}
	return s
}

// behind returns how far the times of a host's live agents have been moved.
func (v *Viewer) behind(host string) time.Duration {
	v.mu.Lock()
	defer v.mu.Unlock()
	if h := v.hosts[host]; h != nil {
		return h.live.behind
	}
	return 0
}

// agents merges the two parts. Between their messages an agent may be in both.
func (h *hostView) agents() []meanwhile.Agent {
	newer, older := h.live, h.ended
	if older.Revision > newer.Revision {
		newer, older = older, newer
	}
	ids := make(map[string]bool, len(newer.Agents))
	for _, a := range newer.Agents {
		ids[a.ID] = true
	}
	agents := slices.Concat(slices.DeleteFunc(slices.Clone(older.Agents), func(a meanwhile.Agent) bool { return ids[a.ID] }), newer.Agents)
	slices.SortStableFunc(agents, func(a, b meanwhile.Agent) int { return a.StartedAt.Compare(b.StartedAt) })
	return agents
}
