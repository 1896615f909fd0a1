//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	rounds = 300
	// maxRatio is the target for the CPU time of a short-lived process, in baselines.
	maxRatio = 3
)

// session makes the payloads of a Claude Code session with one child.
type session struct {
	*instance
	transcript string
	calls      int
}

// newSession writes transcripts of the given size, and starts the two agents.
func (in *instance) newSession(transcriptSize int) *session {
	s := &session{instance: in, transcript: filepath.Join(in.project, "main.jsonl")}
	child := filepath.Join(in.project, "main", "subagents", "agent-child.jsonl")
	check(os.MkdirAll(filepath.Dir(child), 0o700))
	f := must(os.Create(s.transcript))
	record := `{"type":"user","message":{"content":"` + strings.Repeat("some words ", 90) + "\"}}\n" +
		`{"type":"assistant","message":{"id":"msg_%d","content":[{"type":"tool_use","name":"Bash"}]}}` + "\n"
	for size := 0; size < transcriptSize; size += len(record) {
		must(fmt.Fprintf(f, record, size))
	}
	check(f.Close())
	check(os.Link(s.transcript, child))
	in.run(strings.NewReader(s.payload(`"hook_event_name":"UserPromptSubmit","prompt":"go"`)), in.program, "hook", "claude")
	s.hook("SubagentStart", `"prompt":"go"`)
	return s
}

func (s *session) payload(members string) string {
	return fmt.Sprintf(`{"session_id":"main","transcript_path":%q,"cwd":%q,"permission_mode":"default",%s}`, s.transcript, s.project, members)
}

func (s *session) childPayload(hook, members string) string {
	return s.payload(fmt.Sprintf(`"agent_id":"child","agent_type":"explore","model":"some-model-5","hook_event_name":%q,%s`, hook, members))
}

func (s *session) hook(name, members string) cost {
	return s.run(strings.NewReader(s.childPayload(name, members)), s.program, "hook", "claude")
}

// call is the members of a tool call, up to the name of its result.
func (s *session) call() string {
	return fmt.Sprintf(`"tool_name":"Bash","tool_use_id":"toolu_%d","tool_input":{"command":"go test -run Test%[1]d ./..."},"tool_response"`, s.calls)
}

const outputLine = `ok  \texample.com/some/package\t0.123s \"quoted\" and plain text.\n`

func (s *session) wholeCall() string { return s.call() + `:"` + strings.Repeat(outputLine, 30) + `"` }

// subject is a process whose CPU time is compared with the baseline's.
type subject struct {
	name string
	run  func() cost
}

func (s *session) hookSubjects(when string) []subject {
	return []subject{
		{"`hook claude`, before a call" + when, func() cost { s.calls++; return s.hook("PreToolUse", s.wholeCall()) }},
		{"`hook claude`, after a call" + when, func() cost { return s.hook("PostToolUse", s.wholeCall()) }},
		{"`hook claude`, at a boundary" + when, func() cost { return s.hook("PostToolBatch", `"tool_calls":[{`+s.wholeCall()+`}]`) }},
	}
}

func (s *session) rowSubjects(when string) []subject {
	draw := func(args ...string) func() cost {
		return func() cost {
			c := s.run(strings.NewReader(s.payload(`"cost":{"total_duration_ms":1}`)), s.program, args...)
			if !strings.Contains(c.output, "explore") {
				panic(fmt.Sprintf("%s drew %q", args[0], c.output))
			}
			return c
		}
	}
	return []subject{{"The status line" + when, draw("status-line", "claude")}, {"`line`" + when, draw("line")}}
}

func (b *bench) hooks() {
	small, large := b.newInstance(), b.newInstance()
	small.startDaemon()
	large.startDaemon()
	s, l := small.newSession(20<<10), large.newSession(200e6)
	s.largeResult()
	const when = ", 200 MB transcript"
	b.compare(s, append(append(append(s.hookSubjects(""), s.rowSubjects("")...), l.hookSubjects(when)[2]), l.rowSubjects(when)...))
	large.wantNoFailure()
}

// compare runs the baseline and the subjects in turn, so that all meet the
// same conditions, and reports their median CPU times.
func (b *bench) compare(s *session, subjects []subject) {
	socket := filepath.Join(b.dir, "baseline.sock")
	listener := must(net.Listen("unix", socket))
	defer listener.Close()
	go answer(listener)
	baseline := func() cost {
		return s.run(strings.NewReader(s.childPayload("PostToolUse", s.wholeCall())), filepath.Join(b.dir, "baseline"), socket)
	}
	subjects = append([]subject{{run: baseline}}, subjects...)
	times := make([][]time.Duration, len(subjects))
	for range rounds {
		for i, subject := range subjects {
			times[i] = append(times[i], subject.run().cpu)
		}
	}
	s.wantNoFailure()
	base := percentile(times[0], 50)
	for i, subject := range subjects[1:] {
		cpu := percentile(times[i+1], 50)
		ratio := float64(cpu) / float64(base)
		report(subject.name, fmt.Sprintf("%s of CPU, %.1f × the baseline's %s", ms(cpu), ratio, ms(base)), fmt.Sprint(maxRatio, " ×"), ratio <= maxRatio)
	}
}

func answer(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, _ = bufio.NewReader(conn).ReadBytes('\n')
		fmt.Fprintln(conn, "{}")
		conn.Close()
	}
}

// largeResult reports the worst of three forms: text after its call, the same
// in its batch, and a list of short strings.
func (s *session) largeResult() {
	var wall time.Duration
	var peak int64
	for _, form := range []struct{ hook, members, piece string }{
		{"PostToolUse", `%s:{"stdout":"RESULT"}`, outputLine},
		{"PostToolBatch", `"tool_calls":[{%s:"RESULT"}]`, outputLine},
		{"PostToolUse", `%s:{"filenames":[RESULT""]}`, `"internal/some/package/and/a/file_in_it.go",`},
	} {
		var times []time.Duration
		chunk := strings.Repeat(form.piece, 1000)
		for range 21 {
			s.calls++
			// Or a batch would be held for them.
			s.hook("PreToolUse", s.wholeCall())
			if form.hook == "PostToolBatch" {
				s.hook("PostToolUse", s.wholeCall())
			}
			before, after, _ := strings.Cut(s.childPayload(form.hook, fmt.Sprintf(form.members, s.call())), "RESULT")
			parts := []io.Reader{strings.NewReader(before)}
			for size := 0; size < 10e6; size += len(chunk) {
				parts = append(parts, strings.NewReader(chunk))
			}
			c := s.run(io.MultiReader(append(parts, strings.NewReader(after))...), s.program, "hook", "claude")
			times, peak = append(times, c.wall), max(peak, c.peak)
		}
		wall = max(wall, percentile(times, 50))
	}
	s.wantNoFailure()
	report("A hook with a 10 MB tool result", fmt.Sprintf("%s, %d MiB", ms(wall), peak/mib), "100 ms, 40 MiB", wall < 100*time.Millisecond && peak < 40*mib)
}
