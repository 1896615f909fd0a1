// Package harness is the contract of an adapter, and its kit. An adapter turns
// a harness's native payloads into events, through a [Builder], and
// [Directives] into native replies. It keeps state between hooks in a [Ledger].
// It holds no policy, and never reads what an agent says.
package harness

import (
	"cmp"
	"context"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// Adapter is one harness.
type Adapter struct {
	Name string
	// Phases says which phases the adapter can show, and how it knows.
	Phases map[meanwhile.Phase]Sight
	// Features says what else works on the harness.
	Features Features

	// Setup returns how it is attached for good.
	Setup func() Setup

	// Decode is for a harness that runs a command for each hook.
	Decode Decoder
	// Bridge is for a harness whose shim talks to one long-lived process. The
	// Decoder that it returns sees that shim's messages in order, and may keep state.
	Bridge func() Decoder
	// OneBridge says that a session's children have no bridge of their own.
	OneBridge bool
	// Launch returns how to attach meanwhile for one run, given the user's
	// arguments. After an error the harness is started as it was typed.
	Launch func(env Env, args []string) (Run, error)
	// Tidy is called every few seconds for a Run's Copy, and told whether that
	// run goes on, until it has removed the copy and reports false.
	Tidy func(env Env, path string, running bool) (kept bool)
	// Follow, for a harness whose files say more than its hooks, returns a reader of them.
	Follow func(env Env, s Session) Follower
	// HasStepTables reports whether any agent that the session can start has a step table.
	HasStepTables func(env Env, s Session) bool
	// StatusLine reads the payload of a harness that runs a command to draw its status line.
	StatusLine func(env Env, payload []byte) (StatusLineCall, error)
	// ReadChain returns the user's own status line from the file that a run names.
	ReadChain func(path string) Chain
	// ServeStatusLine is for a harness that reads its status line from an MCP
	// server, and is all of that server. draw takes a payload for StatusLine.
	ServeStatusLine func(ctx context.Context, draw func(payload []byte) string) error
}

// Decoder reads one native payload. Its errors must not quote the payload.
type Decoder func(env Env, payload []byte) (Call, error)

// Sight is how an adapter knows of a phase.
type Sight string

// The sights. A phase that is absent from Adapter.Phases is never shown.
const (
	Seen     Sight = "seen"
	Inferred Sight = "inferred"
)

// Env is the process that an adapter runs in: a child of the harness.
type Env struct {
	Home    home.Home
	Environ []string
	// Executable is the meanwhile program.
	Executable string
	// Dir is the working folder.
	Dir string
	Now time.Time
	// Digest returns a keyed hash of a tool's input or result.
	Digest func(data string) string
	// MaxEvents, if set, stops a Builder at one event more, so that the call can be refused.
	MaxEvents int
}

// Getenv returns the value of a variable in Environ.
func (e Env) Getenv(name string) string { return Getenv(e.Environ)(name) }

// UserHome returns the user's home folder.
func (e Env) UserHome() string { return cmp.Or(e.Getenv("HOME"), e.Getenv("USERPROFILE")) }

// Scrubber returns the scrubber for agents that work in project.
func (e Env) Scrubber(project string) *redact.Scrubber { return redact.New(e.Environ, project) }

// Getenv returns a function that looks variables up in environ.
func Getenv(environ []string) func(string) string {
	return func(name string) (value string) {
		for _, kv := range environ {
			if len(kv) > len(name) && kv[len(name)] == '=' && kv[:len(name)] == name {
				value = kv[len(name)+1:]
			}
		}
		return value
	}
}

// Session is one conversation in one harness process.
type Session struct {
	// Root is the id of the main agent.
	Root    string `json:"root"`
	PID     int    `json:"pid"`
	Project string `json:"project"`
	// Dir is where it works now, if that may be another worktree than Project.
	Dir string `json:"-"`
	// Transcript is the main agent's transcript, if the harness keeps one.
	Transcript string `json:"transcript"`
}

// Call is one decoded hook call.
type Call struct {
	Session Session
	Events  []event.Event
	// Closing says that the session is over, and needs no follower.
	Closing bool
	// TaskOf, for a bridge, returns an agent's prompt or "", by which an echo of it in an aside is known.
	TaskOf func(agent string) string
	// Reply takes the directives that it can deliver, and encodes them. It
	// returns nil for no output. A bridge has a reply of its own and ignores it.
	Reply func(*Directives) []byte
}

// Follower reads a session's files incrementally.
type Follower interface {
	// Poll returns the events that have appeared since it was last called,
	// given the session's live agents. A line from before an agent's StartedAt is not news.
	Poll(now time.Time, agents []meanwhile.Agent) []event.Event
}

// StatusLineCall is one decoded call of the status line.
type StatusLineCall struct {
	Session Session
	// Margin is how many of the terminal's columns the line cannot use.
	Margin int
	// Lines, if set, is how many lines the harness shows.
	Lines int
	// CostUSD and LimitResetsAt are the session's, if the harness tells them nowhere else.
	CostUSD       float64
	LimitResetsAt time.Time
	// Drawn says that a shim draws the agents.
	Drawn bool
	// Lag is set if the next call may be more than a second away.
	Lag time.Duration
	// State changes whenever the harness would have run the user's own status line.
	State string
}

// Chain is the user's own status line, which meanwhile's is drawn under.
type Chain struct {
	Command string
	// RefreshSeconds, if set, is how often it runs when State has not changed.
	RefreshSeconds float64
}
