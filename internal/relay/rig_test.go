package relay_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/relay/bridge"
	"github.com/meanwhile/meanwhile/internal/relay/hook"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// rig joins a player to a daemon by the real hook or bridge.
type rig struct {
	*adaptertest.Session
	player
	daemon     wire.Client
	stopDaemon func()
	ids, runs  int
	// heard is all that has reached the harness since it was last taken.
	heard strings.Builder

	toBridge   io.Writer
	fromBridge *bufio.Scanner
}

// forEachAdapter hands the scenario a rig whose agent has begun to work.
func forEachAdapter(t *testing.T, scenario func(r *rig)) {
	t.Parallel()
	for _, p := range players() {
		t.Run(p.adapter.Name, func(t *testing.T) {
			t.Parallel()
			r := &rig{player: p, Session: adaptertest.New(t, "MEANWHILE_SCOPE=all", "PI_SUBAGENT_CHILD=1", "PI_SUBAGENT_PARENT_SESSION=main")}
			r.Env.Executable, r.daemon.Home = "", r.Env.Home
			r.stopDaemon = adaptertest.StartDaemon(t, r.Env.Home)
			if p.adapter.Decode == nil {
				r.startBridge()
			}
			r.start(r)
			r.work(r)
			scenario(r)
		})
	}
}

func (r *rig) startBridge() {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	env, done := r.Env, make(chan error)
	go func() { done <- bridge.Serve(context.Background(), r.adapter, env, stdin, stdout) }()
	r.toBridge, r.fromBridge = in, bufio.NewScanner(out)
	r.Cleanup(func() {
		in.Close()
		out.Close()
		r.Must(<-done)
	})
}

func (r *rig) id() string {
	r.ids++
	return fmt.Sprint("id-", r.ids)
}

// tell sends a payload whose answer the harness ignores, or does not wait for.
func (r *rig) tell(payload object) {
	if r.toBridge == nil {
		r.hook(payload, io.Discard)
		return
	}
	fmt.Fprintln(r.toBridge, adaptertest.JSON(object{"event": payload}))
	r.exchange(object{})
}

// ask sends a payload whose answer the harness acts on.
func (r *rig) ask(payload object) {
	if r.toBridge == nil {
		r.hook(payload, &r.heard)
		return
	}
	r.exchange(object{"event": payload})
}

func (r *rig) hook(payload object, stdout io.Writer) {
	r.Env.Now = time.Now()
	hook.Run(r.adapter, r.Env, strings.NewReader(adaptertest.JSON(payload)), stdout)
}

// exchange returns once the bridge has handled all that came before, and this.
func (r *rig) exchange(request object) {
	request["id"] = 1
	fmt.Fprintln(r.toBridge, adaptertest.JSON(request))
	for r.fromBridge.Scan() {
		r.heard.Write(r.fromBridge.Bytes())
		if strings.HasPrefix(r.fromBridge.Text(), `{"id":1`) {
			return
		}
	}
	r.Fatal("the bridge has gone")
}

// take returns how often the text has reached the harness since the last take.
func (r *rig) take(text string) int {
	defer r.heard.Reset()
	return strings.Count(r.heard.String(), text)
}

func (r *rig) send(events ...meanwhile.Event) {
	for _, e := range events {
		_, err := r.daemon.Send(r.Context(), []event.Event{{Event: e}})
		r.Must(err)
	}
}

func (r *rig) command(agent string, kind meanwhile.CommandKind, text string) {
	r.Helper()
	_, err := r.daemon.Command(r.Context(), agent, kind, text)
	r.Must(err)
}

func (r *rig) kid() history.Thread {
	r.Helper()
	thread, err := r.daemon.Thread(r.Context(), "kid")
	r.Must(err)
	return thread
}

// sweep restarts the daemon, and waits for it to clear up after the processes that have gone.
func (r *rig) sweep() {
	const deadPID = 1<<31 - 1
	left := r.Env.Home.Session(deadPID, "left")
	r.Write(left, "")
	r.stopDaemon()
	r.stopDaemon = adaptertest.StartDaemon(r.T, r.Env.Home)
	giveUp := time.After(time.Minute)
	for _, err := os.Stat(left); err == nil; _, err = os.Stat(left) {
		select {
		case <-giveUp:
			r.Fatal("the daemon did not sweep")
		case <-time.Tick(10 * time.Millisecond):
		}
	}
}
