//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const (
	// earlierCalls give the agent a long life: more ids than are kept, and all its files.
	earlierCalls = 3000
	pacedCalls   = 50
	callPace     = 1500 * time.Millisecond
	replyTokens  = 300
)

// written is two of the counts in /proc/PID/io. chars is wchar: all that was passed to write,
// for sockets too. pages is write_bytes: the bytes of the pages that were made dirty.
type written struct{ chars, pages int64 }

// writtenBy includes the children that the process has waited for.
func writtenBy(pid int) (w written) {
	var other int64
	must(fmt.Sscanf(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/io", pid)))),
		"rchar: %d\nwchar: %d\nsyscr: %d\nsyscw: %d\nread_bytes: %d\nwrite_bytes: %d", &other, &w.chars, &other, &other, &other, &w.pages))
	return w
}

func (w written) plus(o written) written  { return written{w.chars + o.chars, w.pages + o.pages} }
func (w written) minus(o written) written { return written{w.chars - o.chars, w.pages - o.pages} }

// journal measures what a subagent's call makes every process of ours write, with all features on.
func (b *bench) journal() {
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer webhook.Close()
	in := b.newInstance()
	check(home.WriteFile(in.Home.ConfigFile, fmt.Appendf(nil,
		"detail = \"full\"\n[checkins]\nafter = \"3m\"\n[notify]\ncheckins = \"on\"\nwebhook = %q\n", webhook.URL)))
	in.startDaemon()
	s := in.newSession(20 << 10)
	path := filepath.Join(in.project, "main", "subagents", "agent-child.jsonl")
	check(os.Remove(path)) // it is a link to the main agent's
	transcript := must(os.Create(path))
	defer transcript.Close()
	s.age()

	// Forgetting folds the backlog and checkpoints the database, so that nothing is left owing at either end.
	settle := func() { must(in.Forget(context.Background(), "")) }
	settle()
	daemonPID, followerPID, tokens := in.daemon.Process.Pid, in.followerPID(), s.childTokens()
	daemon, follower := writtenBy(daemonPID), writtenBy(followerPID)
	var hooks written
	for range pacedCalls {
		hooks = hooks.plus(s.pacedCall(transcript))
	}
	settle()
	daemon, follower = writtenBy(daemonPID).minus(daemon), writtenBy(followerPID).minus(follower)
	in.wantNoFailure()
	if s.childTokens()-tokens != pacedCalls*replyTokens {
		panic("the follower did not count every reply once")
	}

	all := daemon.plus(hooks).plus(follower)
	if all.pages == 0 {
		panic("the temporary folder is not on a disk; set TMPDIR")
	}
	kb := func(n int64) string { return fmt.Sprintf("%.1f KB", float64(n)/pacedCalls/1000) }
	report("Written to disk for one tool call",
		fmt.Sprintf("%s: the daemon %s, hooks %s, the follower %s", kb(all.pages), kb(daemon.pages), kb(hooks.pages), kb(follower.pages)),
		"20 KB", all.pages <= 20_000*pacedCalls)
	report("Passed to `write` for one tool call, sockets included",
		fmt.Sprintf("%s: the daemon %s, hooks %s, the follower %s", kb(all.chars), kb(daemon.chars), kb(hooks.chars), kb(follower.chars)), "", true)
}

// age sends the child's earlier calls.
func (s *session) age() {
	child := newSession(0, s.project)[1]
	child.who.Agent, child.who.Parent, child.who.Policy, child.sent = "child", "main", nil, 1
	const batch = 100
	for range earlierCalls / batch {
		events := make([]event.Event, batch*eventsPerCall)
		for i := range events {
			events[i] = child.next(time.Now())
		}
		s.send(events...)
	}
}

func (s *session) childTokens() int64 {
	return must(s.Snapshot(context.Background(), wire.Query{Agent: "child"})).Agents[0].OutputTokens
}

// followerPID waits for the follower, which a hook has started and left.
func (in *instance) followerPID() (pid int) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
			if args, _ := os.ReadFile(path); strings.HasPrefix(string(args), in.program+"\x00follow\x00") && strings.Contains(string(args), in.project) {
				must(fmt.Sscanf(path, "/proc/%d/", &pid))
				return pid
			}
		}
	}
	panic("no follower runs")
}

// pacedCall plays a model's request, its reply and its call, and returns what the hooks wrote. Every third call is an edit.
func (s *session) pacedCall(transcript *os.File) (hooks written) {
	s.calls++
	began := time.Now()
	record := func(kind, members string) {
		must(fmt.Fprintf(transcript, `{"type":%q,"uuid":"%s-%032d","timestamp":%q,%s}`+"\n", kind, kind, s.calls, time.Now().Format(time.RFC3339Nano), members))
	}
	record("api-request", `"querySource":"agent:explore"`)
	time.Sleep(callPace / 2)
	record("assistant", fmt.Sprintf(`"message":{"id":"msg_%024d","content":[{"type":"text","text":"Now the next part."}],`+
		`"usage":{"input_tokens":2000,"cache_read_input_tokens":50000,"output_tokens":%d}}`, s.calls, replyTokens))

	tool := fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":"go test -run Test%d ./...","description":"Run the tests"},"tool_response":"%s"`,
		s.calls, strings.Repeat(outputLine, 30))
	if s.calls%3 == 0 {
		tool = fmt.Sprintf(`"tool_name":"Edit","tool_input":{"file_path":"%s/new%d.go"},"tool_response":{"structuredPatch":[{"lines":["-old","+new"]}]}`, s.project, s.calls)
	}
	call := fmt.Sprintf(`"tool_use_id":"toolu_%024d",%s`, s.calls, tool)
	for _, hook := range [][2]string{{"PreToolUse", call}, {"PostToolUse", call}, {"PostToolBatch", `"tool_calls":[{` + call + `}]`}} {
		payload, before := s.childPayload(hook[0], hook[1]), writtenBy(os.Getpid())
		s.run(strings.NewReader(payload), s.program, "hook", "claude")
		hooks = hooks.plus(writtenBy(os.Getpid()).minus(before)).minus(written{chars: int64(len(payload))})
		time.Sleep(callPace / 8)
	}
	time.Sleep(time.Until(began.Add(callPace)))
	return hooks
}
