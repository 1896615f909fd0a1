package relay_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// What Prepare returns is spooled while the daemon is away.
func TestMinimalDetailHoldsForInferredEvents(t *testing.T) {
	for level, want := range map[string][]string{"minimal": {"", ""}, "standard": {"Tax rounding", "tax.go"}} {
		s := adaptertest.New(t, "MEANWHILE_DETAIL="+level)
		call := harness.Call{Session: harness.Session{Project: s.Env.Dir}}
		b := harness.NewBuilder(s.Env, &call, "main", nil)
		b.Titled("Tax rounding")
		b.Inferred(time.Time{}).CallStarts(harness.ToolCall{Tool: "Read", Path: "tax.go"})
		events, err := relay.Prepare(s.Env, call)
		s.Must(err)
		s.Equal(level, []string{events[0].Title, events[1].About}, want)
	}
}

func TestAPolicyWithoutDetailLeavesItToTheSetting(t *testing.T) {
	s := adaptertest.New(t, "MEANWHILE_DETAIL=minimal")
	adaptertest.StartDaemon(t, s.Env.Home)
	daemon := wire.Client{Home: s.Env.Home}
	emitter := relay.NewEmitter(daemon, s.Env.Environ, nil)
	given := &meanwhile.Policy{Scope: meanwhile.ScopeAll}
	start := meanwhile.Event{Agent: "job", Kind: meanwhile.KindStart, Project: s.Env.Dir, Branch: "fix/tax", Policy: given}
	s.Equal("error", emitter.Emit(t.Context(), start).Error, "")
	snapshot, err := daemon.Snapshot(t.Context(), wire.Query{})
	s.Must(err)
	s.Equal("branch", snapshot.Agents[0].Branch, "")
	s.Equal("the caller's policy", *given, meanwhile.Policy{Scope: meanwhile.ScopeAll})
}

func TestADetachedHeadHasNoBranch(t *testing.T) {
	s := adaptertest.New(t)
	for _, turn := range [][2]string{{"ref: refs/heads/fix/tax", "fix/tax"}, {"3e26714", ""}} {
		s.Write(filepath.Join(s.Env.Dir, ".git", "HEAD"), turn[0])
		events, err := relay.Prepare(s.Env, harness.Call{
			Session: harness.Session{Project: s.Env.Dir}, Events: []event.Event{event.New("main", meanwhile.KindStart)},
		})
		s.Must(err)
		_, err = s.Engine.Handle(events)
		s.Must(err)
		a, _ := s.Engine.Machine.Agent("main")
		s.Equal("branch", a.Branch, turn[1])
	}
}
