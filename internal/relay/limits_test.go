package relay_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/relay/hook"
	"github.com/meanwhile/meanwhile/internal/relay/statusline"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

func wantLogged(s *adaptertest.Session, text string) {
	s.Helper()
	if log, _ := os.ReadFile(s.Env.Home.LogFile()); !strings.Contains(string(log), text) {
		s.Errorf("want %q in the log:\n%s", text, log)
	}
}

func TestManyValuesCostOnlyTheirOwnPayload(t *testing.T) {
	forEachAdapter(t, func(r *rig) {
		r.ask(object{"anything": make([]int, event.MaxValues)})
		wantLogged(r.Session, "over the limit of 50,000 values")
		r.remind()
	})
}

func TestOnlyTooManyEventsRefuseABatch(t *testing.T) {
	refused := object{"tool_name": "Bash", "tool_response": "<tool_use_error>"}
	for name, c := range map[string]struct {
		calls   []object
		logged  string
		spooled int
	}{
		"refused calls": {slices.Repeat([]object{refused}, 1000), "over the limit of 2,000 events", 0},
		"a long result": {[]object{{"tool_response": make([]string, 4*event.MaxValues)}}, "the event is spooled", 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := adaptertest.New(t)
			s.Env.Executable = "" // or it would start a daemon
			var out strings.Builder
			hook.Run(claude.Adapter(), s.Env, strings.NewReader(adaptertest.JSON(hookOfKid("PostToolBatch", object{"tool_calls": c.calls}))), &out)
			wantLogged(s, c.logged)
			s.Equal("the reply", out.String(), "")
			s.Equal("spooled files", spool.Len(s.Env.Home.Spool()), c.spooled)
		})
	}
}

func TestTheStatusLineNamesItsLimits(t *testing.T) {
	s := adaptertest.New(t)
	for n, limit := range map[int]string{event.MaxValues: "limit of 50,000 values", event.MaxSize: "limit of 1 MiB"} {
		payload := adaptertest.JSON(object{"session_id": "main", "anything": make([]int, n)})
		if err := statusline.Draw(claude.Adapter(), s.Env, "", strings.NewReader(payload), new(strings.Builder)); !strings.Contains(fmt.Sprint(err), limit) {
			t.Errorf("want the %s, got %v", limit, err)
		}
	}
}

func TestAFollowersBacklogIsSentInParts(t *testing.T) {
	s := adaptertest.New(t)
	events := slices.Repeat([]event.Event{event.New("a", meanwhile.KindBoundary)}, event.MaxBatch+1)
	sent, _ := relay.Send(t.Context(), wire.Client{Home: s.Env.Home}, events)
	drained := 0
	s.Must(spool.Drain(s.Env.Home.Spool(), func(events []event.Event) error {
		drained += len(events)
		return nil
	}))
	s.Equal("replies and spooled events", []int{len(sent), drained}, []int{len(events), len(events)})
}
