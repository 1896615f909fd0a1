//go:build unix

package daemon_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// manyCalls are more than the daemon reads at once.
const manyCalls = 2500

// calls are those of the agent "a". Others start between them, so that its Seqs have gaps.
func (f *fixture) calls(from, to int) {
	f.Helper()
	var events []event.Event
	for i := from; i < to; i++ {
		e := event.Event{Event: meanwhile.Event{Agent: "a", Call: fmt.Sprint(i), Tool: "Bash", About: fmt.Sprint(i, strings.Repeat(" report", 20))}}
		for _, e.Kind = range []meanwhile.Kind{meanwhile.KindToolStart, meanwhile.KindToolEnd} {
			events = append(events, e)
		}
		if i%25 == 0 {
			events = append(events, event.Event{Event: meanwhile.Event{Agent: fmt.Sprint("b", i), Kind: meanwhile.KindStart}})
		}
	}
	_, err := f.Send(f.ctx, events)
	f.must(err)
}

func (f *fixture) part(r history.Range) history.Thread {
	f.Helper()
	thread, err := f.ThreadPart(f.ctx, "a", r)
	f.must(err)
	return thread
}

func TestAThreadIsWholeOrThePartAskedFor(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.play("a", childStart, aReport)
	f.calls(0, manyCalls)
	whole := f.part(history.Range{})
	calls := history.Range{Kind: history.Tool}.Select(whole).History
	for i, e := range calls {
		if !strings.HasPrefix(e.About, fmt.Sprint(i, " ")) {
			t.Fatalf("call %d is %+v", i, e)
		}
	}
	if len(calls) != manyCalls || whole.More {
		t.Fatalf("it has %d calls, and says more: %v", len(calls), whole.More)
	}

	n, middle := len(whole.History), calls[manyCalls/2].Seq
	// Without the client, which would make up for a daemon that ignores these.
	for query, r := range map[string]history.Range{
		"": {}, "after=x": {}, "first=3": {First: 3}, "last=3": {Last: 3}, "after=99999999": {After: 99999999},
		"kind=report&last=1": {Kind: history.Report, Last: 1}, "kind=tool&first=2": {Kind: history.Tool, First: 2},

		fmt.Sprint("first=", n):                            {First: n},
		fmt.Sprint("last=", n):                             {Last: n},
		fmt.Sprint("last=", n-1):                           {Last: n - 1},
		fmt.Sprint("after=", middle):                       {After: middle},
		fmt.Sprint("first=5&after=", middle):               {After: middle, First: 5},
		fmt.Sprint("last=5&before=", middle):               {Before: middle, Last: 5},
		fmt.Sprint("after=", middle, "&before=", middle+9): {After: middle, Before: middle + 9},
	} {
		got, want := f.getThread(query), r.Select(whole)
		if !slices.Equal(seqs(got.History), seqs(want.History)) || got.More != want.More || got.History == nil {
			t.Errorf("%q gives %d entries and more: %v; want %d and %v", query, len(got.History), got.More, len(want.History), want.More)
		}
	}
	for _, r := range []history.Range{{First: 1, Last: 1}, {Last: -1}, {Before: -1}} {
		if _, err := f.ThreadPart(f.ctx, "a", r); !errors.Is(err, wire.ErrRefused) {
			t.Errorf("%+v gives %v", r, err)
		}
	}

	f.play("a", anEnd)
	_, err := f.Forget(f.ctx, "a")
	f.must(err)
	if f.stored("report report") {
		t.Error("some of its calls are left after it was forgotten")
	}
}

func (f *fixture) getThread(query string) (thread history.Thread) {
	f.Helper()
	socket, err := f.Home.Socket()
	f.must(err)
	conn, err := net.Dial("unix", socket)
	f.must(err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET %s?agent=a&%s HTTP/1.1\r\nHost: meanwhile\r\n\r\n", wire.Thread, query)
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	f.must(err)
	defer answer.Body.Close()
	f.must(json.NewDecoder(answer.Body).Decode(&thread))
	return thread
}

func seqs(entries []history.Entry) (all []int64) {
	for _, e := range entries {
		all = append(all, e.Seq)
	}
	return all
}

func TestPagesJoinWhileEntriesArrive(t *testing.T) {
	f := newFixture(t)
	f.start(time.Hour)
	f.calls(0, 50)
	page := f.part(history.Range{Last: 7})
	held := page.History
	for next := 50; page.More; next++ {
		f.calls(next, next+1)
		page = f.part(history.Range{Before: held[0].Seq, Last: 7})
		held = slices.Concat(page.History, held, f.part(history.Range{After: held[len(held)-1].Seq, First: 7}).History)
	}
	if diff := cmp.Diff(f.part(history.Range{}).History, held); diff != "" {
		t.Error(diff)
	}
}

func TestDamageLateInAThreadDoesNotPassForItsEnd(t *testing.T) {
	f := newFixture(t)
	wait := f.start(time.Hour)
	f.calls(0, manyCalls)
	last := f.part(history.Range{Last: 1}).History[0].Seq
	f.must(f.Stop(f.ctx))
	wait()
	db := f.database()
	_, err := db.Exec(`UPDATE history SET entry = '{"at":' WHERE seq = ?`, last)
	f.must(errors.Join(err, db.Close()))

	f.start(time.Hour)
	if thread, err := f.Thread(f.ctx, "a"); !errors.Is(err, wire.ErrBroken) {
		t.Errorf("the whole gives %d entries and %v", len(thread.History), err)
	}
	if _, err := f.ThreadPart(f.ctx, "a", history.Range{Last: 5}); err == nil || !strings.Contains(err.Error(), "is corrupt") {
		t.Errorf("the last page gives %v", err)
	}
}
