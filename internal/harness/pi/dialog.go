package pi

import "github.com/meanwhile/meanwhile"

func (s *session) dialogOpens(kind string) {
	if s.blockedBy(kind) {
		s.turn.prompting = true
		s.Add(meanwhile.KindInputNeeded).Reason = "question"
	}
}

func (s *session) dialogCloses() {
	if s.turn.prompting {
		s.turn.prompting = false
		s.Add(meanwhile.KindInputGiven)
	}
}

// blockedBy reports whether the agent may be waiting on a dialog that has just
// opened. Pi does not say who opened it, and the user can open one by a
// command while the agent works on.
func (s *session) blockedBy(kind string) bool {
	t := &s.turn
	for call, role := range t.calls {
		// Consent to a launch is asked before the child starts. A custom dialog is a view, such as a list of children.
		if role == works || role == delegates && kind != "custom" && !s.hasChild(call) {
			return true
		}
	}
	// With nothing else to wait for, Pi is in an extension's handler.
	return len(t.calls) == 0 && !t.replying && t.failure == nil && !s.compacting
}
