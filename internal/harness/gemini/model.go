package gemini

import (
	"slices"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// The harness's own words, as far as they must be recognised.
const (
	mainOpening = "<session_context>"
	emptyNudge  = "[System: You previously "
	lastChance  = "You have one final chance to complete the task"
)

// maxAttempts is far above the harness's own limit.
const maxAttempts = 100

func (c *hookCall) beforeModel() {
	messages := c.payload["llm_request"].Get("messages").Array()
	if len(messages) == 0 {
		return
	}
	first, last := messages[0].Get("content").Str, messages[len(messages)-1].Get("content").Str
	if a := c.requester(first); a != nil {
		c.addressee = a
		// A stop is fetched here if no boundary has carried it.
		c.request(a, strings.Contains(last, emptyNudge))
		if !a.twin {
			c.of(a).Add(event.KindPoll)
		}
		return
	}
	// Whichever child this is, each with a new request on record is about to send it.
	for _, a := range c.agents[1:] {
		if c.unsent(a) {
			c.request(a, false)
		}
	}
}

func (c *hookCall) unsent(a *agent) bool {
	return a.request.Exists() && !c.ledger.At(markRequested, a.id, a.request.id(), "1").Exists()
}

// requester returns the agent whose conversation begins with this message, or
// nil if that is not certain.
func (c *hookCall) requester(first string) *agent {
	var match *agent
	for _, a := range c.agents[1:] {
		// The harness may append a warning to an unanswered first message.
		if strings.HasPrefix(first, a.opening) && (match == nil || len(a.opening) > len(match.opening)) {
			match = a
		}
	}
	switch {
	case match != nil && match.twin:
		return nil
	case match != nil:
		return match
	case strings.HasPrefix(first, mainOpening):
		return c.main
	}
	// Compaction has replaced the first message, so it goes by elimination.
	waiting := slices.DeleteFunc(slices.Clone(c.agents), func(a *agent) bool { return !a.request.Exists() })
	if len(waiting) == 1 && c.unsent(waiting[0]) {
		return waiting[0]
	}
	return nil
}

// request reports that a's request goes out. The hook runs again for each
// attempt, and nothing runs during the wait before one.
func (c *hookCall) request(a *agent, nudged bool) {
	if c.ledger.At(markStopped, a.id).Exists() {
		return
	}
	attempt := 1
	for a.request.Exists() && !c.ledger.At(markRequested, a.id, a.request.id(), strconv.Itoa(attempt)).Claim("") && attempt < maxAttempts {
		attempt++
	}
	if a.child && c.ledger.At(markAnnounced, a.id).Claim("") {
		e := c.of(a).Once(meanwhile.KindStart, a.id)
		e.Plan = event.ReadPlan(definitionOf(c.env, c.session.Project, a.name), meanwhile.ChannelText)
		e.Dispatch = event.ReadDispatch(a.task)
		c.of(c.main).Add(meanwhile.KindInputGiven) // it may have asked leave to start this child
	}
	if attempt == 1 && (a.child || a.request.Get("content.0.functionResponse").Exists()) {
		c.settle(a)
	}
	switch {
	case nudged || a.child && strings.Contains(a.request.text(), lastChance):
		c.of(a).Add(meanwhile.KindRecover).Inferred = true
	case attempt > 1 && a == c.addressee:
		e := c.of(a).Add(meanwhile.KindRetry)
		e.Attempt, e.Inferred = attempt, true
	default:
		e := c.of(a).Once(meanwhile.KindModelRequest, a.request.id())
		if a == c.addressee {
			e.Model = c.payload["llm_request"].Get("model").Str
		}
	}
}

// settle makes up for the hooks that a's last batch did not get, or that could
// not be placed: a call that is denied or invalid has no AfterTool.
func (c *hookCall) settle(a *agent) {
	c.said(a)
	for _, call := range a.calls {
		if id := call.record.Get("agentId").Str; id != "" && call.tool == spawnTool {
			c.of(a).Other(id).Ends(outcomeOf(call.status(), call.record.Get("resultDisplay")))
		}
		if call.status() == "scheduled" || !c.ledger.At(markEnded, a.id, call.id).Claim("") {
			continue
		}
		if c.ledger.At(markStarted, a.id, call.id).Claim("") {
			c.toolStart(a, call)
		}
		response := call.record.Get("result.0.functionResponse.response")
		result := response.Get("output")
		if !result.Exists() {
			result = response.Get("error")
		}
		e := c.toolEnd(a, call, result, call.status() == "error")
		// An edit that the user has refused is on record with its diff.
		if call.status() == "success" {
			call.edit(call.record.Get("resultDisplay")).AddTo(e)
		}
	}
}

// said passes on what came with the calls of a's latest reply.
func (c *hookCall) said(a *agent) {
	c.usage(a)
	c.of(a).Said(a.reply.id(), harness.Message{Text: a.reply.text(), Thinking: harness.Paragraphs(a.reply.Get("thoughts.#.description"))})
}

func (c *hookCall) usage(a *agent) {
	tokens := a.reply.Get("tokens")
	c.of(a).Spent(a.reply.id(), harness.Usage{
		Input: tokens.Get("input").Int(), Cached: tokens.Get("cached").Int(), Output: tokens.Get("output").Int() + tokens.Get("thoughts").Int(),
	})
}
