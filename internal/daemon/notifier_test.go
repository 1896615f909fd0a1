//go:build unix

package daemon_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon/notify"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// webhook sets one up, and returns a check of its next notification.
func (f *fixture) webhook(settings string) (expect func(incident, title, message string)) {
	received := make(chan notify.Notification, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n notify.Notification
		_ = json.NewDecoder(r.Body).Decode(&n)
		received <- n
	}))
	f.Cleanup(server.Close)
	f.must(home.WriteFile(f.Home.ConfigFile, []byte("[notify]\nwebhook = \""+server.URL+"\"\n"+settings)))
	return func(incident, title, message string) {
		f.Helper()
		select {
		case n := <-received:
			if n.Incident != incident || n.Title != title || message != "" && n.Message != message {
				f.Fatalf("got %+v, want %s: %s: %s", n, incident, title, message)
			}
		case <-f.ctx.Done():
			f.Fatalf("no notification of %s", incident)
		}
	}
}

// Notifications go out in order, so one that was not wanted would come in place of the next.
func TestTurnsAndTotalsAreNotifiedOnce(t *testing.T) {
	f := newFixture(t)
	expect := f.webhook(`finished_after = "1s"`)
	f.start(time.Hour)
	const start, idle = `"kind":"start"`, `"kind":"idle"`
	f.play("prompted", start)
	f.play("p", start+`,"label":"Tax rounding","branch":"fix/tax","project":"/src/shop"`)
	f.play("c", childStart+`,"label":"Fix typo","policy":{"manyFiles":2}`, `"kind":"tool-end","tool":"Edit","files":["a","b"]`)
	expect("many-files", "Fix typo · Tax rounding · shop", "2 files changed")
	f.play("c", `"kind":"usage","costUsd":6`)
	expect("spend", "Fix typo · Tax rounding · shop", "spent $6.00")

	f.restart()
	f.play("c", anEnd, childStart, `"kind":"usage","costUsd":6`, `"kind":"input-needed"`)
	expect("needs-you", "Fix typo · Tax rounding · shop", "needs you")
	f.play("c", anEnd)
	f.play("prompted", idle, start)
	f.play("brief", start, idle)
	f.play("p", idle)
	f.restart()
	expect("finished", "Tax rounding · shop", "")

	f.restart()
	f.send(meanwhile.Event{Agent: "x", Kind: meanwhile.KindStart, Label: "Upgrade logging", PID: f.harness().pid})
	f.play("x", anEnd+`,"outcome":"failed","error":{"message":"its own words","providerStatus":400}`)
	expect("failed", "Upgrade logging", "failed · 400")
	f.play("prompted", `"kind":"input-needed"`)
	expect("needs-you", "main", "")
}
