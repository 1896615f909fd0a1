//go:build e2e

package e2e

import (
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

func TestPiSlashCommandsActWhileTheParentIsBlocked(t *testing.T) {
	t.Parallel()
	w := twoChildren(t, pi, false)
	s := w.open().prompt()
	w.waitBothBlocked()
	s.enter("/meanwhile stop nobody")
	s.waitFor(`no agent matches "nobody"`)
	s.enter("/meanwhile steer sibling Mind the gap")
	s.waitFor(`steer requested for .*sibling`)
	s.enter("/meanwhile stop kid")
	w.wait("the child to be cancelled inside its tool", func() bool { return w.agent("kid").State == meanwhile.StateCancelled })
	equal(t, "the parent's requests", len(w.model.Requests("main")), 1)

	w.release("sibling")
	w.wait("the steer", func() bool { return w.last("sibling").Count(checkin.SteerPrefix+"Mind the gap") == 1 })
}
