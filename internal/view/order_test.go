package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/view"
)

func TestOrderPutsTheMostPressingFirst(t *testing.T) {
	const running = meanwhile.StateRunning
	repeating := []meanwhile.Signal{{Code: meanwhile.SignalRepeating}}
	agents := []meanwhile.Agent{
		{ID: "idle", Project: "quiet", State: meanwhile.StateIdle},
		{ID: "calm", Project: "shop", State: running},
		{ID: "parent", Project: "shop", State: running},
		{ID: "ended", Parent: "parent", State: meanwhile.StateDone, Signals: repeating},
		{ID: "first", Parent: "parent", State: running},
		{ID: "second", Parent: "parent", State: running},
		{ID: "signal", Parent: "parent", State: running, Signals: repeating},
		{ID: "middle", Parent: "parent", State: running},
		{ID: "asks", Parent: "middle", Project: "worktree", State: meanwhile.StateNeedsInput},
		{ID: "orphan", Parent: "gone", Host: "ci", Project: "shop", State: running},
		{ID: "loop", Parent: "loop", Project: "quiet", State: meanwhile.StateIdle},
	}
	var got strings.Builder
	for _, g := range view.Order(agents) {
		fmt.Fprintf(&got, "%s/%s:", g.Host, g.Project)
		for _, n := range g.Nodes {
			fmt.Fprintf(&got, " %s%s", strings.Repeat(">", n.Depth), n.Agent.ID)
		}
		got.WriteString("\n")
	}
	const want = `/shop: parent >middle >>asks >signal >first >second >ended calm
ci/shop: orphan
/quiet: idle loop
`
	if got.String() != want {
		t.Errorf("got:\n%swant:\n%s", &got, want)
	}
}
