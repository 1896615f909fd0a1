package fleet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline, poll := time.Now().Add(time.Minute), time.Tick(20*time.Millisecond); !condition(); <-poll {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// serve starts a real server on loopback and returns its URL.
func serve(t testing.TB, o *server.Options) string {
	o.Host, o.Port, o.JetStream, o.StoreDir, o.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, t.TempDir(), true
	s := must(server.NewServer(o))
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return s.ClientURL()
}

// serveConfined is serve with the permissions in the docs.
func serveConfined(t *testing.T) string {
	conf := regexp.MustCompile("(?s)jetstream \\{\\}.*?\n\\}\n").Find(must(os.ReadFile("../../../docs/fleet.md")))
	path := filepath.Join(t.TempDir(), "nats.conf")
	must(0, os.WriteFile(path, regexp.MustCompile(`\$\w+_PASSWORD`).ReplaceAll(conf, []byte("pw")), 0o600))
	return serve(t, must(server.ProcessConfigFile(path)))
}

type host struct {
	t *testing.T
	wire.Client
	stop func()
}

// startHost runs a daemon with the given lines under [fleet] in its config file.
func startHost(t *testing.T, name, url string, settings ...string) host {
	h := host{t: t, Client: wire.Client{Home: home.Under(t.TempDir())}}
	text := fmt.Sprintf("[fleet]\nhost = %q\nurl = %q\n%s", name, url, strings.Join(settings, "\n"))
	must(0, home.WriteFile(h.Home.ConfigFile, []byte(text)))
	return h.run()
}

func (h host) run() host {
	ctx, cancel := context.WithCancel(context.Background())
	ready, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		must(0, daemon.Run(ctx, daemon.Options{Home: h.Home, IdleExit: time.Hour, Ready: func() { close(ready) }}))
	}()
	h.stop = func() { cancel(); <-exited }
	h.t.Cleanup(h.stop)
	<-ready
	return h
}

func (h host) send(lines ...string) (directives []meanwhile.Directive) {
	for _, line := range lines {
		var e event.Event
		must(0, json.Unmarshal([]byte(line), &e))
		directives = must(h.Send(h.t.Context(), []event.Event{e}))[0].Directives
	}
	return directives
}

func (h host) commands() []meanwhile.Command {
	return must(h.Snapshot(h.t.Context(), wire.Query{})).Agents[0].Commands
}

// view opens a viewer, and waits until it has n agents.
func view(t *testing.T, c fleet.Config, n int) fleet.Source {
	t.Helper()
	v := must(fleet.Open(t.Context(), c))
	t.Cleanup(v.Close)
	eventually(t, fmt.Sprint(n, " agents"), func() bool { return len(v.Snapshot(true).Agents) == n })
	return fleet.Source{Viewer: v}
}

const start = `{"agent":"a","kind":"start","parent":"p","name":"explore"}`

func TestOnlyWhatIsAllowedLeavesTheMachine(t *testing.T) {
	t.Parallel()
	for _, share := range []bool{false, true} {
		url := serve(t, &server.Options{})
		spy := must(nats.Connect(url))
		defer spy.Close()
		all := must(spy.SubscribeSync(">"))
		must(0, spy.Flush())

		h := startHost(t, "one", url, fmt.Sprint("share_text = ", share), "accept_commands = true")
		project := t.TempDir()
		h.send(
			fmt.Sprintf(`{"agent":"a","kind":"start","parent":"p","label":"TEXT label","model":"PRIVATE-model","project":%q,"steps":[{"id":"PRIVATE-step"}]}`, project),
			`{"agent":"a","kind":"step","action":{"verb":"begin","step":"PRIVATE-step"}}`,
			fmt.Sprintf(`{"agent":"a","kind":"report","current":"TEXT tracing %s/x.go","next":"Run the tests"}`, project),
			`{"agent":"a","kind":"retry","error":{"code":"overloaded","message":"PRIVATE message"}}`)
		must(h.Command(t.Context(), "a", meanwhile.CommandSteer, "PRIVATE steer"))
		h.send(`{"agent":"last","kind":"input-needed","reason":"PRIVATE reason"}`)
		must(view(t, fleet.Config{URL: url}, 2).Command(t.Context(), "one/a", meanwhile.CommandAsk, ""))

		must(0, spy.Flush())
		var wire strings.Builder
		for n, _, _ := all.Pending(); n > 0; n-- {
			wire.Write(must(all.NextMsg(time.Minute)).Data)
		}
		for text, want := range map[string]bool{
			"overloaded": true, "TEXT label": share, "TEXT tracing x.go": share, "TEXT": share, "PRIVATE": false, project: false,
		} {
			if strings.Contains(wire.String(), text) != want {
				t.Errorf("with share_text = %v, %q is in a message: %v", share, text, !want)
			}
		}
	}
}

func TestCommandsCrossOnlyWhereAllowedAndInTime(t *testing.T) {
	t.Parallel()
	url := serve(t, &server.Options{})
	open, closed := startHost(t, "open.example", url, "accept_commands = true"), startHost(t, "closed", url)
	open.send(start)
	closed.send(start)
	source := view(t, fleet.Config{URL: url}, 2)
	run := must(source.Thread(t.Context(), "open.example/a")).StartedAt

	for ref, want := range map[string]string{"closed/a": "takes no commands", "explore": "several agents", "open.example/b": "no agent"} {
		if _, err := source.Command(t.Context(), ref, meanwhile.CommandStop, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want an error with %q, got %v", ref, want, err)
		}
	}
	conn := must(nats.Connect(url))
	defer conn.Close()
	stop := func(run, expiresAt time.Time) []byte {
		return must(json.Marshal(map[string]any{"agent": "a", "kind": "stop", "run": run, "expiresAt": expiresAt}))
	}
	soon := time.Now().Add(30 * time.Second)
	if _, err := conn.Request("meanwhile.command.closed", stop(run, soon), time.Minute); err == nil {
		t.Error("a host that has not opted in answered a command")
	}
	for want, data := range map[string][]byte{
		"expired":      stop(run, time.Now().Add(-time.Second)),
		"clocks":       stop(run, time.Now().Add(time.Hour)),
		"is over":      stop(run.Add(-time.Minute), soon),
		"must be JSON": stop(time.Time{}, soon),
	} {
		if reply := must(conn.Request("meanwhile.command.open_2Eexample", data, time.Minute)); !strings.Contains(string(reply.Data), want) {
			t.Errorf("want a refusal with %q, got %s", want, reply.Data)
		}
	}
	if got := append(open.commands(), closed.commands()...); len(got) > 0 {
		t.Fatalf("refused commands were queued: %+v", got)
	}

	must(source.Command(t.Context(), "open.example/explore", meanwhile.CommandSteer, "Leave the theme alone"))
	const boundary = `{"agent":"a","kind":"boundary"}`
	if d := open.send(boundary); len(d) != 1 || !strings.HasSuffix(d[0].Text, "Leave the theme alone") || len(closed.send(boundary)) > 0 {
		t.Errorf("directives = %+v", d)
	}
}

func TestThePermissionsInTheDocsConfineEveryone(t *testing.T) {
	t.Parallel()
	url := serveConfined(t)
	login := []string{`user = "build-7"`, `password = "pw"`, "accept_commands = true"}
	honest, impostor := startHost(t, "build-7", url, login...), startHost(t, "build-8", url, login...)
	honest.send(start)
	impostor.send(start)

	viewer := view(t, fleet.Config{URL: url, User: "viewer", Password: "pw"}, 1)
	if _, err := viewer.Command(t.Context(), "a", meanwhile.CommandStop, ""); err == nil || !strings.Contains(err.Error(), "does not let") || len(honest.commands()) > 0 {
		t.Errorf("a viewer's command: %v", err)
	}
	must(view(t, fleet.Config{URL: url, User: "operator", Password: "pw"}, 1).Command(t.Context(), "a", meanwhile.CommandStop, ""))

	eventually(t, "the impostor to be told", func() bool {
		return strings.Contains(must(impostor.Status(t.Context())).Fleet.Error, "ermissions")
	})
	if hosts := viewer.Viewer.Snapshot(true).Hosts; len(hosts) != 1 || hosts[0].Name != "build-7" {
		t.Errorf("hosts = %+v", hosts)
	}
}

func TestAMessageSpeaksOnlyForItsSubjectsHost(t *testing.T) {
	t.Parallel()
	url := serve(t, &server.Options{})
	source := view(t, fleet.Config{URL: url}, 0)
	conn := must(nats.Connect(url))
	defer conn.Close()
	for _, data := range []string{
		`not JSON`,
		`{"host":"victim","agents":[{"id":"forged"}]}`,
		`{"host":"one","agents":[{"id":"a","host":"victim","statusFile":"/etc/passwd","later":1}]}`,
	} {
		must(conn.Request("meanwhile.state.one.live", []byte(data), time.Minute))
	}
	eventually(t, "an agent", func() bool { return len(source.Viewer.Snapshot(true).Agents) > 0 })
	if diff := cmp.Diff([]meanwhile.Agent{{ID: "a", Host: "one"}}, source.Viewer.Snapshot(true).Agents); diff != "" {
		t.Error(diff)
	}
}

func TestALargeHostIsCompressed(t *testing.T) {
	t.Parallel()
	url := serve(t, &server.Options{MaxPayload: 80 << 10})
	h := startHost(t, "one", url)
	events := make([]event.Event, 600)
	for i := range events {
		events[i] = event.New(fmt.Sprint("agent-", i), meanwhile.KindStart)
	}
	must(h.Send(t.Context(), events))
	view(t, fleet.Config{URL: url}, len(events))
}

func TestACommandIsDatedByItsHostsClock(t *testing.T) {
	t.Parallel()
	url := serve(t, &server.Options{})
	source := view(t, fleet.Config{URL: url}, 0)
	conn := must(nats.Connect(url))
	defer conn.Close()
	there := func() time.Time { return time.Now().Add(10 * time.Minute) }
	agent := meanwhile.Agent{ID: "a", StartedAt: there()}
	must(conn.Subscribe("meanwhile.command.fast", func(msg *nats.Msg) {
		var req struct{ Run, ExpiresAt time.Time }
		must(0, json.Unmarshal(msg.Data, &req))
		if left := req.ExpiresAt.Sub(there()); !req.Run.Equal(agent.StartedAt) || left < 0 || left > time.Minute {
			t.Errorf("the host would refuse %s", msg.Data)
		}
		must(0, msg.Respond(must(json.Marshal(map[string]any{"agent": agent}))))
	}))
	state := map[string]any{"host": "fast", "at": there(), "acceptsCommands": true, "agents": []meanwhile.Agent{agent}}
	must(conn.Request("meanwhile.state.fast.live", must(json.Marshal(state)), time.Minute))
	eventually(t, "the agent", func() bool { return len(source.Viewer.Snapshot(true).Agents) > 0 })
	if a := must(source.Command(t.Context(), "a", meanwhile.CommandStop, "")); !a.StartedAt.Equal(source.Viewer.Snapshot(true).Agents[0].StartedAt) {
		t.Errorf("the answer is of a run that began at %v", a.StartedAt)
	}
}
