// Package scripted is a model server that plays a script, for testing
// meanwhile against real harnesses. It shows that the mechanics work. It says
// nothing about how a real model would answer.
package scripted

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Script holds each agent's part, by the name in the Tag of its prompt.
type Script map[string]Part

// Tag returns what an agent's prompt must hold for the server to know it.
func Tag(name string) string { return "[[" + name + "]]" }

// Result is the final answer of an agent that has run out of steps.
func Result(name string) string { return "RESULT-OF-" + name }

// Part is what one agent says.
type Part struct {
	// Steps answer its requests in order.
	Steps []Step
	// Title, if set, answers a request for its session's title.
	Title string
	// Persona answers a request with a new reminder. Nil ignores reminders.
	Persona Persona
}

// Step is one reply. The zero Step is an empty one.
type Step struct {
	// Gate, if set, holds the reply back until it is opened.
	Gate *Gate
	// Pause, if set, holds back what follows the thinking and the text. Chat completions heed it, and Messages inside their first block.
	Pause *Gate
	// Status, if set, fails the request with this HTTP status.
	Status int
	// RetryAfter is how many seconds that failure asks for. Only Messages says so.
	RetryAfter int
	// Error is the message of that failure, if not a meaningless one.
	Error string

	Thinking string
	Text     string
	Calls    []Call
	// InputTokens is the context size to claim, if not a small one.
	InputTokens int
	// CachedTokens is how many of those to claim were read from the cache.
	CachedTokens int
	// Until, if set, makes this the reply to each request that lacks one of the texts.
	Until []string
}

func (s Step) met(r Request) bool {
	return s.Until != nil && !slices.ContainsFunc(s.Until, func(text string) bool { return r.Count(text) == 0 })
}

// Call is a tool call in the harness's own terms.
type Call struct {
	Name  string
	Input map[string]any
}

// Do returns a step that makes the calls.
func Do(calls ...Call) Step { return Step{Calls: calls} }

// After returns the step, held back by the gate.
func (s Step) After(g *Gate) Step {
	s.Gate = g
	return s
}

// Gate lets a test decide when a reply is sent.
type Gate struct {
	reached, opened     chan struct{}
	reachOnce, openOnce sync.Once
	givenUp             atomic.Bool
}

// NewGate returns a closed gate.
func NewGate() *Gate { return &Gate{reached: make(chan struct{}), opened: make(chan struct{})} }

// Open lets the reply go.
func (g *Gate) Open() { g.openOnce.Do(func() { close(g.opened) }) }

// Reached reports whether a request has come to the gate.
func (g *Gate) Reached() bool {
	select {
	case <-g.reached:
		return true
	default:
		return false
	}
}

// GivenUp reports whether a request was cancelled while it waited at the gate.
func (g *Gate) GivenUp() bool { return g.givenUp.Load() }

// pass reports whether the gate was opened before the request was given up.
func (g *Gate) pass(givenUp <-chan struct{}) bool {
	if g == nil {
		return true
	}
	g.reachOnce.Do(func() { close(g.reached) })
	select {
	case <-g.opened:
		return true
	case <-givenUp:
		g.givenUp.Store(true)
		return false
	}
}
