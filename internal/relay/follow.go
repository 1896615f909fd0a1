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
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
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

// followerLock is not the one of release 0.1.0. Its follower can outlive an
// upgrade, and does not confirm the endings that hooks now leave pending.
func followerLock(h home.Home, s harness.Session) string {
	sum := sha256.Sum256([]byte(s.Root))
	return h.Session(s.PID, fmt.Sprintf("follower-2-%x.lock", sum[:8]))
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

// Follow turns a session's files into events until none of its agents is at
// work, or the daemon goes away. The session's next hook starts it again.
func Follow(ctx context.Context, adapter harness.Adapter, env harness.Env, s harness.Session) error {
	path := followerLock(env.Home, s)
	if err := home.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	lock := flock.New(path)
	defer lock.Close()
	for {
		wait, done := context.WithTimeout(ctx, Deadline()) // a hook may be testing the lock
		locked, _ := lock.TryLockContext(wait, followInterval/10)
		done()
		if !locked {
			return nil
		}
		if err := followWork(ctx, adapter, env, s); err != nil {
			return err
		}
		// A hook that came just now has found the lock taken, and started no follower.
		_ = lock.Unlock()
		ask, done := context.WithTimeout(ctx, followTimeout)
		snapshot, _ := wire.Client{Home: env.Home}.Snapshot(ask, wire.Query{Tree: s.Root})
		done()
		if !slices.ContainsFunc(snapshot.Agents, working) {
			return nil
		}
	}
}

func working(a meanwhile.Agent) bool { return !a.State.Ended() && a.State != meanwhile.StateIdle }

// liveTrees sends the live agents under root after each change, until the daemon does not answer.
func liveTrees(ctx context.Context, daemon wire.Client, root string, trees chan<- []meanwhile.Agent) {
	defer close(trees)
	feed := wire.Feed{Source: daemon, Query: wire.Query{Tree: root}, Pace: followInterval / 2}
	for snapshot, err := range feed.Snapshots(ctx) {
		if err != nil {
			return
		}
		select {
		case trees <- slices.DeleteFunc(snapshot.Agents, func(a meanwhile.Agent) bool { return a.State.Ended() }):
		case <-ctx.Done():
		}
	}
}

func followWork(ctx context.Context, adapter harness.Adapter, env harness.Env, s harness.Session) error {
	daemon := wire.Client{Home: env.Home}
	trees := make(chan []meanwhile.Agent)
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	wg.Go(func() { liveTrees(ctx, daemon, s.Root, trees) })

	// An earlier follower has told of all before this, perhaps too long ago for its ids to be known.
	unread := harness.LedgerOf(env.Home, s.PID).At("unread", s.Root)
	from, _ := time.Parse(time.RFC3339Nano, unread.Get())
	next := from
	follower := adapter.Follow(env, s)
	agents, answered := <-trees
	for workedAt := time.Now(); answered; {
		env.Now = time.Now()
		if moved := transcriptEntry(env.Home, s).Get(); moved != "" && moved != s.Transcript {
			s.Transcript = moved
			follower = adapter.Follow(env, s)
		}
		for i := range agents {
			if agents[i].StartedAt.Before(from) {
				agents[i].StartedAt = from
			}
		}
		events := follower.Poll(env.Now, agents)
		for _, e := range events {
			if !e.At.Before(next) && !e.At.IsZero() && e.At.Before(time.Now()) {
				next = e.At.Add(time.Nanosecond)
			}
		}
		events, _ = Prepare(env, harness.Call{Session: s, Events: events})
		send, sent := context.WithTimeout(ctx, followTimeout)
		_, err := Send(send, daemon, events)
		sent()
		if err != nil {
			return err
		}

		atWork, interval := slices.ContainsFunc(agents, working), followInterval
		switch {
		case atWork || env.Now.Sub(workedAt) < linger:
		case slices.ContainsFunc(agents, func(a meanwhile.Agent) bool { return len(a.BackgroundCalls) > 0 }):
			interval = idleInterval
		default:
			_ = unread.Put(next.Format(time.RFC3339Nano)) // without it, ids keep a line from counting twice
			return nil
		}
		select {
		case agents, answered = <-trees:
		case <-time.After(interval):
		}
		if atWork {
			workedAt = time.Now()
		}
	}
	return nil
}
