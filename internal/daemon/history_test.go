//go:build unix

package daemon_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core/engine"
	"github.com/meanwhile/meanwhile/internal/daemon/notify"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// play sends events for one agent, each given as the inside of a JSON object,
// and returns what the last one drew.
func (f *fixture) play(agent string, events ...string) (directives []meanwhile.Directive) {
	f.Helper()
	for _, fields := range events {
		e := meanwhile.Event{Agent: agent}
		f.must(json.Unmarshal([]byte("{"+fields+"}"), &e))
		directives = f.send(e)
	}
	return directives
}

func (f *fixture) command(agent string, kind meanwhile.CommandKind, text string) {
	f.Helper()
	_, err := f.Command(f.ctx, agent, kind, text)
	f.must(err)
}

func (f *fixture) stored(text string) bool {
	files, _ := filepath.Glob(f.Home.Path("journal.db*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func (f *fixture) restart() {
	f.Helper()
	f.must(f.Stop(f.ctx))
	f.start(time.Hour)
}

const (
	childStart = `"kind":"start","parent":"p","harness":"h","model":"m"`
	aBoundary  = `"kind":"boundary"`
	aReport    = `"kind":"report","current":"Rewriting the zebra lexer","next":"Run the parser tests"`
	anEnd      = `"kind":"end"`
)

func TestStatsTotalLiveAndEndedAgents(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	for agent, then := range map[string][]string{
		"answers": {aReport},
		"ignores": {anEnd},
		"resumed": {`"kind":"finishing","text":"Current: Rewriting the lexer\nNext: Run the tests"`, anEnd},
	} {
		f.play(agent, childStart)
		f.command(agent, meanwhile.CommandAsk, "")
		f.play(agent, append([]string{aBoundary}, then...)...)
	}
	f.play("p", `"kind":"start","harness":"h","model":"m"`)
	f.restart()

	stats, err := f.Stats(f.ctx)
	f.must(err)
	want := []history.Group{{Harness: "h", Model: "m", Agents: 3, Sent: 3, Answered: 2, Unanswered: 1, Resumed: 1}}
	if diff := cmp.Diff(want, stats.Groups, cmpopts.IgnoreFields(history.Group{}, "LongestQuietMs")); diff != "" {
		t.Error(diff)
	}
}

func TestStatsCountAFailedSessionOnceWhileItWaits(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.play("main", fmt.Sprintf(`"kind":"start","pid":%d`, os.Getpid()))
	f.command("main", meanwhile.CommandAsk, "")
	f.play("main", aBoundary, `"kind":"end","outcome":"failed"`)
	if f.agent().YourTurnSince.IsZero() {
		t.Fatal("the session does not wait")
	}
	stats, err := f.Stats(f.ctx)
	f.must(err)
	if g := stats.Groups; len(g) != 1 || g[0].Agents != 1 || g[0].Sent != 1 {
		t.Errorf("got %+v", g)
	}
}

func TestForgetErasesEndedAgentsForGood(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.play("old", childStart, aReport, anEnd)
	f.play("live", childStart)
	if _, err := f.Forget(f.ctx, "live"); err == nil || !f.stored("zebra") {
		t.Fatalf("forgetting a live agent: %v; the report is stored: %v", err, f.stored("zebra"))
	}
	if n, err := f.Forget(f.ctx, ""); n != 1 || err != nil {
		t.Fatal(n, err)
	}
	if f.stored("zebra") {
		t.Error("the report is still in the journal's files")
	}
	f.restart()
	if a := f.agent(); a.ID != "live" {
		t.Errorf("the agent left is %s", a.ID)
	}
}

func TestHistoryIsPrunedInTheBackground(t *testing.T) {
	f := newFixture(t)
	f.must(home.WriteFile(f.Home.ConfigFile, []byte(`history.keep = "7d"`)))
	f.start(time.Hour)
	for agent, days := range map[string]int{"old": 8, "recent": 6} {
		at := `,"at":"` + time.Now().AddDate(0, 0, -days).Format(time.RFC3339) + `"`
		f.play(agent, childStart+at, anEnd+at)
	}
	f.restart()
	if a := f.agent(); a.ID != "recent" {
		t.Errorf("the agent left is %s", a.ID)
	}
}

func TestASteerIsDeliveredAsTypedAndStoredScrubbed(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	const private = "Use DB_PASSWORD=hunter2hunter2 instead"
	f.play("a", childStart)
	f.command("a", meanwhile.CommandSteer, private)
	if d := f.play("a", aBoundary); len(d) != 1 || d[0].Kind != meanwhile.DirectiveSteer || !strings.HasSuffix(d[0].Text, private) {
		t.Errorf("directives = %+v", d)
	}

	f.command("a", meanwhile.CommandSteer, private)
	f.command("a", meanwhile.CommandSteer, "Leave the theme alone")
	f.restart()
	if d := f.play("a", aBoundary); len(d) != 1 || !strings.HasSuffix(d[0].Text, "Leave the theme alone") {
		t.Errorf("directives after a restart = %+v", d)
	}
	var states []string
	for _, c := range f.agent().Commands {
		states = append(states, string(c.State)+" "+c.Reason)
	}
	if diff := cmp.Diff([]string{"delivered ", "expired restart", "delivered "}, states); diff != "" || f.stored("hunter2") {
		t.Errorf("the secret is stored: %v\n%s", f.stored("hunter2"), diff)
	}
}

func TestCommandsAreRefusedWithTheReason(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.play("off", childStart+`,"policy":{"checkinsOff":true}`)
	f.play("fixed", childStart+`,"cannot":{"stop":"its harness has no way to stop it"}`)
	f.play("ended", childStart, anEnd)
	for want, req := range map[string]wire.CommandRequest{
		"check-ins are off": {Agent: "off", Kind: "ask"},
		"no way to stop":    {Agent: "fixed", Kind: "stop"},
		"has ended":         {Agent: "ended", Kind: "steer", Text: "hello"},
		"needs a message":   {Agent: "fixed", Kind: "steer", Text: " "},
		"8 KiB":             {Agent: "fixed", Kind: "steer", Text: strings.Repeat("a ", engine.MaxSteer)},
		"no agent matches":  {Agent: "nobody", Kind: "stop"},
		"several agents":    {Agent: "subagent", Kind: "stop"},
	} {
		if _, err := f.Command(f.ctx, req.Agent, req.Kind, req.Text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestEachIncidentIsNotifiedOnceAcrossRestarts(t *testing.T) {
	f := newFixture(t)
	received := make(chan notify.Notification, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n notify.Notification
		_ = json.NewDecoder(r.Body).Decode(&n)
		received <- n
	}))
	defer server.Close()
	// Notifications go out in order, so one that was not wanted would come in place of the next.
	expect := func(incident, agent string) {
		t.Helper()
		select {
		case n := <-received:
			if n.Incident != incident || n.Agent != agent || n.Message == "" {
				t.Fatalf("got %+v, want %s for %s", n, incident, agent)
			}
		case <-f.ctx.Done():
			t.Fatalf("no notification of %s", incident)
		}
	}
	f.must(home.WriteFile(f.Home.ConfigFile, []byte(`notify.webhook = "`+server.URL+`"`)))
	f.start(time.Hour)

	f.play("a", childStart, aReport, `"kind":"input-needed"`, `"kind":"input-needed"`)
	expect("needs-you", "a")
	f.restart()
	f.play("b", childStart)
	for range 8 {
		f.play("b", `"kind":"tool-start","tool":"Bash","digest":"in"`, `"kind":"tool-end","tool":"Bash","digest":"out"`)
	}
	expect("repeating", "b")

	h := f.harness()
	f.send(meanwhile.Event{Agent: "root", Kind: meanwhile.KindStart, PID: h.pid})
	f.play("child", `"kind":"start","parent":"root","policy":{"longToolMs":1000}`, `"kind":"tool-start","tool":"Bash"`)
	_, err := h.Write([]byte("cat\n"))
	f.must(err)
	expect("inactive", "child")
	h.end()
	expect("lost", "root")

	f.must(home.WriteFile(f.Home.ConfigFile, []byte("[notify]\ncheckins = true\nwebhook = \""+server.URL+"\"")))
	f.play("b", aReport)
	expect("checkin", "b")
}

func TestAScrubbedSteerIsNeverSentInPlaceOfTheUsersWords(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.play("a", childStart)
	f.command("a", meanwhile.CommandSteer, "Delete only /srv/data/tmp/cache.db")
	// The daemon commits the delivery and dies before its reply; the hook spools.
	carrier := event.New("a", meanwhile.KindBoundary)
	carrier.EventID = "carrier"
	f.send(carrier.Event)
	f.must(f.Stop(f.ctx))
	f.must(spool.Put(f.Home.Spool(), []event.Event{carrier}))
	f.start(time.Hour)
	if d, c := f.play("a", aBoundary), f.agent().Commands[0]; len(d) > 0 || c.State != meanwhile.CommandExpired {
		t.Errorf("directives = %+v, command = %+v", d, c)
	}
}
