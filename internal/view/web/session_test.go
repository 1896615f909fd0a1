package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// attended is a source with Sessions, which records whom it was asked about.
type attended struct {
	*source
	refs []string
}

func (a *attended) Dismiss(_ context.Context, ref string) (meanwhile.Agent, error) {
	a.refs = append(a.refs, ref)
	return meanwhile.Agent{Label: "Search facets"}, nil
}

func (a *attended) Recap(context.Context, time.Time) (history.Recap, error) {
	return history.Recap{}, nil
}

func TestAFleetHasNoJumpDismissOrRecap(t *testing.T) {
	f := newFixture(t, []meanwhile.Agent{{ID: "job", State: meanwhile.StateIdle, YourTurnSince: time.Now()}})
	for route, method := range map[string]string{"jump": "POST", "dismiss": "POST", "recap": "GET"} {
		if status, _ := f.text(method, "/TOKEN/"+route+"?agent=job&since=0", ""); status < http.StatusBadRequest {
			t.Errorf("%s answered %d", route, status)
		}
	}
	fr := f.stream()(func(frame) bool { return true })
	if a := fr.Changed[0]; !a.YourTurn || a.Jump || a.Dismiss || fr.Recaps || fr.Counts != (counts{Turn: "1 your turn"}) {
		t.Errorf("got %+v", fr)
	}
}

func TestJumpAndDismissAreGuardedAndExact(t *testing.T) {
	a := &attended{}
	jump := func(ctx context.Context, ref string) (meanwhile.Agent, string, error) {
		session, err := a.Dismiss(ctx, ref)
		return session, "Attach\x1b[2J first.", err
	}
	handler := (&Server{Options: Options{Source: a, Jump: jump}, token: "t"}).handler()
	for _, tc := range []struct{ method, target, origin, want string }{
		{"POST", "/t/jump", "http://localhost", "Jumped to Search facets. Attach first."},
		{"POST", "/t/dismiss", "http://localhost", "Dismissed Search facets."},
		{"POST", "/t/jump", "http://other.test", "other sites"},
		{"POST", "/old/dismiss", "http://localhost", "token"},
		{"GET", "/t/jump", "http://localhost", "not found"},
		{"GET", "/t/recap", "http://localhost", "since must be"},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(tc.method, "http://localhost"+tc.target+"?agent=job1", nil)
		r.Header.Set("Origin", tc.origin)
		handler.ServeHTTP(w, r)
		if !strings.Contains(w.Body.String(), tc.want) {
			t.Errorf("%+v: got %q", tc, w.Body)
		}
	}
	if diff := cmp.Diff([]string{wire.Exactly("job1"), wire.Exactly("job1")}, a.refs); diff != "" {
		t.Error(diff)
	}
}

func TestARecapKeepsASubagentsWordsUnderIt(t *testing.T) {
	got := newRecap(view.View{}, history.Session{
		ID: "s", Label: "Search facets", Agent: meanwhile.Agent{State: meanwhile.StateIdle},
		Agents: []history.Member{{ID: "kid", Label: "Map config", State: meanwhile.StateDone, Checkins: []meanwhile.Report{{Found: "Two keys."}}}},
		Calls:  []history.Calls{{Tool: "Bash", About: "Run the suite", Count: 3, Failed: 1, DurationMs: 9000}},
	})
	want := recap{
		ID: "s", Heading: "Search facets · idle",
		Lines: []recapLine{{"Map config · done", false}, {"Found: Two keys.", true}},
		Calls: []recapCalls{{"9s", 3, 1, "Bash · Run the suite"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALongThreadComesInPages(t *testing.T) {
	entries := make([]history.Entry, maxEntries+2)
	for i := range entries {
		entries[i] = history.Entry{Seq: int64(i + 1), Kind: history.Start}
	}
	f := newFixture(t, kid(), entries...)
	if last := f.thread(""); !last.Earlier || last.Entries[0].Seq != 3 {
		t.Errorf("the last page begins at %d, and says earlier: %v", last.Entries[0].Seq, last.Earlier)
	}
	if first := f.thread("before=3"); first.Earlier || len(first.Entries) != 2 {
		t.Errorf("the first page is %+v", first)
	}
	if oldest := f.thread("oldest=1"); oldest.Earlier || !oldest.Later || oldest.Entries[0].Seq != 1 || len(oldest.Entries) != maxEntries {
		t.Errorf("the oldest page has %d from %d, and says later: %v", len(oldest.Entries), oldest.Entries[0].Seq, oldest.Later)
	}
	if rest := f.thread("oldest=1&after=2"); rest.Later || rest.Entries[0].Seq != 3 {
		t.Errorf("the rest begins at %d, and says later: %v", rest.Entries[0].Seq, rest.Later)
	}
}
