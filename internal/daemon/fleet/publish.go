package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/meanwhile/meanwhile"
)

const (
	// publishInterval is the least time between two messages of one host.
	publishInterval = 200 * time.Millisecond
	// refreshEnded keeps the ended agents from outliving the stream's retention.
	refreshEnded = time.Hour
	// commandLife is how long a command may take to reach its host.
	commandLife = 30 * time.Second
)

// Host is the daemon whose agents are published.
type Host interface {
	// Snapshot returns the live agents and the latest ended ones.
	Snapshot() meanwhile.Snapshot
	// Wait returns once the revision is another, or ctx is done.
	Wait(ctx context.Context, revision int64)
	// Command refuses unless the agent with this id is in the run that began at run.
	Command(agent string, run time.Time, kind meanwhile.CommandKind, text, shown string) (meanwhile.Agent, error)
}

type publisher struct {
	Config
	host   Host
	rivals *rivals
	conn   *nats.Conn
	js     jetstream.JetStream

	// What the server is known to hold of the ended agents.
	ended      []meanwhile.Agent
	endedAt    time.Time
	reconnects uint64
}

// Publish keeps the fleet up to date with host until ctx is done, and then
// once more. After each attempt it calls report with nil or with what failed.
// It returns before that only if another daemon has the name.
func Publish(ctx context.Context, c Config, host Host, report func(error)) {
	running := ctx
	ctx, giveWay := context.WithCancel(ctx)
	defer giveWay()
	p := &publisher{Config: c, host: host, rivals: newRivals(c.Host, giveWay)}
	defer func() {
		if p.conn == nil {
			return
		}
		if running.Err() != nil {
			// A machine that is about to go away, as after a CI job, leaves its endings.
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			_ = p.publish(last, host.Snapshot())
		}
		p.conn.Close()
	}()
	for ctx.Err() == nil {
		s := host.Snapshot()
		err := p.connect()
		if err == nil {
			err = p.publish(ctx, s)
		}
		if ctx.Err() != nil {
			return
		}
		report(err)
		if err != nil {
			p.endedAt = time.Time{}
			pause(ctx, retryInterval)
			continue
		}
		pause(ctx, publishInterval)
		quiet, cancel := p.rivals.quiet(ctx, heartbeat-publishInterval)
		host.Wait(quiet, s.Revision)
		cancel()
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (p *publisher) connect() (err error) {
	if p.conn != nil && !p.conn.IsClosed() {
		return nil
	}
	p.conn, p.js, err = p.Config.connect(nats.CustomInboxPrefix(p.rivals.inbox()))
	if err != nil {
		return err
	}
	err = p.rivals.listen(p.conn)
	if err == nil && p.AcceptCommands {
		_, err = p.conn.Subscribe(commandPrefix+token(p.Host), p.serve)
	}
	if err != nil {
		p.conn.Close()
	}
	return err
}

// publish sends the ended agents first, so that no viewer sees one vanish
// between the two messages.
func (p *publisher) publish(ctx context.Context, s meanwhile.Snapshot) error {
	if !p.conn.IsConnected() {
		return errors.New("the server is away")
	}
	live, ended := []meanwhile.Agent{}, []meanwhile.Agent{}
	for _, a := range s.Agents {
		a = share(a, p.Host, p.ShareText)
		if a.State.Ended() {
			ended = append(ended, a)
		} else {
			live = append(live, a)
		}
	}
	// The server may have come back without its store.
	reconnects := p.conn.Stats().Reconnects
	overwritten := p.rivals.overwritten.Swap(false)
	if overwritten || reconnects != p.reconnects || time.Since(p.endedAt) > refreshEnded || !reflect.DeepEqual(ended, p.ended) {
		if err := p.send(ctx, partEnded, s.Revision, ended); err != nil {
			return err
		}
		p.ended, p.endedAt, p.reconnects = ended, time.Now(), reconnects
	}
	return p.send(ctx, partLive, s.Revision, live)
}

func (p *publisher) send(ctx context.Context, part string, revision int64, agents []meanwhile.Agent) error {
	data, err := encode(state{Host: p.Host, Revision: revision, AcceptsCommands: p.AcceptCommands, Agents: agents, At: time.Now().UTC()})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	subject := statePrefix + token(p.Host) + "." + part
	_, err = p.js.Publish(ctx, subject, data, jetstream.WithRetryAttempts(0))
	if errors.Is(err, jetstream.ErrNoStreamResponse) {
		p.endedAt = time.Time{}
		if err = createStream(ctx, p.js); err == nil {
			_, err = p.js.Publish(ctx, subject, data)
		}
	}
	if err != nil {
		// A refusal by the server's permissions shows here only as a timeout.
		if last := p.conn.LastError(); errors.Is(last, nats.ErrPermissionViolation) {
			err = last
		}
		return fmt.Errorf("publishing to %s: %w", subject, err)
	}
	return nil
}

func (p *publisher) serve(msg *nats.Msg) {
	var req request
	var resp response
	err := json.Unmarshal(msg.Data, &req)
	switch left := time.Until(req.ExpiresAt); {
	case err != nil || req.Run.IsZero():
		err = errors.New("a command must be JSON that names an agent and its run")
	case left < 0 || left > 2*commandLife:
		err = errors.New("the command has expired, or the two machines' clocks disagree")
	default:
		if resp.Agent, err = p.host.Command(req.Agent, req.Run, req.Kind, req.Text, req.Shown); err == nil {
			resp.Agent = share(resp.Agent, p.Host, p.ShareText)
		}
	}
	if err != nil {
		resp = response{Error: err.Error()}
	}
	data, _ := json.Marshal(resp) // it came from JSON and from snapshots
	_ = msg.Respond(data)         // the sender also sees the command in the next state
}
