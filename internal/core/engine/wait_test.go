package engine_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
)

func TestAChangeWakesOnlyThoseWhoFollowItsTree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture()
		send := func(agent, parent string, kind meanwhile.Kind) func() {
			return func() {
				if _, err := f.Handle([]event.Event{{Event: meanwhile.Event{Agent: agent, Parent: parent, Kind: kind}}}); err != nil {
					t.Fatal(err)
				}
			}
		}
		trees := []string{"", "a", "b", "kid", "later"}
		for _, step := range []struct {
			what string
			do   func()
			want []string
		}{
			{"a session starts", send("a", "", meanwhile.KindStart), []string{"", "a"}},
			{"another", send("b", "", meanwhile.KindStart), []string{"", "b"}},
			{"a child", send("kid", "a", meanwhile.KindStart), []string{"", "a", "kid"}},
			{"a grandchild", send("grandchild", "kid", meanwhile.KindThinking), []string{"", "a", "kid"}},
			{"the child moves", send("kid", "b", meanwhile.KindThinking), []string{"", "a", "b", "kid"}},
			{"a child comes before its parent", send("orphan", "later", meanwhile.KindStart), []string{"", "later"}},
			{"a session ends", send("a", "", meanwhile.KindEnd), []string{"", "a"}},
			{"and is forgotten", func() { _ = f.Forget([]string{"a"}, func([]string) error { return nil }) }, []string{"", "a", "later"}},
		} {
			before := f.Snapshot(core.Filter{}).Revision
			ctx, cancel := context.WithCancel(t.Context())
			woken := make(chan string, len(trees))
			for _, tree := range trees {
				go func() {
					f.WaitFor(ctx, core.Filter{Tree: tree}, before)
					woken <- tree
				}()
			}
			synctest.Wait()
			step.do()
			synctest.Wait()
			var got []string
			for len(woken) > 0 {
				got = append(got, <-woken)
			}
			cancel()
			if slices.Sort(got); !slices.Equal(got, step.want) {
				t.Errorf("%s: woke the followers of %q, want %q", step.what, got, step.want)
			}
			// One who asks only now has missed the change, and so does not wait.
			for _, tree := range step.want {
				f.WaitFor(t.Context(), core.Filter{Tree: tree}, before)
			}
		}
		f.WaitFor(t.Context(), core.Filter{Tree: "b"}, 1e6) // a revision of another journal
	})
}

func TestABoundaryIsHeldForTheCallsThatItOvertook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture()
		send := func(kind meanwhile.Kind, call string) {
			e := event.New("kid", kind)
			e.Call, e.Awaits, e.AwaitMs = call, []string{call}, 100
			if kind != meanwhile.KindBoundary {
				e.Awaits = nil
			}
			if _, err := f.Handle([]event.Event{e}); err != nil {
				t.Error(err)
			}
		}
		send(meanwhile.KindStart, "")
		start, answered := time.Now(), make(chan struct{}, 1)
		go func() {
			send(meanwhile.KindBoundary, "late")
			answered <- struct{}{}
		}()
		for _, kind := range []meanwhile.Kind{meanwhile.KindToolEnd, meanwhile.KindToolStart} {
			if synctest.Wait(); len(answered) > 0 {
				t.Fatalf("it was answered before the call's %s", kind)
			}
			send(kind, "late")
		}
		<-answered
		send(meanwhile.KindBoundary, "denied")
		if took := time.Since(start); took != 100*time.Millisecond {
			t.Errorf("two boundaries took %v; want no time for the first, and the limit for the one whose call never came", took)
		}
	})
}
