package cli

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/view"
)

// build is twelve quick calls, a failed one, two more, and at last one that ran throughout.
func build() history.Thread {
	start := time.Date(2026, 3, 4, 12, 0, 0, 0, time.Local)
	t := history.Thread{Agent: meanwhile.Agent{ID: "a", Name: "<a>"}, History: []history.Entry{{Seq: 1, At: start, Kind: history.Start}}}
	for i := range 15 {
		at := start.Add(time.Duration(i+2) * time.Second)
		t.History = append(t.History, history.Entry{Seq: int64(i + 2), At: at, Kind: history.Tool, Tool: "Read", About: "a & b", DurationMs: 1000, Failed: i == 12})
	}
	t.History = append(t.History, history.Entry{Seq: 17, At: start.Add(time.Second), Kind: history.Tool, Tool: "Bash", DurationMs: 20_000})
	return t
}

func inPages(t *testing.T, thread history.Thread, size int, write func(*bufio.Writer, history.Reader) error) string {
	t.Helper()
	reader, _ := history.NewReader(size, func(r history.Range) (history.Thread, error) { return r.Select(thread), nil })
	var text strings.Builder
	out := bufio.NewWriter(&text)
	if err := write(out, reader); err != nil || out.Flush() != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestShowOrdersFoldsAndTotalsAcrossPages(t *testing.T) {
	const want = `2026-03-04
12:00:00  started
12:00:01  Bash · 20s
12:00:02  12 calls in 12s · Read ×12
12:00:14  Read · a & b · 1s · failed
12:00:15  Read · a & b · 1s
12:00:16  Read · a & b · 1s

Time by call
    20s    ×1  Bash
    15s   ×15  Read · a & b
`
	for _, size := range []int{1, 4, 100} {
		_, got, _ := strings.Cut(inPages(t, build(), size, func(out *bufio.Writer, r history.Reader) error {
			return writeThread(out, view.View{}, r, false)
		}), "\n\n")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("in pages of %d: %s", size, diff)
		}
	}
}

func TestShowWritesJSONInPagesAsIfAtOnce(t *testing.T) {
	for _, thread := range []history.Thread{build(), {History: []history.Entry{}}} {
		var want strings.Builder
		if err := (&invocation{out: &want}).printJSON(thread); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.String(), inPages(t, thread, 4, writeThreadJSON)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestShowListsALateCallWithItsTrueTime(t *testing.T) {
	start := time.Date(2026, 3, 4, 12, 0, 0, 0, time.Local)
	var thread history.Thread
	for i := range 2 * showWindow {
		at := start.Add(time.Duration(i+1) * time.Second)
		thread.History = append(thread.History, history.Entry{Seq: int64(i + 1), At: at, Kind: history.Tool, Tool: "Read"})
	}
	thread.History = append(thread.History, history.Entry{Seq: 2*showWindow + 1, At: start, Kind: history.Tool, Tool: "Bash", DurationMs: 1000})
	got := inPages(t, thread, showPage, func(out *bufio.Writer, r history.Reader) error { return writeThread(out, view.View{}, r, false) })
	if !strings.Contains(got, "\n12:00:00  Bash · 1s\n") {
		t.Errorf("got:\n%s", got)
	}
}
