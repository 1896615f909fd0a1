//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// silentServer answers no request, and counts those that wait.
func silentServer(t *testing.T) (url string, waiting *atomic.Int32) {
	waiting = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		waiting.Add(1)
		defer waiting.Add(-1)
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, waiting
}

// longCall is a command, and how it should read.
type longCall struct {
	agent, command string
	process        meanwhile.ProcessState
	cause          meanwhile.Cause
}

func (c longCall) readIn(s meanwhile.Signal) bool {
	return s.Process == c.process && s.Cause == c.cause
}

func threeCalls(url string) []longCall {
	return []longCall{
		{"spinner", `sh spin.sh`, meanwhile.ProcessBusy, ""},
		{"poller", `echo start | sh poll.sh 'not yet'`, meanwhile.ProcessInactive, meanwhile.CauseSleep},
		{"fetcher", `sh fetch.sh "` + url + `/PLANTED"`, meanwhile.ProcessInactive, meanwhile.CauseNetwork},
	}
}

// startThreeCalls writes their scripts. Each loop also ends with the project.
func (w *world) startThreeCalls() *process {
	const unreleased = `while [ -e wait.sh ] && [ ! -e loops.released ]; do `
	w.write("spin.sh", unreleased+`:; done`)
	w.write("poll.sh", unreleased+`echo "$1"; sleep 0.5; done | cat`)
	w.write("fetch.sh", `exec curl -s "$1"`)
	w.env = append(w.env, "MEANWHILE_LONG_TOOL=2s", "MEANWHILE_DETAIL=full")
	return w.start()
}

// Pi names only the agent in a command's environment, and its shell gives way to the program.
func TestPiCallsOfOneAgentAreToldApart(t *testing.T) {
	t.Parallel()
	url, _ := silentServer(t)
	calls := threeCalls(url)
	w := newWorld(t, pi, scripted.Script{"main": {Steps: []scripted.Step{
		scripted.Do(pi.shell(calls[0].command), pi.shell(calls[1].command), pi.shell(calls[2].command)),
	}}})
	run := w.startThreeCalls()
	w.wait("each call's reading", func() bool { return slices.EqualFunc(calls, w.agent("main").Signals, longCall.readIn) })
	w.release("loops")
	w.wait("the loops to end", func() bool { return len(w.agent("main").Signals) == 1 })
	w.meanwhile("stop", "--call", "main")
	run.finish()
}

func TestParallelCallsAreReadAndStoppedApart(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h *harness) {
		url, waiting := silentServer(t)
		calls := threeCalls(url)
		script := scripted.Script{"main": h.parentOf(false, "spinner", "poller", "fetcher")}
		for _, c := range calls {
			script[c.agent] = scripted.Part{Steps: []scripted.Step{scripted.Do(h.shell(c.command))}}
		}
		w := newWorld(t, h, script)
		run := w.startThreeCalls()

		read := map[string]bool{}
		w.wait("each call's reading", func() bool {
			for _, c := range calls {
				for _, s := range w.agent(c.agent).Signals {
					if !read[c.agent] && c.readIn(s) {
						read[c.agent] = true
						t.Logf("%s read %s %s %.1f s after its signal", c.agent, s.Process, s.Cause, time.Since(s.Since).Seconds())
					}
				}
			}
			return len(read) == len(calls)
		})
		w.wait("the poller's output", func() bool {
			return slices.ContainsFunc(w.agent("poller").Signals, func(s meanwhile.Signal) bool {
				return !s.OutputAt.IsZero() && (s.LastLine == "not yet" || h == codex || h == gemini)
			})
		})
		var others []wire.CallProcess
		for _, name := range []string{"spinner", "poller"} {
			preview, err := w.daemon.CallToStop(t.Context(), w.agent(name).ID)
			must(t, err)
			others = append(others, preview.Processes[0])
		}

		if out := w.meanwhile("stop", "--call", w.agent("fetcher").ID); !strings.Contains(out, "curl (") {
			t.Errorf("it did not say what it ended: %s", out)
		}
		w.wait("the request to be given up", func() bool { return waiting.Load() == 0 })
		w.wait("the fetcher to go on", func() bool { return len(w.model.Requests("fetcher")) > 1 })
		for _, p := range others {
			if !proc.Alive(p.PID, p.Start) {
				t.Errorf("another call's process was ended: %+v", p)
			}
		}
		w.release("loops")
		run.finishAfterNarration()

		thread, err := w.daemon.Thread(t.Context(), w.agent("fetcher").ID)
		must(t, err)
		equal(t, "the fetcher's state", thread.State, meanwhile.StateDone)
		var stops, inactive int
		failed := h == gemini // which tells the model of the signal, and marks no command as failed
		for _, e := range thread.History {
			switch {
			case e.Command != nil && e.Command.Kind == meanwhile.CommandStopCall:
				stops++
			case e.Signal != nil && e.Signal.Process == meanwhile.ProcessInactive:
				inactive++
			case e.Kind == history.Tool && e.Failed:
				failed = true
			}
		}
		equal(t, "whether the call failed", failed, true)
		equal(t, "stops and inactive readings in the thread", []int{stops, inactive}, []int{1, 1})
		for path, content := range w.ourFiles() {
			if strings.Contains(content, "PLANTED") || strings.Contains(content, "not yet") {
				t.Errorf("%s has a command's text or output", path)
			}
		}
	})
}
