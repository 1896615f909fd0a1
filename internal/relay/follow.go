package relay

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
)

const (
	// followInterval is how often files are read while an agent is at work.
	followInterval = 200 * time.Millisecond
	// idleInterval is the same while only background commands run, which may be for days.
	idleInterval = time.Second
	// linger is how long files are read after the last work: they are written after the hooks.
	linger        = time.Second
	followTimeout = 5 * time.Second
)

func followerLock(h home.Home, s harness.Session) string {
	sum := sha256.Sum256([]byte(s.Root))
	return h.Session(s.PID, fmt.Sprintf("follower-%x.lock", sum[:8]))
}

// transcriptEntry holds where the session's hooks last said that its transcript is.
func transcriptEntry(h home.Home, s harness.Session) harness.Ledger {
	return harness.LedgerOf(h, s.PID).At("transcript", s.Root)
}

// EnsureFollower starts the session's follower unless it runs. The follower
// is a process apart from the daemon because it reads agents' text, and only
// a child of the harness knows which environment values to scrub from that.
func EnsureFollower(adapter harness.Adapter, env harness.Env, s harness.Session) error {
	if adapter.Follow == nil || s.PID == 0 || s.Transcript == "" {
		return nil
	}
	if entry := transcriptEntry(env.Home, s); entry.Get() != s.Transcript {
		_ = entry.Put(s.Transcript) // without it only a move is missed
	}
	lock := flock.New(followerLock(env.Home, s), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	lock.Close()
	if err == nil && !free {
		return nil
	}
	session, err := json.Marshal(s)
	if err != nil {
		return err
	}
	_, err = proc.Detach(env.Executable, []string{"follow", adapter.Name, string(session)}, slices.Concat(env.Environ, env.Home.Environ))
	return err
}

// ensureLookouts comes after the events are sent, since the daemon that they
// start is what asks for lookouts.
func ensureLookouts(daemon wire.Client, events []event.Event) {
	last := 0
	for i := range events {
		e := &events[i]
		if e.PID == 0 || e.PID == last || daemon.Executable == "" {
			continue
		}
		last = e.PID
		if err := lookout.Ensure(daemon.Home, daemon.Executable, proc.ID{PID: e.PID, Start: e.PIDStart, Space: proc.Here()}); err != nil {
			daemon.Home.Logf("starting a lookout: %v", err)
		}
	}
}

// Follow turns a session's files into events until the session has no live
// agent or the daemon goes away. The session's next hook starts it again.
func Follow(ctx context.Context, adapter harness.Adapter, env harness.Env, s harness.Session) error {
	path := followerLock(env.Home, s)
	if err := home.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	lock := flock.New(path)
	defer lock.Close()
	wait, done := context.WithTimeout(ctx, Deadline()) // a hook may be testing the lock
	defer done()
	if locked, _ := lock.TryLockContext(wait, followInterval/10); !locked {
		return nil
	}

	daemon := wire.Client{Home: env.Home}
	trees := make(chan []meanwhile.Agent)
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	wg.Go(func() {
		defer close(trees)
		feed := wire.Feed{Source: daemon, Query: wire.Query{Tree: s.Root}, Pace: followInterval / 2}
		for snapshot, err := range feed.Snapshots(ctx) {
			if err != nil {
				return
			}
			select {
			case trees <- slices.DeleteFunc(snapshot.Agents, func(a meanwhile.Agent) bool { return a.State.Ended() }):
			case <-ctx.Done():
			}
		}
	})

	follower := adapter.Follow(env, s)
	var agents []meanwhile.Agent
	for workedAt := time.Now(); ; {
		working := slices.ContainsFunc(agents, func(a meanwhile.Agent) bool { return a.State != meanwhile.StateIdle })
		var next <-chan time.Time
		switch {
		case working || time.Since(workedAt) < linger:
			next = time.After(followInterval)
		case len(agents) == 0:
			return nil
		case slices.ContainsFunc(agents, func(a meanwhile.Agent) bool { return len(a.BackgroundCalls) > 0 }):
			next = time.After(idleInterval)
		}
		var answered bool
		select {
		case agents, answered = <-trees:
			if !answered {
				return nil
			}
		case <-next:
		}
		env.Now = time.Now()
		if working {
			workedAt = env.Now
		}
		if moved := transcriptEntry(env.Home, s).Get(); moved != "" && moved != s.Transcript {
			s.Transcript = moved
			follower = adapter.Follow(env, s)
		}
		events, _ := Prepare(env, harness.Call{Session: s, Events: follower.Poll(env.Now, agents)})
		send, sent := context.WithTimeout(ctx, followTimeout)
		_, err := Send(send, daemon, events)
		sent()
		if err != nil {
			return err
		}
	}
}
