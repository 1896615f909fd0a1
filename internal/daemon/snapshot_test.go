//go:build unix

package daemon_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func TestAViewerThatKeepsEndedAgentsSeesWhatAnyOtherDoes(t *testing.T) {
	f := newFixture(t)
	wait := f.start(time.Hour)
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []meanwhile.Kind{meanwhile.KindStart, meanwhile.KindThinking, meanwhile.KindText, meanwhile.KindUsage, meanwhile.KindUsage, meanwhile.KindEnd}
	queries := []wire.Query{{All: true, Last: &wire.TaggedSnapshot{}}, {All: true, Tree: "a0", Last: &wire.TaggedSnapshot{}}}
	spared := 0
	for step := range 400 {
		n := random.IntN(4 + step/30)
		e := event.New(fmt.Sprint("a", n), kinds[random.IntN(len(kinds))])
		e.InputTokens = 1
		if n > 1 && random.IntN(4) == 0 {
			e.Parent = fmt.Sprint("a", random.IntN(n))
		}
		switch {
		case step%100 == 99:
			f.must(f.Stop(f.ctx))
			wait()
			wait = f.start(time.Hour)
		case step%40 == 39:
			_, _ = f.Forget(f.ctx, "") // there may be none
		default:
			f.send(e.Event)
		}
		for _, q := range queries {
			tag := q.Last.Ended
			got, err := f.Snapshot(f.ctx, q)
			f.must(err)
			if q.Last.Ended == tag {
				spared++
			}
			q.Last = nil
			want, err := f.Snapshot(f.ctx, q)
			f.must(err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("step %d, tree %q (-want +got):\n%s", step, q.Tree, diff)
			}
		}
	}
	if spared < 200 {
		t.Errorf("ended agents were left out of only %d answers", spared)
	}
}
