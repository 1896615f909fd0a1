package codex

import "testing"

func TestTrustHashIsCodexs(t *testing.T) {
	// Codex 0.177.3 gave this hash for the hook below.
	const want = "sha256:da09dd865d178906a5f759d224b159224fb30329d76950c702adfdbcafd933e3"
	h := handler{Type: "command", Command: "'x' 'hook' 'codex' 2>/dev/null", Timeout: 5}
	if got := h.trustHash("PreToolUse"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
