package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// Source gives a Viewer the methods of a wire.Client, for front ends. They
// tell agents apart by id, so here each id is HOST/ID.
type Source struct{ Viewer *Viewer }

// Qualify returns the agents with ids that are unique in the fleet.
func Qualify(agents []meanwhile.Agent) []meanwhile.Agent {
	agents = slices.Clone(agents)
	for i, a := range agents {
		agents[i].ID = a.Host + "/" + a.ID
		if a.Parent != "" {
			agents[i].Parent = a.Host + "/" + a.Parent
		}
	}
	return agents
}

// Snapshot takes a query's All and After. While the server is away it waits
// no longer and fails, so that a front end says that its data is stale.
func (s Source) Snapshot(ctx context.Context, q wire.Query) (meanwhile.Snapshot, error) {
	for ctx.Err() == nil {
		if !s.Viewer.conn.IsConnected() {
			return meanwhile.Snapshot{}, errors.New("the fleet's server is away")
		}
		if snapshot := s.Viewer.Snapshot(q.All); q.After == nil || snapshot.Revision != *q.After {
			snapshot.Agents = Qualify(snapshot.Agents)
			return snapshot, nil
		}
		wait, cancel := context.WithTimeout(ctx, retryInterval)
		s.Viewer.Wait(wait, *q.After)
		cancel()
	}
	return meanwhile.Snapshot{}, ctx.Err()
}

// Thread returns an agent with its latest report and questions: history stays on its host.
func (s Source) Thread(_ context.Context, ref string) (history.Thread, error) {
	a, _, err := s.find(ref)
	thread := history.Thread{Agent: Qualify([]meanwhile.Agent{a})[0], History: []history.Entry{}}
	add := func(e history.Entry) {
		e.Seq = e.At.UnixMicro()
		thread.History = append(thread.History, e)
	}
	if r := a.Checkin.Report; r != nil {
		add(history.Entry{At: r.At, Kind: history.Report, Report: r})
	}
	for _, c := range a.Commands {
		if c.Text == "" {
			continue
		}
		add(history.Entry{At: c.RequestedAt, Kind: history.Command, Command: &meanwhile.Command{Kind: c.Kind, State: meanwhile.CommandRequested, Text: c.Text}})
		if c.State == meanwhile.CommandAnswered || c.State == meanwhile.CommandExpired {
			add(history.Entry{At: c.SettledAt, Kind: history.Command, Command: &c})
		}
	}
	slices.SortStableFunc(thread.History, func(x, y history.Entry) int { return x.At.Compare(y.At) })
	return thread, err
}

// ThreadPart is Thread with only the entries in r.
func (s Source) ThreadPart(ctx context.Context, ref string, r history.Range) (history.Thread, error) {
	thread, err := s.Thread(ctx, ref)
	return r.Select(thread), err
}

// Command sends a person's command to the agent's host. An error says why it
// was refused, or that the host did not answer.
func (s Source) Command(ctx context.Context, ref string, kind meanwhile.CommandKind, text string) (meanwhile.Agent, error) {
	a, host, err := s.find(ref)
	if err != nil {
		return a, err
	}
	if !host.AcceptsCommands {
		return a, fmt.Errorf("%s takes no commands from other machines; fleet.accept_commands there allows them", host.Name)
	}
	behind := s.Viewer.behind(host.Name) // the host knows its run, and the time, only by its own clock
	data, err := json.Marshal(request{
		Agent: a.ID, Run: a.StartedAt.Add(-behind), Kind: kind, Text: text, Shown: redact.New(os.Environ(), "").Line(text, 0),
		ExpiresAt: time.Now().Add(commandLife - behind),
	})
	if err != nil {
		return a, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	msg, err := s.Viewer.conn.RequestWithContext(ctx, commandPrefix+token(host.Name), data)
	var resp response
	switch last := s.Viewer.conn.LastError(); {
	case errors.Is(err, nats.ErrNoResponders):
		return a, fmt.Errorf("%s is not connected, so nothing was done", host.Name)
	case err != nil && errors.Is(last, nats.ErrPermissionViolation):
		return a, fmt.Errorf("the server does not let this user command %s", host.Name)
	case err != nil:
		return a, fmt.Errorf("%s did not answer; the command expires unless it arrives within %v", host.Name, commandLife)
	case elements(msg.Data) > maxElements || json.Unmarshal(msg.Data, &resp) != nil:
		return a, fmt.Errorf("the answer from %s cannot be read", host.Name)
	case resp.Error != "":
		return a, errors.New(new(redact.Scrubber).Line(resp.Error, redact.FieldLimit))
	}
	shift(&resp.Agent, behind)
	return Qualify([]meanwhile.Agent{share(resp.Agent, host.Name, true)})[0], nil
}

// find takes what wire.Match does, with or without HOST/ before it.
func (s Source) find(ref string) (meanwhile.Agent, meanwhile.Host, error) {
	snapshot := s.Viewer.Snapshot(true)
	id, only := wire.Exact(ref)
	var exact, live []meanwhile.Agent
	for _, host := range snapshot.Hosts {
		local := strings.TrimPrefix(id, host.Name+"/")
		agents := slices.DeleteFunc(slices.Clone(snapshot.Agents), func(a meanwhile.Agent) bool { return a.Host != host.Name })
		exact = append(exact, wire.Match(wire.Exactly(local), agents)...)
		live = append(live, wire.Match(local, slices.DeleteFunc(agents, func(a meanwhile.Agent) bool { return a.State.Ended() }))...)
	}
	found := exact
	if len(found) == 0 && !only {
		found = live
	}
	switch len(found) {
	case 0:
		return meanwhile.Agent{}, meanwhile.Host{}, fmt.Errorf("no agent of the fleet matches %q; `meanwhile status --fleet` lists them", id)
	case 1:
		return found[0], snapshot.Hosts[slices.IndexFunc(snapshot.Hosts, func(h meanwhile.Host) bool { return h.Name == found[0].Host })], nil
	}
	return meanwhile.Agent{}, meanwhile.Host{}, wire.Ambiguous(id, Qualify(found))
}
