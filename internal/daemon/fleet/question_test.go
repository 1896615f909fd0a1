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
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func TestAnAnswerLeavesOnlyAHostThatSharesText(t *testing.T) {
	t.Parallel()
	const question, answer = "Why so slow?", "The zebra fixture is."
	for _, share := range []bool{false, true} {
		url := serve(t, &server.Options{})
		spy := must(nats.Connect(url))
		defer spy.Close()
		all := must(spy.SubscribeSync(">"))
		must(0, spy.Flush())
		h := startHost(t, "one", url, fmt.Sprint("share_text = ", share), "accept_commands = true")
		asker := adaptertest.StartAsker(t, h.Client, meanwhile.Event{Agent: "a"})
		source := view(t, fleet.Config{URL: url}, 1)
		thread := func() history.Thread { return must(source.Thread(t.Context(), "one/a")) }

		asked := must(source.Command(t.Context(), "one/a", meanwhile.CommandAsk, question))
		if got := asker.Fetch(); !strings.HasSuffix(got, question) {
			t.Errorf("the aside asks %q", got)
		}
		eventually(t, "the aside", func() bool { return thread().Asides && thread().Checkin.Aside == meanwhile.AsideOut })
		asker.Answer(answer)
		got := must(wire.AwaitAnswer(t.Context(), source, asked))

		must(0, spy.Flush())
		sent := false
		for n, _, _ := all.Pending(); n > 0; n-- {
			sent = strings.Contains(string(must(all.NextMsg(time.Minute)).Data), "zebra") || sent
		}
		if (got.Answer == answer) != share || sent != share || (got.Text == question) != share {
			t.Errorf("with share_text = %v, the viewer has %+v; the answer was sent: %v", share, got, sent)
		}
		if !share {
			continue
		}
		if e := thread().History; len(e) != 2 || e[0].Command.Text != question || e[1].Command.Answer != answer {
			t.Errorf("the thread is %+v", e)
		}
		must(source.Command(t.Context(), "one/a", meanwhile.CommandAsk, ""))
		asker.Fetch()
		asker.Report("Timing the fixtures of the suite.")
		eventually(t, "the check-in", func() bool {
			r := thread().Checkin.Report
			return r != nil && r.Via == meanwhile.ViaAside
		})
	}
}
