//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func newEditingWorld(t *testing.T, h *harness, script scripted.Script) *world {
	w := newWorld(t, h, script)
	if h.allowEdits != nil {
		h.allowEdits(w)
	}
	return w
}

func saying(text string, step scripted.Step) scripted.Step {
	step.Text = text
	return step
}

// aboutScript is what a call to shell that runs a script is about.
func (h *harness) aboutScript() string {
	if h.describes {
		return "Run a command (sh)"
	}
	return "sh"
}

// evidence is what a snapshot has of an agent's work.
type evidence struct {
	About, Said           string
	Files, Added, Removed int
	Signals               []string
}

func (w *world) waitEvidence(name string, want evidence) {
	w.t.Helper()
	w.waitEqual("the evidence about "+name, func() any {
		var e evidence
		a := w.agent(name)
		if a.Activity != nil {
			e.About = a.Activity.About
		}
		if a.Said != nil {
			e.Said = a.Said.Text
		}
		if c := a.Changes; c != nil {
			e.Files, e.Added, e.Removed = c.Files, c.Added, c.Removed
		}
		for _, s := range a.Signals {
			if s.Code == meanwhile.SignalManyFiles || s.Code == meanwhile.SignalSharedFile {
				e.Signals = append(e.Signals, strings.TrimSpace(fmt.Sprint(s.Code, " ", s.Count, " ", s.With, " ", s.File)))
			}
		}
		return e
	}, want)
}

func TestAChildThatChangesManyFilesIsSeenAndAskedOnce(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		var writes []scripted.Call
		for i := range 18 {
			writes = append(writes, h.write(fmt.Sprintf("docs/%02d.md", i), "title\nbody\n"))
		}
		w := newEditingWorld(t, h, scripted.Script{
			"main": h.parentOf(false, "drifter", "sibling"),
			"drifter": {Persona: scripted.Prose, Steps: []scripted.Step{
				{Calls: writes[:14], CachedTokens: 60}, scripted.Do(writes[14]), scripted.Do(writes[15:]...),
				saying("Now checking the links.", h.blocked("drifter")),
			}},
			"sibling": {Steps: slices.Concat(
				[]scripted.Step{scripted.Do(h.write("notes.md", "one\n"))}, h.edit("kept.md", "no such line", "x"),
				[]scripted.Step{saying("Waiting for the docs.", h.blocked("before"))},
				h.edit("docs/03.md", "body", "first\nsecond"), []scripted.Step{saying("The page is fixed.", h.blocked("after"))},
			)},
		})
		w.write("kept.md", "text\n")
		if h.setPrices != nil {
			h.setPrices(w, 1000, 100, 5000)
		}
		p := w.start()
		w.waitBlocked("drifter")
		w.waitBlocked("before")
		drifter := evidence{About: h.aboutScript(), Said: "Now checking the links.", Files: 18, Added: 36, Signals: []string{"many-files 18"}}
		w.waitEvidence("drifter", drifter)
		w.waitEvidence("sibling", evidence{About: h.aboutScript(), Said: "Waiting for the docs.", Files: 1, Added: 1})

		w.release("before")
		w.waitBlocked("after")
		sharedWith := func(other string) string { return "shared-file 1 " + w.agent(other).ID + " docs/03.md" }
		drifter.Signals = append(drifter.Signals, sharedWith("sibling"))
		w.waitEvidence("drifter", drifter)
		w.waitEvidence("sibling", evidence{About: h.aboutScript(), Said: "The page is fixed.", Files: 2, Added: 3, Removed: 1, Signals: []string{sharedWith("drifter")}})
		equal(t, "the sibling's files", w.agent("sibling").Changes.Recent, []string{"docs/03.md", "notes.md"})
		w.release("drifter")
		w.release("after")
		p.finishAfterNarration()

		var asked []int
		for _, r := range w.model.Requests("drifter", "sibling") {
			if r.Agent == "drifter" || r.Reminders() > 0 {
				asked = append(asked, r.Reminders())
			}
		}
		if h.has(childCheckins) {
			equal(t, "the reminders in each request", asked, []int{0, 0, 1, 1, 1})
			equal(t, "why it was asked", w.reasons("drifter", history.Remind), []string{"many-files"})
			equal(t, "its answer", w.agent("drifter").Checkin.Report, new(scripted.Checkin()))
		} else {
			equal(t, "the reminders in each request", asked, []int{0, 0, 0, 0, 0})
		}
		w.wantSpend()
	})
}

// wantSpend takes each request for 100 tokens in and 20 out, of which the drifter had 60 from the cache in all.
func (w *world) wantSpend() {
	w.t.Helper()
	spend := func(input, cached, output int64, cost float64) []int64 {
		if w.h == claude {
			cost = 0 // its prices are its own
		}
		return []int64{input, cached, output, int64(math.Round(cost * 1e6))}
	}
	want := func(agents ...string) []int64 {
		n, cost := int64(len(w.model.Requests(agents...))), 0.0
		if w.h.setPrices != nil {
			cost = float64((100*n-60)*1000+60*100+20*n*5000) / 1e6
		}
		return spend(100*n, 60, 20*n, cost)
	}
	w.waitEqual("the drifter's spend", func() any {
		a := w.agent("drifter")
		return spend(a.InputTokens, a.CachedTokens, a.OutputTokens, a.CostUSD)
	}, want("drifter"))
	w.waitEqual("the session's spend", func() any {
		s := w.agent("main").Session
		return spend(s.InputTokens, s.CachedTokens, s.OutputTokens, s.CostUSD)
	}, want("main", "drifter", "sibling"))
}

// marker is a plain word, which no scrubber would take out.
const marker = "marzipan"

func planted(place string) string { return marker + "-" + place + " " + secretToken }

// webhook makes the world notify a server, and returns a function for all that this has received.
func (w *world) webhook() (received func() string) {
	var mu sync.Mutex
	var bodies []byte
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		bodies = append(bodies, body...)
	}))
	w.t.Cleanup(server.Close)
	w.write(filepath.Join(w.home, ".config", "meanwhile", "config.toml"), fmt.Sprintf("notify.webhook = %q\nnotify.checkins = true\nnotify.finished_after = \"1s\"\n", server.URL))
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return string(bodies)
	}
}

func (w *world) wantNowhere(places map[string]string, texts ...string) {
	w.t.Helper()
	for place, content := range places {
		for _, text := range texts {
			if strings.Contains(content, text) {
				w.t.Errorf("%q is in %s:\n%.2000s", text, place, content)
			}
		}
	}
}

func TestEachLevelOfDetailKeepsWhatItMayAndNoMore(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		for _, level := range []meanwhile.Detail{meanwhile.DetailMinimal, meanwhile.DetailStandard, meanwhile.DetailFull} {
			t.Run(string(level), func(t *testing.T) {
				t.Parallel()
				playDetail(t, h, level)
			})
		}
	})
}

func playDetail(t *testing.T, h *harness, level meanwhile.Detail) {
	prose := "I saw " + planted("prose")
	// A check-in is something to notify of.
	checkin := scripted.Prose(scripted.Cue{Next: h.echo(planted("argument"))})
	w := newEditingWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{
		scripted.Do(h.write("handbook.md", planted("content")+"\n")),
		checkin,
		saying(prose, scripted.Do(h.shell("sh talk.sh "+planted("argument")))),
		saying(prose, scripted.Do(h.write("later.md", planted("content")+"\n"), h.shell("sh talk.sh "+planted("argument")))),
	}}})
	// Its last line is not yet whole, and the one before comes while a shim holds output back.
	w.write("talk.sh", "echo begun; sh wait.sh first; echo "+planted("output")+"; printf unfinished; sh wait.sh long")
	w.env = append(w.env, "MEANWHILE_DETAIL="+string(level), "MEANWHILE_LONG_TOOL=1s", "MEANWHILE_STEPS=on", "MEANWHILE_SCOPE=all")
	notified := w.webhook()
	p := w.start()
	w.waitBlocked("first")
	w.release("first")
	w.waitBlocked("long")

	want := evidence{About: h.aboutScript(), Said: "I saw " + marker + "-prose [redacted]", Files: 1, Added: 1}
	hidden, lastLine := []string{secretToken, marker + "-argument", "talk.sh", marker + "-content"}, ""
	switch level {
	case meanwhile.DetailMinimal:
		want.About, want.Said, hidden = "", "", append(hidden, marker, "Run a command", "handbook")
	case meanwhile.DetailStandard:
		hidden = append(hidden, marker+"-output", "begun")
	case meanwhile.DetailFull:
		lastLine = marker + "-output [redacted]"
	}
	w.waitEvidence("main", want)
	w.wait("the long call's signal", func() bool {
		return slices.ContainsFunc(w.agent("main").Signals, func(s meanwhile.Signal) bool {
			return s.Code == meanwhile.SignalLongTool && (!h.tellsOutput || !s.OutputAt.IsZero() && s.LastLine == lastLine)
		})
	})
	w.wait("a notification", func() bool { return notified() != "" })
	shown := map[string]string{}
	for _, args := range [][]string{{"status"}, {"status", "--json"}, {"show", w.agent("main").ID, "--json"}} {
		shown[strings.Join(args, " ")] = w.meanwhile(args...)
	}
	w.wantNowhere(shown, hidden...)

	unkept := []string{secretToken, marker}
	if level == meanwhile.DetailMinimal {
		unkept = append(unkept, "Run a command", "handbook", "later.md")
	}
	w.wantNowhere(w.ourFiles(), unkept...)

	// The rest goes through the spool. A daemon that cannot take its lock fails at once, where a frozen one makes each hook wait.
	lock := w.daemon.Home.DaemonLock()
	must(t, os.Remove(lock))
	must(t, os.Mkdir(lock, 0o700))
	w.signalDaemon(syscall.SIGKILL)
	w.release("long")
	p.finishAfterNarration()
	w.wait("events in the spool", func() bool {
		spooled, _ := os.ReadDir(w.daemon.Home.Spool())
		return len(spooled) > 0
	})
	w.wantNowhere(w.ourFiles(), unkept...)
	must(t, os.Remove(lock))
	w.meanwhile("status")
	w.wait("the spooled change", func() bool { return w.agent("main").Session.Files == 2 })
	w.meanwhile("daemon", "stop")
	w.wantNowhere(w.ourFiles(), unkept...)
	w.wantNowhere(map[string]string{"a notification": notified()}, secretToken, marker, "Run a command", "handbook")
}
