package daemon

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/daemon/notify"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/view"
)

const (
	// sharedCursor is where release 0.1.0 had got, for both channels.
	sharedCursor = "notify"
	// notifyDelay lets a prompt that is answered at once pass unannounced.
	notifyDelay = time.Second
	// notifyWithin bounds the backlog: an older incident is no longer news.
	notifyWithin = 10 * time.Minute
	notifyBatch  = 1000
	// notifyQueue is how many incidents may wait for one channel. The oldest is dropped for a new one.
	notifyQueue = 64
)

// notifier reads history behind the hooks' backs for one channel, so that none
// waits for another. Its cursor is stored before a notification is sent, so none
// is sent twice, and after a restart it finds its queue again beyond the cursor.
type notifier struct {
	*daemon
	// channel is the key of its setting, and names its cursor.
	channel string
	read    int64
	saved   int64
	queue   []history.Entry
	// heard is the daemon's news as of the last reading.
	heard int64
	// The webhook at busyTarget has asked for nothing before busyUntil.
	busyTarget string
	busyUntil  time.Time
}

// newNotifier must come before the daemon's first event.
func newNotifier(d *daemon, channel string) *notifier {
	n := &notifier{daemon: d, channel: channel}
	var found bool
	n.read, found, _ = d.store.Cursor(channel)
	if !found {
		n.read, found, _ = d.store.Cursor(sharedCursor)
	}
	if !found {
		n.read, _ = d.store.LastSeq()
	}
	n.saved, n.heard = -1, -1
	// Or what comes before the first round would be lost to a restart.
	if settings, _ := d.settings(); n.enabled(settings) {
		_ = n.save(n.read) // the first round tries again, and logs
	}
	return n
}

func (n *notifier) enabled(settings config.Settings) bool {
	return settings.Get(n.channel) != config.Off && settings.Get(n.channel) != ""
}

func (n *notifier) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(notifyDelay):
		}
		var revision int64
		_ = n.engine.Do(func(m *core.Machine, _ core.Stamp) { revision = m.Revision() })
		if err := n.round(ctx); err != nil {
			n.Home.Logf("daemon: notifications: %v", err)
		} else if len(n.queue) > 0 {
			continue // the webhook is busy
		}
		n.engine.Wait(ctx, revision)
	}
}

func (n *notifier) round(ctx context.Context) (err error) {
	for ctx.Err() == nil {
		settings, _ := n.settings()
		if !n.enabled(settings) {
			n.queue = nil
			n.read, err = n.store.LastSeq()
			return err
		}
		// Before each one, since a slow send gives incidents time to end.
		if err := n.fill(ctx, settings); err != nil || ctx.Err() != nil {
			return err
		}
		if len(n.queue) == 0 {
			return n.save(n.read)
		}
		if settings.Get(n.channel) == n.busyTarget && time.Now().Before(n.busyUntil) {
			return nil
		}
		e := n.queue[0]
		if err := n.save(e.Seq); err != nil {
			return err
		}
		n.queue = n.queue[1:]
		// One that the server has turned away is left to the next daemon.
		if note, ok := n.notification(settings, e); ok && n.send(ctx, settings, note) && ctx.Err() != nil {
			return n.save(e.Seq - 1)
		}
	}
	return nil
}

func (n *notifier) save(seq int64) (err error) {
	if seq != n.saved {
		err = n.store.SaveCursor(n.channel, seq)
	}
	if err == nil {
		n.saved = seq
	}
	return err
}

// fill brings the queue up to the end of history.
func (n *notifier) fill(ctx context.Context, settings config.Settings) error {
	news := n.news.Load()
	if news == n.heard && len(n.queue) == 0 {
		return nil
	}
	dropped := 0
	defer func() {
		if dropped > 0 {
			n.Home.Logf("daemon: %s: more than %d notifications were waiting; dropped the oldest %d", n.channel, notifyQueue, dropped)
		}
	}()
	for ctx.Err() == nil {
		entries, err := n.store.Since(n.read, notifyBatch)
		if err != nil {
			return err
		}
		for _, e := range entries {
			n.read = e.Seq
			if n.raisedAgain(e) {
				continue
			}
			n.queue = slices.DeleteFunc(n.queue, func(queued history.Entry) bool { return notify.Supersedes(e, queued) })
			if _, ok := n.notification(settings, e); ok {
				n.queue = append(n.queue, e)
			}
			if len(n.queue) > notifyQueue {
				n.queue, dropped = n.queue[1:], dropped+1
			}
		}
		if len(entries) < notifyBatch {
			n.heard = news
			break
		}
	}
	return nil
}

// raisedAgain reports whether e repeats a signal about a total, as when an agent
// is resumed. Spend adds up over an agent's life, and files over a run or turn.
func (n *notifier) raisedAgain(e history.Entry) bool {
	if e.Signal == nil || e.Signal.Code != meanwhile.SignalSpend && e.Signal.Code != meanwhile.SignalManyFiles {
		return false
	}
	again, _ := n.store.RaisedBefore(e, e.Signal.Code == meanwhile.SignalManyFiles) // in doubt, it is news
	return again
}

func routine(e history.Entry) bool {
	return e.Signal == nil && e.Report == nil && e.Kind != history.YourTurn &&
		e.State != meanwhile.StateNeedsInput && e.State != meanwhile.StateLost && e.State != meanwhile.StateFailed
}

func (n *notifier) notification(settings config.Settings, e history.Entry) (notify.Notification, bool) {
	if routine(e) || time.Since(e.At) > notifyWithin {
		return notify.Notification{}, false
	}
	var agent, session meanwhile.Agent
	var found, withParent bool
	_ = n.engine.Do(func(m *core.Machine, _ core.Stamp) {
		agent, found = m.Agent(e.Agent)
		parent, known := m.Agent(agent.Parent)
		withParent = e.State == meanwhile.StateLost && parent.State == e.State
		for session = agent; known; parent, known = m.Agent(parent.Parent) {
			session = parent
		}
	})
	// A tree that dies with its process is one incident, and its root's.
	if !found || withParent {
		return notify.Notification{}, false
	}
	return notify.For(view.View{Language: settings.Get(config.Language)}, session, agent, e, notify.Options{
		Checkins:      settings.Get(config.NotifyCheckins) != config.Off,
		FinishedAfter: settings.Duration(config.NotifyFinishedAfter),
		Local:         n.channel == config.NotifyDesktop,
	})
}

// send reports whether a busy server turned the notification away.
func (n *notifier) send(ctx context.Context, settings config.Settings, note notify.Notification) bool {
	if n.channel == config.NotifyDesktop {
		if err := notify.Desktop(ctx, note); err != nil {
			n.Home.Logf("daemon: desktop notification: %v", err)
		}
		return false
	}
	target := settings.Get(n.channel)
	err := notify.Post(ctx, http.DefaultTransport, target, note)
	if err != nil {
		n.Home.Logf("daemon: webhook: %v", err)
	}
	var busy *notify.BusyError
	if errors.As(err, &busy) {
		n.busyTarget, n.busyUntil = target, busy.Until
	}
	return busy != nil
}
