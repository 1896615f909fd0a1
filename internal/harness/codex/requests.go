package codex

import (
	"fmt"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// sampling reports whether a request is the agent's own, and not one for a summary.
func (c *hookCall) sampling() bool { return c.payload.Str("kind") == "sampling" }

func (c *hookCall) attempt() int { return int(max(c.payload["attempt_number"].Int(), 1)) }

func (c *hookCall) attemptID() string {
	if id := c.payload.Str("request_id"); id != "" {
		return fmt.Sprint(id, ":", c.attempt())
	}
	return ""
}

func (c *hookCall) preModelRequest() {
	if !c.sampling() {
		return
	}
	// No other hook announces a child's follow-up task or a goal's next turn.
	turn := c.payload.Str("turn_id")
	if last := c.ledger.round(); last.Turn != turn || last.Request == "" {
		c.start()
	}
	c.leaveRunning()
	c.ledger.open(round{Agent: c.agent, Transcript: c.transcript, Turn: turn, Request: c.payload.Str("request_id")})
	// A request also closes the calls that got no end, as one that a hook has refused.
	c.Once(meanwhile.KindModelRequest, c.attemptID())
}

func (c *hookCall) postModelRequest() {
	usage := c.payload["token_usage"]
	c.Spent(c.attemptID(), harness.Usage{
		Input: usage.Get("input_tokens").Int(), Cached: usage.Get("cached_input_tokens").Int(), Output: usage.Get("output_tokens").Int(),
	})
	if !c.sampling() {
		return
	}
	switch c.payload.Str("status") {
	case "completed":
		// The wait for the model is over, and what follows may have no hook.
		c.Once(meanwhile.KindText, c.attemptID())
		c.poll()
	case "failed":
		// Codex does not say whether it will try again. If not, the transcript ends the turn.
		c.ledger.doubt().Claim("")
		e := c.Once(meanwhile.KindRetry, c.attemptID())
		e.Inferred, e.Attempt, e.Error = true, c.attempt()+1, retryError(c.payload.Str("error"))
	}
}

func retryError(text string) *meanwhile.RetryError {
	text, _, _ = strings.Cut(text, ", url: ")
	e := &meanwhile.RetryError{Message: harness.Clip(text)}
	if _, err := fmt.Sscanf(text, "unexpected status %d", &e.ProviderStatus); err == nil {
		_, e.Message, _ = strings.Cut(e.Message, ": ")
	}
	return e
}
