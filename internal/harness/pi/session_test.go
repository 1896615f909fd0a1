package pi_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

const (
	rootIsMain = "MEANWHILE_PI_ROOT=1:main"
	turnStart  = `{"type":"turn_start"}`
	request    = `{"type":"before_provider_request"}`
)

func opens(session string, pid int) string {
	return fmt.Sprintf(`{"type":"session_start","session":%q,"pid":%d,"mode":"print"}`, session, pid)
}

func prompted(text string) string {
	return fmt.Sprintf(`{"type":"before_agent_start","prompt":%q}`, text)
}

func calls(id, tool, args string) string {
	return fmt.Sprintf(`{"type":"tool_execution_start","toolCallId":%q,"toolName":%q,"args":%s}`, id, tool, args)
}

func replies(fields string) string {
	return `{"type":"message_end","message":{"role":"assistant",` + fields + `}}`
}

func runningMain(s *adaptertest.Session) *agent {
	a := newAgent(s, rootIsMain)
	a.hear(opens("main", 1), prompted("go"), turnStart, request)
	return a
}

func want(t *testing.T, events []event.Event, briefs string) {
	t.Helper()
	var got []string
	for _, e := range events {
		got = append(got, brief(e))
	}
	if got := strings.Join(got, ", "); got != briefs {
		t.Errorf("got %q, want %q", got, briefs)
	}
}

func TestWithinARun(t *testing.T) {
	turnEnd := func(tokens int, settings string) string {
		return fmt.Sprintf(`{"type":"turn_end","toolResults":1,"provider":"p","model":"m.1","usage":{"tokens":%d,"contextWindow":100000},"settings":%s}`, tokens, settings)
	}
	const agentEnd, dialog = `{"type":"agent_end"}`, `{"type":"ui_prompt_start"}`
	for name, c := range map[string]struct {
		messages []string
		want     string
	}{
		"far from compaction":        {[]string{turnEnd(80_000, `{}`)}, "boundary"},
		"a reminder would tip it":    {[]string{turnEnd(83_500, `{}`)}, "boundary compaction-near"},
		"compaction is off":          {[]string{turnEnd(99_000, `{"compaction":{"enabled":false}}`)}, "boundary"},
		"the model's own reserve":    {[]string{turnEnd(60_000, `{"compaction":{"modelOverrides":{"p/m.1":{"reserveTokens":50000}}}}`)}, "boundary compaction-near"},
		"behind a queued message":    {[]string{`{"type":"turn_end","toolResults":1,"queued":true}`}, "boundary message-queued"},
		"a cache-warming request":    {[]string{calls("c", "bash", `{}`), request}, ""},
		"an error that is final":     {[]string{replies(`"stopReason":"error","errorMessage":"401 no key"`), agentEnd}, ""},
		"an error without a body":    {[]string{replies(`"stopReason":"error","errorMessage":"fetch failed"`), agentEnd}, "retry attempt 2 in 2000ms { fetch failed 0}"},
		"a dialog in a call":         {[]string{calls("c", "bash", `{}`), dialog}, "input-needed question"},
		"a dialog of the user's":     {[]string{calls("c", "subagent", `{}`), `{"type":"ui_prompt_start","kind":"custom"}`}, ""},
		"a dialog before a launch":   {[]string{calls("c", "subagent", `{}`), dialog}, "input-needed question"},
		"a dialog during a wait":     {[]string{calls("c", "bg_wait", `{}`), dialog}, ""},
		"a dialog during a reply":    {[]string{dialog}, ""},
		"a dialog after the reply":   {[]string{replies(`"stopReason":"stop"`), agentEnd, dialog}, "input-needed question"},
		"a dialog before a retry":    {[]string{replies(`"stopReason":"error"`), agentEnd, dialog}, ""},
		"a call that fails":          {[]string{calls("c", "bash", `{}`), `{"type":"tool_execution_end","toolCallId":"c","isError":true}`}, "tool-end failed"},
		"a call that is interrupted": {[]string{calls("c", "bash", `{}`), `{"type":"tool_execution_end","toolCallId":"c","isError":true,"signalAborted":true}`}, "tool-end"},
		"an ending while aborting":   {[]string{`{"type":"message_end","signalAborted":true,"message":{"role":"assistant","stopReason":"stop"}}`}, ""},
		"an ending on reasoning": {
			[]string{replies(`"content":[{"type":"thinking","thinking":"Current: Tracing config precedence.\nNext: Read the loader."}]`)},
			"finishing useful bare",
		},
		"a huge result that opens with a check-in": {
			[]string{replies(`"content":[{"type":"text","text":"Current: Tracing config precedence.\nNext: Read the loader.\n` + strings.Repeat("x", 2<<20) + `"}]`)},
			"finishing useful",
		},
		"an unknown message": {[]string{`{"type":"something_new"}`}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			want(t, runningMain(adaptertest.New(t)).hear(c.messages...), c.want)
		})
	}
}

func TestChildrenFindTheirCalls(t *testing.T) {
	s := adaptertest.New(t)
	main := runningMain(s)
	gentle := func(id, prompt string) []event.Event {
		return newAgent(s, rootIsMain, "GENTLE_PI_AGENTS_CHILD=1").hear(opens(id, 2), prompted(prompt))
	}
	main.hear(
		calls("a", "subagent_run", `{"agent":"short","task":"Fix the secret plan","label":"A"}`),
		calls("b", "subagent_run", `{"agent":"long","task":"Fix the secret plan and test it","label":"B"}`),
		calls("c", "subagent_run", `{"agent":"unknown","task":"Refused"}`),
		`{"type":"tool_execution_end","toolCallId":"c","isError":true}`,
	)
	want(t, gentle("one", "Fix the secret plan and test it\n\nSome context."), "start of main as long B")
	want(t, gentle("two", "Fix the secret plan"), "start of main as short A")
	want(t, gentle("two", "Fix the secret plan"), "start of main as short A")
	want(t, gentle("three", "Fix the secret plan"), "start of main as background guess")
	want(t, gentle("four", "Refused"), "start of main as background guess")
	want(t, main.hear(`{"type":"tool_execution_end","toolCallId":"a"}`), "describe background, tool-end")

	kid := newAgent(s, rootIsMain, "PI_SUBAGENT_CHILD=1")
	kid.hear(opens("kid", 3), prompted("Task: anything"), turnStart, calls("d", "subagent", `{"agent":"deep","task":"Dig"}`))
	want(t, newAgent(s, rootIsMain).hear(opens("grand", 1), prompted("You are a fork.\n\nTask:\nDig")), "start of kid as deep")

	_ = filepath.WalkDir(s.User, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "secret plan") {
			t.Errorf("%s holds a task", path)
		}
		return nil
	})
}

func TestExampleChildrenFindTheirCalls(t *testing.T) {
	s := adaptertest.New(t)
	main := runningMain(s)
	started := func(id string, pid int, caller, prompt string) (*agent, []event.Event) {
		a := newAgent(s, fmt.Sprintf("MEANWHILE_PI_ROOT=%d:%s", pid, id))
		return a, a.hear(fmt.Sprintf(`{"type":"session_start","session":%q,"pid":%d,"mode":"json","inherited":%q}`, id, pid, caller), prompted(prompt))
	}
	child := func(id, prompt string) []event.Event {
		_, events := started(id, 2, "1:main", prompt)
		return events
	}
	main.hear(calls("a", "subagent", `{"chain":[{"agent":"scout","task":"Look"},{"agent":"planner","task":"Use {previous}"},{"agent":"worker","task":"Use {previous} well"},{"agent":"judge","task":"{previous}"}]}`))
	want(t, child("scripted", "Something else"), "start")
	want(t, child("one", "Task: Look"), "start of main as scout")
	want(t, main.hear(`{"type":"ui_prompt_start","kind":"select"}`), "")
	want(t, child("two", "Task: Use the map"), "start of main as planner")
	kid, events := started("three", 3, "1:main", "Task: Use the plan well")
	want(t, events, "start of main as worker")

	kid.hear(turnStart, calls("b", "subagent", `{"tasks":[{"agent":"deep","task":"Dig"}]}`))
	_, events = started("grand", 4, "3:three", "Task: Dig")
	want(t, events, "start of three as deep")

	want(t, child("four", "Task: the work"), "start of main as judge")
	main.hear(calls("c", "subagent", `{"agent":"refused","task":"Later"}`), `{"type":"tool_execution_end","toolCallId":"c"}`)
	want(t, child("late", "Task: Later"), "start")
}

func TestWaitToolGoesByItsConfiguredName(t *testing.T) {
	s := adaptertest.New(t)
	s.Write(filepath.Join(s.User, ".pi", "agent", "extensions", "subagent", "config.json"), `{"waitTool":{"name":"join"}}`)
	main := runningMain(s)
	s.Equal("which of join and bg_wait waits", []bool{main.hear(calls("a", "join", `{}`))[0].Waits, main.hear(calls("b", "bg_wait", `{}`))[0].Waits}, []bool{true, false})
}

func TestOtherSessionsAreNoChildren(t *testing.T) {
	s := adaptertest.New(t)
	want(t, newAgent(s, rootIsMain).hear(opens("scripted", 2), prompted("go")), "start")
	want(t, newAgent(s, rootIsMain).hear(opens("embedded", 1), prompted("go")), "start")
	want(t, newAgent(s, rootIsMain, "PI_SUBAGENT_CHILD=1").hear(`{"type":"session_start","session":"typed","pid":2,"mode":"tui"}`), "start idle")
}

func TestLaunch(t *testing.T) {
	adapter, env := pi.Adapter(), harness.Env{Home: home.Under(t.TempDir()), Executable: `/a "b"/meanwhile`}
	run, err := adapter.Launch(env, []string{"-p", "list"})
	args := run.Args
	if err != nil || len(args) != 4 || !slices.Equal(args[2:], []string{"-p", "list"}) {
		t.Fatalf("got %q, %v", args, err)
	}
	if data, _ := os.ReadFile(args[1]); !strings.Contains(string(data), `= "/a \"b\"/meanwhile";`) {
		t.Errorf("%s does not name the program", args[1])
	}

	spaced, own := env, env
	spaced.Home, own.Environ = home.Under(t.TempDir()+"/a b"), []string{"GENTLE_PI_AGENTS_PI=mine"}
	for _, env := range []harness.Env{spaced, own} {
		if run, err := adapter.Launch(env, nil); err != nil || len(run.Variables) > 0 {
			t.Errorf("with %q in %s it sets %q: %v", env.Environ, env.Home.State, run.Variables, err)
		}
	}
}
