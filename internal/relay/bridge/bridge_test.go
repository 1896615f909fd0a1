package bridge_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay/bridge"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// decode is an adapter whose native messages are events.
func decode(_ harness.Env, payload []byte) (harness.Call, error) {
	var e event.Event
	if err := event.Decode(payload, &e); err != nil {
		return harness.Call{}, err
	}
	if e.Kind == "panic" {
		panic(e.Text)
	}
	return harness.Call{Session: harness.Session{Root: "main"}, Events: []event.Event{e}}, nil
}

type shim struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Scanner
}

func newShim(t *testing.T, h home.Home) *shim {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	adapter := harness.Adapter{Name: "test", Bridge: func() harness.Decoder { return decode }}
	env := harness.Env{Home: h, Environ: []string{"NO_COLOR=1"}, Now: time.Now().Add(-time.Second)}
	var wg sync.WaitGroup
	wg.Go(func() {
		if err := bridge.Serve(context.Background(), adapter, env, stdin, stdout); err != nil {
			t.Error(err)
		}
	})
	watchdog := time.AfterFunc(time.Minute, func() { out.Close() })
	t.Cleanup(func() {
		watchdog.Stop()
		in.Close()
		out.Close()
		wg.Wait()
	})
	return &shim{t, in, bufio.NewScanner(out)}
}

func (s *shim) send(lines ...string) { fmt.Fprintln(s.in, strings.Join(lines, "\n")) }

// until returns the lines up to the first that holds the text.
func (s *shim) until(text string) (lines []string) {
	s.t.Helper()
	for s.out.Scan() {
		lines = append(lines, s.out.Text())
		if strings.Contains(s.out.Text(), text) {
			return lines
		}
	}
	s.t.Fatalf("no line holds %s: %q", text, lines)
	return nil
}

func TestScreenFollowsTheDaemon(t *testing.T) {
	h := home.Under(t.TempDir())
	stop := adaptertest.StartDaemon(t, h)
	s := newShim(t, h)
	s.send(`{"event":{"agent":"main","kind":"start"},"columns":80}`,
		`{"event":{"agent":"ghost","kind":"start","parent":"main","name":"ghost"},"replay":true}`,
		`{"event":{"agent":"kid","kind":"start","parent":"main","name":"explore"}}`)
	s.until("Waiting for explore")

	s.send(`{"event":{"agent":"kid","kind":"report","current":"Tracing config precedence.","next":"Read the loader."}}`,
		`{"event":{"agent":"kid","kind":"end"}}`)
	s.until(`"card","lines":["Progress · explore · `)

	s.send(`{"id":1,"list":true}`)
	lines := s.until(`"id":1`)
	if list := lines[len(lines)-1]; !strings.Contains(list, "Read the loader.") || strings.Contains(list, "ghost") {
		t.Errorf("the list is %s", list)
	}

	stop()
	lines = append(lines, s.until(`{"push":"rows"}`)...)
	adaptertest.StartDaemon(t, h)
	lines = append(lines, s.until(`"rows","lines"`)...)
	if all := strings.Join(lines, "\n"); strings.Contains(all, `"card"`) {
		t.Errorf("the card came again:\n%s", all)
	}
}

func TestEveryWaitIsAnswered(t *testing.T) {
	for name, mute := range map[string]bool{"no daemon": false, "a mute daemon": true} {
		t.Run(name, func(t *testing.T) {
			h := home.Under(t.TempDir())
			if socket, _ := h.Socket(); mute {
				_ = home.MakeDir(h.State)
				listener, err := net.Listen("unix", socket)
				if err != nil {
					t.Fatal(err)
				}
				defer listener.Close()
			}
			s := newShim(t, h)
			s.send(`not JSON, and private`, `{"id":1,"event":{"kind":"panic","text":"private"}}`, `{"id":2,"event":["private"]}`,
				`{"id":3,"somethingNew":true}`, `{"id":4,"event":{"agent":"main","kind":"boundary"}}`)
			for i, line := range s.until(`"id":4`) {
				if gjson.Get(line, "id").Int() != int64(i+1) || gjson.Get(line, "directives").Exists() {
					t.Errorf("line %d is %s", i+1, line)
				}
			}
			if spooled, _ := os.ReadDir(h.Spool()); len(spooled) != 1 {
				t.Errorf("%d files are spooled", len(spooled))
			}
			if log, _ := os.ReadFile(h.LogFile()); len(log) == 0 || strings.Contains(string(log), "private") {
				t.Errorf("the log is:\n%s", log)
			}
		})
	}
}
