package fleet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// joinLate waits until a new viewer finds just these agents, as HOST/ID.
func joinLate(t *testing.T, c fleet.Config, want string) {
	t.Helper()
	eventually(t, want, func() bool {
		v := must(fleet.Open(t.Context(), c))
		defer v.Close()
		var ids []string
		for _, a := range fleet.Qualify(v.Snapshot(true).Agents) {
			ids = append(ids, a.ID)
		}
		return strings.Join(ids, " ") == want
	})
}

func (h host) fleet() wire.FleetStatus {
	if status := must(h.Status(h.t.Context())).Fleet; status != nil {
		return *status
	}
	return wire.FleetStatus{}
}

func started(agent string) string { return fmt.Sprintf(`{"agent":%q,"kind":"start"}`, agent) }

func TestDaemonsOfOneNameAreAllShown(t *testing.T) {
	t.Parallel()
	c := fleet.Config{URL: serve(t, &server.Options{})}
	first := startHost(t, "box", c.URL, "accept_commands = true")
	first.send(started("over"), `{"agent":"over","kind":"end"}`, started("a"))
	joinLate(t, c, "box/over box/a")
	second := startHost(t, "box", c.URL, "accept_commands = true")
	second.send(started("b"))
	joinLate(t, c, "box/over box/a box.2/b")
	startHost(t, "box", c.URL).send(started("c"))
	joinLate(t, c, "box/over box/a box.2/b box.3/c")

	must(view(t, c, 4).Command(t.Context(), "box.2/b", meanwhile.CommandStop, ""))
	if len(first.commands()) != 0 || len(second.commands()) != 1 {
		t.Errorf("the commands are %v and %v", first.commands(), second.commands())
	}
	if a, b := first.fleet(), second.fleet(); a != (wire.FleetStatus{Host: "box"}) || b != (wire.FleetStatus{Host: "box.2", Taken: "box"}) {
		t.Errorf("the daemons publish %v and %v", a, b)
	}

	// Each comes back as itself, even while the plain name is free.
	first.stop()
	second.stop()
	second.run().send(started("b2"))
	joinLate(t, c, "box/over box/a box.2/b box.2/b2 box.3/c")
	first.run().send(started("a2"))
	joinLate(t, c, "box/over box/a box/a2 box.2/b box.2/b2 box.3/c")
}

// publishOnce sends a state of the host box, which takes its reply under inbox.
func publishOnce(url, inbox, agent string) {
	conn := must(nats.Connect(url, nats.CustomInboxPrefix(inbox)))
	defer conn.Close()
	must(conn.Request("meanwhile.state.box.live", fmt.Appendf(nil, `{"host":"box","agents":[{"id":%q}]}`, agent), time.Minute))
}

func TestTheNameIsKeptFromAPredecessorAndLeftToTheFirstRelease(t *testing.T) {
	t.Parallel()
	c := fleet.Config{URL: serve(t, &server.Options{})}
	h := startHost(t, "box", c.URL)
	h.send(started("a"))
	joinLate(t, c, "box/a")
	publishOnce(c.URL, "_INBOX.box._0", "late")
	joinLate(t, c, "box/a")

	publishOnce(c.URL, "_INBOX.box", "old")
	eventually(t, "the newer release to give way", func() bool { return h.fleet().Host == "box.2" })
	publishOnce(c.URL, "_INBOX.box", "old")
	joinLate(t, c, "box/old box.2/a")
}

func TestAConfinedNamesakeNamesTheClash(t *testing.T) {
	t.Parallel()
	c := fleet.Config{URL: serveConfined(t), User: "viewer", Password: "pw"}
	view(t, c, 0) // which creates the stream
	login := []string{`user = "build-7"`, `password = "pw"`}
	first := startHost(t, "build-7", c.URL, login...)
	first.send(started("a"))
	joinLate(t, c, "build-7/a")
	second := startHost(t, "build-7", c.URL, login...)
	second.send(started("b"))
	eventually(t, "the clash to be named", func() bool {
		status := second.fleet().String()
		return strings.Contains(status, "another daemon had the name build-7") && strings.Contains(status, "ermissions")
	})
	joinLate(t, c, "build-7/a")

	first.stop()
	second.stop()
	second.run()
	joinLate(t, c, "build-7/b")
}
