// Package wire is the daemon's HTTP protocol and the client that speaks it
// over the unix socket.
package wire

import (
	"cmp"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// The routes. Under one version they may gain parameters and fields, never lose them.
const (
	// Events takes one or more JSON events and answers with a line for each.
	Events = "/v1/events"
	// Snapshot takes all=1, tree=ID, agent=ID, and after=REVISION to wait for a change to those agents.
	// A daemon that is short of connections answers without waiting. With ended=TAG it answers with a TaggedSnapshot.
	Snapshot = "/v1/snapshot"
	// Thread takes agent=REF, as for Match, and answers with history.Thread. after=SEQ,
	// before=SEQ, kind=KIND, and first=N or last=N select a history.Range.
	Thread = "/v1/thread"
	// Stats answers with history.Stats.
	Stats = "/v1/stats"
	// Recap takes since=TIME, in RFC 3339, and answers with history.Recap.
	Recap = "/v1/recap"
	// History, on DELETE, erases agent=REF or all=1, and answers with the count.
	History = "/v1/history"
	// Commands takes a CommandRequest, and answers with the agent.
	Commands = "/v1/commands"
	// Call takes agent=REF. GET answers with a CallPreview, and DELETE takes that and ends its processes.
	Call = "/v1/call"
	// Dismiss, on POST, takes agent=REF, a session that waits for its user, and answers with it.
	Dismiss = "/v1/dismiss"
	// Checkins makes the daemon read the user's override again.
	Checkins = "/v1/checkins"
	// Daemon answers GET with a Status, and stops the daemon on DELETE.
	Daemon = "/v1/daemon"
)

// ReleaseHeader gives the daemon's buildinfo.Release on every answer.
const ReleaseHeader = "Meanwhile-Release"

// Status describes a running daemon.
type Status struct {
	// PID, as a Client returns it, is of the caller's namespace, and zero if the
	// daemon cannot be seen from there. On the socket it is of PIDSpace.
	PID       int        `json:"pid"`
	PIDSpace  proc.Space `json:"pidSpace,omitempty"`
	Version   string     `json:"version,omitempty"`
	Release   string     `json:"release,omitempty"`
	StartedAt time.Time  `json:"startedAt,omitzero"`
	Agents    int        `json:"agents"` // live ones
	// Fleet is set if the daemon is to publish its agents.
	Fleet *FleetStatus `json:"fleet,omitempty"`
}

// Process names the daemon's process for a person.
func (s Status) Process() string {
	if s.PID == 0 {
		return "in another PID namespace"
	}
	return "pid " + strconv.Itoa(s.PID)
}

// FleetStatus is how the daemon's latest attempt to publish went.
type FleetStatus struct {
	Host  string `json:"host"`
	Error string `json:"error,omitempty"`
	// Taken is the name that it wanted, if another daemon had that first.
	Taken string `json:"taken,omitempty"`
}

func (f FleetStatus) String() string {
	name := f.Host
	if f.Taken != "" {
		name += ", since another daemon had the name " + f.Taken + " (fleet.host sets one)"
	}
	return "as " + name + ": " + cmp.Or(f.Error, "publishing")
}
