package daemon

import (
	"context"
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
	notifyCursor = "notify"
	// notifyDelay lets a prompt that is answered at once pass unannounced.
	notifyDelay = time.Second
	// notifyWithin bounds the backlog: an older incident is no longer news.
	notifyWithin = 10 * time.Minute
	notifyBatch  = 1000
)

// notifier reads history behind the hooks' backs. The core records each
// incident once, and the cursor is stored before a notification is sent, so
// none is sent twice, across restarts too.
type notifier struct {
	*daemon
	cursor int64
}

// newNotifier must come before the daemon's first event.
func newNotifier(d *daemon) *notifier {
	n := &notifier{daemon: d}
	var found bool
	n.cursor, found, _ = d.store.Cursor(notifyCursor)
	if !found {
		n.cursor, _ = d.store.LastSeq()
	}
	return n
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
		}
		n.engine.Wait(ctx, revision)
	}
}

func (n *notifier) round(ctx context.Context) (err error) {
	settings, _ := n.settings()
	if settings.Get(config.NotifyDesktop) == config.Off && settings.Get(config.NotifyWebhook) == "" {
		n.cursor, err = n.store.LastSeq()
		return err
	}
	for ctx.Err() == nil {
		entries, err := n.store.Since(n.cursor, notifyBatch)
		if err != nil || len(entries) == 0 {
			return err
		}
		for i, e := range entries {
			n.cursor = e.Seq
			if routine(e) || slices.ContainsFunc(entries[i+1:], func(later history.Entry) bool { return supersedes(later, e) }) {
				continue
			}
			if note, ok := n.notification(settings, e); ok && ctx.Err() == nil {
				if err := n.store.SaveCursor(notifyCursor, e.Seq); err != nil {
					return err
				}
				n.send(ctx, settings, note)
			}
		}
		if ctx.Err() == nil {
			err = n.store.SaveCursor(notifyCursor, n.cursor)
		}
		if err != nil || len(entries) < notifyBatch {
			return err
		}
	}
	return nil
}

func routine(e history.Entry) bool {
	return e.Signal == nil && e.Report == nil && e.State != meanwhile.StateNeedsInput && e.State != meanwhile.StateLost
}

// supersedes reports whether later shows that e's incident is over.
func supersedes(later, e history.Entry) bool {
	if later.Signal != nil && later.Signal.Process == meanwhile.ProcessUnknown {
		return false // another of its calls has become long
	}
	return later.Agent == e.Agent && later.Kind == e.Kind && (e.Kind == history.State || e.Kind == history.Signal && later.Signal.Code == e.Signal.Code)
}

func (n *notifier) notification(settings config.Settings, e history.Entry) (notify.Notification, bool) {
	if time.Since(e.At) > notifyWithin {
		return notify.Notification{}, false
	}
	var agent meanwhile.Agent
	var found, withParent bool
	_ = n.engine.Do(func(m *core.Machine, _ core.Stamp) {
		agent, found = m.Agent(e.Agent)
		parent, _ := m.Agent(agent.Parent)
		withParent = e.State == meanwhile.StateLost && parent.State == e.State
	})
	// A tree that dies with its process is one incident, and its root's.
	if !found || withParent {
		return notify.Notification{}, false
	}
	return notify.For(view.View{Language: settings.Get(config.Language)}, agent, e, settings.Get(config.NotifyCheckins) != config.Off)
}

func (n *notifier) send(ctx context.Context, settings config.Settings, note notify.Notification) {
	if settings.Get(config.NotifyDesktop) != config.Off {
		if err := notify.Desktop(ctx, note); err != nil {
			n.Home.Logf("daemon: desktop notification: %v", err)
		}
	}
	if target := settings.Get(config.NotifyWebhook); target != "" {
		if err := notify.Post(ctx, http.DefaultTransport, target, note); err != nil {
			n.Home.Logf("daemon: webhook: %v", err)
		}
	}
}
