//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

func (b *bench) limits() {
	b.newInstance().manyValues()
	b.newInstance().spooledEvents()
	b.newInstance().besideLocked()
	b.newInstance().besideHuge()
}

// many is a payload with count items, in thousands, in place of MANY. It is
// never held whole, since a child's peak memory starts at this process's.
func many(payload, item string, count int) io.Reader {
	before, after, _ := strings.Cut(payload, "MANY")
	parts, chunk := []io.Reader{strings.NewReader(before)}, strings.Repeat(item+",", 1000)
	for range count / 1000 {
		parts = append(parts, strings.NewReader(chunk))
	}
	return io.MultiReader(append(parts, strings.NewReader(item+after))...)
}

func (in *instance) takeLog() string {
	log, _ := os.ReadFile(in.Home.LogFile())
	os.Remove(in.Home.LogFile())
	return string(log)
}

func (in *instance) manyValues() {
	in.startDaemon()
	defer in.stopDaemon()
	const (
		batch  = `{"session_id":"main","hook_event_name":"PostToolBatch","tool_calls":[MANY]}`
		values = "limit of 50,000 values"
	)
	for _, c := range []struct {
		what, command, payload, item string
		count                        int
		limit                        string // empty if it must be taken
	}{
		{"a batch of a million calls", "hook claude", batch, `{}`, 1e6, values},
		{"a batch of 49,000 calls", "hook claude", batch, `{}`, 49e3, ""},
		{"a batch of 24,000 denied calls", "hook claude", batch, `{"tool_response":"<tool_use_error>"}`, 24e3, "limit of 2,000 events"},
		{"60 MB of members", "hook codex", `{MANY}`, `"":0`, 12e6, values},
		{"a million messages", "hook gemini", `{"session_id":"g","hook_event_name":"BeforeModel","llm_request":{"messages":[MANY]}}`, `{}`, 1e6, values},
		{"a result of a million numbers", "hook claude", `{"session_id":"main","hook_event_name":"PostToolUse","tool_response":[MANY]}`, `0`, 1e6, ""},
		{"a million blocks", "bridge pi", `{"event":{"type":"message_end","message":{"content":[MANY]}}}`, `{}`, 1e6, values},
		{"200,000 members", "status-line claude", `{"session_id":"main","rate_limits":{MANY}}`, `"":0`, 2e5, values},
		{"300,000 steps", "emit", `{"agent":"a","kind":"step","steps":[MANY]}`, `{}`, 3e5, values},
	} {
		var times []time.Duration
		var peak int64
		outcome := "taken"
		for range 5 {
			run := in.run(many(c.payload, c.item, c.count), in.program, strings.Fields(c.command)...)
			times, peak = append(times, run.cpu), max(peak, run.peak)
			if said := in.takeLog() + run.output; !strings.Contains(said, c.limit) || c.limit == "" && said != "" {
				outcome = fmt.Sprintf("said %.80q", said)
			} else if c.limit != "" {
				outcome = "refused"
			}
		}
		cpu := percentile(times, 50)
		report(fmt.Sprintf("`%s`, %s", c.command, c.what), fmt.Sprintf("%s in %s of CPU, %d MiB", outcome, ms(cpu), peak/mib), "100 ms, 40 MiB",
			!strings.HasPrefix(outcome, "said") && cpu < 100*time.Millisecond && peak < 40*mib)
	}
}

func (in *instance) spooledEvents() {
	check(os.MkdirAll(in.Home.Spool(), 0o700))
	file := must(os.Create(filepath.Join(in.Home.Spool(), "1.json")))
	must(io.Copy(file, many("[MANY]", `{"agent":"a","kind":"boundary"}`, 40_000)))
	check(file.Close())
	in.startDaemon()
	defer in.stopDaemon()
	agents, peak := must(in.Snapshot(context.Background(), wire.Query{})).Agents, peakOf(in.daemon.Process.Pid)
	refused := len(agents) == 0 && strings.Contains(in.takeLog(), "limit of 20,000 events")
	report("The daemon, a spool file of 40,001 events", fmt.Sprintf("%s, %d MiB", map[bool]string{true: "refused", false: "taken"}[refused], peak/mib),
		"refused, 40 MiB", refused && peak < 40*mib)
}

// tracked starts an agent in a project of its own, and returns that event and its status file.
func (in *instance) tracked(name string) (event.Event, string) {
	e := event.New(name, meanwhile.KindStart)
	e.Name, e.Project, e.Policy = "coder", filepath.Join(in.project, name), &meanwhile.Policy{Steps: meanwhile.StepsOn, Feature: "pay"}
	files := filepath.Join(e.Project, ".claude", "specs", "pay", "agent-status")
	check(os.MkdirAll(files, 0o700))
	return e, filepath.Join(files, "coder.md")
}

func (in *instance) besideLocked() {
	in.beside("locked", func(e event.Event, file string) func() {
		lock := flock.New(filepath.Dir(file), flock.SetFlag(os.O_RDONLY))
		check(lock.Lock())
		in.sendAndLeave(e)
		return func() { check(lock.Close()) }
	})
}

func (in *instance) besideHuge() {
	in.beside("huge", func(e event.Event, file string) func() {
		in.send(e)
		f := must(os.OpenFile(file, os.O_APPEND|os.O_WRONLY, 0))
		must(f.WriteString("\n## Notes\n" + strings.Repeat("- a\n", 1e6)))
		check(f.Close())
		// Several runs, so that the daemon is still at them when its round comes.
		end := e
		end.Kind, end.Outcome = meanwhile.KindEnd, meanwhile.StateFailed
		in.sendAndLeave(end, e, end, e, end, e, end, e, end, e, end, e, end)
		return func() {}
	})
}

// sendAndLeave waits for the daemon only as long as a hook does.
func (in *instance) sendAndLeave(events ...event.Event) {
	ctx, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
	defer cancel()
	if _, err := in.Send(ctx, events); err == nil {
		panic("the slow status file was not slow")
	}
}

// beside times the first write to other projects' files, while hinder keeps the daemon at one.
func (in *instance) beside(what string, hinder func(e event.Event, file string) (release func())) {
	in.startDaemon()
	defer in.stopDaemon()
	defer hinder(in.tracked("slow"))()
	written := func(name string, deliver func(event.Event)) time.Duration {
		e, file := in.tracked(name)
		start := time.Now()
		deliver(e)
		for poll := time.Tick(time.Millisecond); time.Since(start) < time.Minute; <-poll {
			if _, err := os.Stat(file); err == nil {
				break
			}
		}
		return time.Since(start)
	}
	byEvent := written("sent", func(e event.Event) { in.send(e) })
	byRound := written("spooled", func(e event.Event) { check(spool.Put(in.Home.Spool(), []event.Event{e})) })
	report("Another project's status file, beside one that is "+what, fmt.Sprintf("%s for an event, %s by the round", ms(byEvent), ms(byRound)),
		"250 ms, and a round of 1 s more", byEvent < 250*time.Millisecond && byRound < 1250*time.Millisecond)
}
