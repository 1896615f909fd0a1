//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// capped runs a shell line in which no process may have over 320 MiB of data,
// the daemon that it starts included. A Go program reserves a third of that.
func (w *world) capped(line string) string {
	w.t.Helper()
	p := w.startCommand("sh", "-c", "ulimit -d 327680 && "+line)
	p.wait()
	return p.stdout.String() + p.stderr.String()
}

// Inputs are larger than the cap, so that one which was read whole would crash.
func TestEachLimitIsRefusedByNameUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	w := newWorld(t, claude, nil)
	w.write("huge", "")
	must(t, os.Truncate(filepath.Join(w.project, "huge"), 400<<20))
	want := func(what, got, limit string) {
		t.Helper()
		if !strings.Contains(got, limit) || strings.Contains(got, "out of memory") {
			t.Errorf("%s: want %q in %.500s", what, limit, got)
		}
	}
	const nested = `for i in $(seq 33); do echo "{\"agent\":\"n$i\",\"parent\":\"n$((i-1))\",\"kind\":\"start\"}"; done`
	for _, tc := range []struct{ line, limit string }{
		{`meanwhile hook claude < huge && meanwhile doctor claude`, "the payload is over the limit of 64 MiB"},
		{`meanwhile emit < huge`, "the event is over the limit of 1 MiB"},
		{`meanwhile line --activity huge`, "over the limit of 1 MiB"},
		{`meanwhile steps show huge`, "over the limit of 4 MiB for a status file"},
		{`meanwhile steps start --feature f --agent a --from huge`, "over the limit of 4 MiB for an agent definition"},
		{`meanwhile bridge pi < huge`, "over the limit of 64 MiB"},
		{nested + ` | meanwhile emit | tail -n 1`, "the limit of 32 deep"},
		{`meanwhile steer n1 "$(seq 3000)"`, "over the limit of 8 KiB"},
	} {
		want(tc.line, w.capped(tc.line), tc.limit)
	}

	before, err := w.daemon.Status(t.Context())
	must(t, err)
	socket, err := w.daemon.Home.Socket()
	must(t, err)
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }
	client := http.Client{Transport: &http.Transport{DialContext: dial}}
	resp, err := client.Post("http://meanwhile"+wire.Events, "", strings.NewReader(strings.Repeat("{}", 3<<20)))
	must(t, err)
	var refusal strings.Builder
	must(t, resp.Write(&refusal))
	want("three million events in a request", refusal.String(), "the limit of 20,000 events")

	var starts []event.Event
	for i := range 10_001 - before.Agents {
		starts = append(starts, event.New(fmt.Sprint(i), "start"))
	}
	replies, err := w.daemon.Send(t.Context(), starts)
	must(t, err)
	last, _ := json.Marshal(replies[len(replies)-2:])
	want("one agent too many", string(last), `[{"directives":[]},{"directives":[],"error":"the limit of 10000 live agents`)
	const start = `echo '{"session_id":"more","hook_event_name":"SessionStart"}'`
	want("a hook for one more", w.capped(start+` | meanwhile hook claude && meanwhile doctor claude`), "the limit of 10000 live agents")
	if after, err := w.daemon.Status(t.Context()); err != nil || after.PID != before.PID || after.Agents != 10_000 {
		t.Errorf("the daemon went from %+v to %+v, %v", before, after, err)
	}
}
