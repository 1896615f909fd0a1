package doctor

import (
	"context"
	"net/http"
	"slices"

	"github.com/meanwhile/meanwhile/internal/daemon/notify"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/config"
)

// Delivery is what happened to a test notification on one channel.
type Delivery struct {
	Channel string `json:"channel"`
	// Outcome is sent, failed or off.
	Outcome string `json:"outcome"`
	Error   string `json:"error,omitempty"`
}

// Notify sends a test notification once on each channel that is on, and adds what happened to r.
func (r *Report) Notify(ctx context.Context, settings config.Settings) {
	note := notify.Notification{Incident: "test", Title: "Test", Message: "This is a test notification from meanwhile doctor."}
	problem := func(code, message, fix string) {
		finding := harness.Finding{Severity: harness.Problem, Code: code, Message: message, Fix: fix}
		r.Findings, r.OK = slices.Insert(r.Findings, 0, Finding{Finding: finding}), false
	}
	try := func(channel string, on bool, send func() error, fix string) {
		d := Delivery{Channel: channel, Outcome: config.Off}
		if on {
			d.Outcome = "sent"
			if err := send(); err != nil {
				d.Outcome, d.Error = "failed", redact.Plain(err.Error())
				problem("notify-failed", "the test notification failed on the "+channel+": "+d.Error, fix)
			}
		}
		r.Notifications = append(r.Notifications, d)
	}
	desktop, target := settings.Get(config.NotifyDesktop) != config.Off, settings.Get(config.NotifyWebhook)
	try("desktop", desktop, func() error { return notify.Desktop(ctx, note) },
		"on Linux, install notify-send (libnotify) and run this in a desktop session")
	// Without a proxy, as from a daemon that started on demand.
	try("webhook", target != "", func() error { return notify.PostOnce(ctx, &http.Transport{DisableKeepAlives: true}, target, note) },
		"check notify.webhook in "+r.Config.File)
	if !desktop && target == "" {
		problem("notify-off", "no test notification was sent, since notifications are off", "set notify.desktop or notify.webhook in "+r.Config.File)
	}
}
