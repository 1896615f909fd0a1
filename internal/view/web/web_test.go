package web

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// source is a Source that is no daemon. Like a fleet, it takes only All and After.
type source struct {
	mu       sync.Mutex
	snapshot meanwhile.Snapshot
	err      error
	changed  chan struct{}
	history  []history.Entry
	commands []command
}

func (s *source) set(err error, agents ...meanwhile.Agent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.snapshot, s.err = meanwhile.Snapshot{Revision: s.snapshot.Revision + 1, Agents: agents}, err
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *source) Snapshot(ctx context.Context, q wire.Query) (meanwhile.Snapshot, error) {
	s.mu.Lock()
	snapshot, err, changed := s.snapshot, s.err, s.changed
	s.mu.Unlock()
	if q.After == nil || *q.After != snapshot.Revision {
		return snapshot, err
	}
	select {
	case <-changed:
		return s.Snapshot(ctx, q)
	case <-ctx.Done():
		return meanwhile.Snapshot{}, ctx.Err()
	}
}

func (s *source) ThreadPart(_ context.Context, _ string, r history.Range) (history.Thread, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return r.Select(history.Thread{Agent: s.snapshot.Agents[0], History: s.history}), s.err
}

func (s *source) Command(_ context.Context, agent string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if kind == meanwhile.CommandAsk {
		return meanwhile.Agent{}, errors.New("check-ins are off")
	}
	s.commands = append(s.commands, command{agent, kind, text})
	return s.snapshot.Agents[0], nil
}

type fixture struct {
	*testing.T
	source *source
	server *Server
	origin string
}

func newFixture(t *testing.T, agents []meanwhile.Agent, entries ...history.Entry) *fixture {
	t.Parallel()
	f := &fixture{T: t, source: &source{changed: make(chan struct{}), history: entries}}
	f.source.set(nil, agents...)
	var err error
	f.server, err = Listen("127.0.0.1:0", Options{Source: f.source, Environ: []string{"DEPLOY_KEY=correct-horse-battery"}})
	f.must(err)
	f.origin, _, _ = strings.Cut(f.server.URL(), "/?")
	served := make(chan error)
	go func() { served <- f.server.Serve(t.Context()) }()
	t.Cleanup(func() { f.must(<-served) })
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// open sends a request; TOKEN in the target stands for the token. headers are names and values.
func (f *fixture) open(method, target, body string, headers ...string) *http.Response {
	f.Helper()
	req, err := http.NewRequestWithContext(f.Context(), method, f.origin+strings.ReplaceAll(target, "TOKEN", f.server.token), strings.NewReader(body))
	f.must(err)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Add(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	f.must(err)
	f.Cleanup(func() { resp.Body.Close() })
	return resp
}

func (f *fixture) text(method, target, body string) (int, string) {
	f.Helper()
	resp := f.open(method, target, body)
	data, err := io.ReadAll(resp.Body)
	f.must(err)
	return resp.StatusCode, string(data)
}

func (f *fixture) thread(query string) (t thread) {
	f.Helper()
	f.must(json.NewDecoder(f.open("GET", "/TOKEN/thread?agent=kid&"+query, "").Body).Decode(&t))
	return t
}

// stream returns a function that reads on to the next frame that meets a condition.
func (f *fixture) stream() func(func(frame) bool) frame {
	lines := bufio.NewReader(f.open("GET", "/TOKEN/events", "").Body)
	return func(condition func(frame) bool) frame {
		f.Helper()
		for {
			line, err := lines.ReadString('\n')
			f.must(err)
			var fr frame
			if data, ok := strings.CutPrefix(line, "data: "); ok {
				f.must(json.Unmarshal([]byte(data), &fr))
				if condition(fr) {
					return fr
				}
			}
		}
	}
}

func kid() []meanwhile.Agent {
	return []meanwhile.Agent{{
		ID: "kid", Name: "explore", State: meanwhile.StateRunning,
		Activity: &meanwhile.Activity{Phase: meanwhile.PhaseTool, Tool: "Bash", Since: time.Now()},
	}}
}

func TestStreamTicksStopsAtAProblemAndRecovers(t *testing.T) {
	f := newFixture(t, kid())
	next := f.stream()
	changed := func(fr frame) bool { return len(fr.Changed) > 0 }
	if first, second := next(changed).Changed[0], next(changed).Changed[0]; first.Row == second.Row || first.Version != second.Version {
		t.Errorf("want only the timer to move; got %+v, then %+v", first, second)
	}

	f.source.set(errors.New("it is \x1b[31maway"))
	if fr := next(func(fr frame) bool { return fr.Problem != "" }); fr.Problem != "it is away" || changed(fr) || len(fr.Groups) > 0 {
		t.Errorf("want the problem alone; got %+v", fr)
	}

	f.source.set(nil, meanwhile.Agent{ID: "kid", State: meanwhile.StateDone})
	if fr := next(changed); fr.Problem != "" || fr.Changed[0].Row != "done" {
		t.Errorf("after the problem: %+v", fr)
	}
}

func TestCommands(t *testing.T) {
	f := newFixture(t, kid())
	for _, tc := range []struct {
		body   string
		status int
		want   string
	}{
		{`{"agent":"kid","kind":"steer","text":"Only the typo."}`, http.StatusOK, "steer requested for explore. It waits for Bash"},
		{`{"agent":"kid","kind":"ask"}`, http.StatusConflict, "check-ins are off"},
		{`{"agent":"k","kind":"stop"}`, http.StatusConflict, "no longer listed"},
		{`{"kind":"stop"}`, http.StatusBadRequest, "names an agent"},
		{`agent=kid&kind=stop`, http.StatusBadRequest, "JSON"},
		{`{"agent":"kid","kind":"steer","text":"` + strings.Repeat("x", maxCommand) + `"}`, http.StatusBadRequest, "8 KiB"},
	} {
		if status, text := f.text("POST", "/TOKEN/commands", tc.body); status != tc.status || !strings.Contains(text, tc.want) {
			t.Errorf("%.60s: got %d %q, want %d %q", tc.body, status, text, tc.status, tc.want)
		}
	}
	f.source.mu.Lock()
	defer f.source.mu.Unlock()
	if diff := cmp.Diff([]command{{wire.Exactly("kid"), "steer", "Only the typo."}}, f.source.commands); diff != "" {
		t.Error(diff)
	}
}

func TestThreadIsIncrementalAndHoldsNothingThatTicks(t *testing.T) {
	at := time.UnixMilli(5000)
	f := newFixture(t, kid(),
		history.Entry{Seq: 1, At: at, Kind: history.Start},
		history.Entry{Seq: 2, At: at, Kind: history.State, State: meanwhile.StateRunning, Phase: meanwhile.PhaseTool},
		history.Entry{Seq: 3, At: at, Kind: history.Report, Report: &meanwhile.Report{Current: "Reading.", At: at}},
		history.Entry{Seq: 4, At: at, Kind: history.State, State: meanwhile.StateNeedsInput},
	)
	want := []entry{
		{Seq: 2, At: 5000, Kind: "state", Phase: "tool"},
		{Seq: 3, At: 5000, Kind: "report", Card: &card{Heading: "Progress · explore", Fields: []field{{"Current", "Reading."}}}},
		{Seq: 4, At: 5000, Kind: "state", Phase: "needs-input", Text: "needs you"},
	}
	if diff := cmp.Diff(want, f.thread("after=1").Entries); diff != "" {
		t.Error(diff)
	}
}

func TestStepTableIsScrubbed(t *testing.T) {
	agents, project := kid(), t.TempDir()
	agents[0].Project, agents[0].StatusFile = project, filepath.Join(project, "explore.md")
	f := newFixture(t, agents)
	if got := f.thread("steps=1").Steps; got.Problem == "" || strings.Contains(got.Problem, project) {
		t.Errorf("without a file: %+v", got)
	}

	f.must(os.WriteFile(agents[0].StatusFile, []byte(`**Status:** IN_PROGRESS

## Steps

| # | Step ID | Name | Status | Notes |
|---|---|---|---|---|
| 1 | login | Log `+"\x1b[2J"+`in | COMPLETE | used correct-horse-battery on /srv/private/host |
| 0 | scan | Scan | IN_PROGRESS | |
`), 0o600))
	got := f.thread("steps=1").Steps
	if len(got.Rows) != 2 || got.File != "explore.md" || got.Rows[0].Name != "Log in" || got.Rows[1].Status != "IN_PROGRESS" || got.Rows[1].Number != "0" {
		t.Fatalf("got %+v", got)
	}
	if notes := got.Rows[0].Notes; !strings.HasPrefix(notes, "used ") || strings.Contains(notes, "horse") || strings.Contains(notes, "private") {
		t.Errorf("the note reads %q", notes)
	}
	if got := f.thread("").Steps; got != nil {
		t.Errorf("a lane needs no table; got %+v", got)
	}
}
