package gemini

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/harness"
)

func TestOneTaskMayBeginWithAnother(t *testing.T) {
	s := newSession(t)
	s.delegate("read", "read more")
	s.want(s.beforeModel("memoryread more"), "b:start main:input-given b:model-request b:poll")
	s.want(s.beforeModel("memoryread"), "a:start main:input-given a:model-request a:poll")
	s.want(s.beforeModel("memoryread"), "a:retry a:poll")
	s.want(s.beforeModel("an agent of the harness's own"), "")
}

func TestTwinsAreNeitherRetriedNorStopped(t *testing.T) {
	s := newSession(t)
	s.delegate("read", "read")
	first := s.beforeModel("memoryread")
	s.want(first, "a:start main:input-given a:model-request b:start main:input-given b:model-request")
	s.wantReply(first, meanwhile.DirectiveStop, "")
	s.want(s.beforeModel("memoryread"), "")
}

func TestTheSameCallInTwoAgentsEndsForNeither(t *testing.T) {
	s := newSession(t)
	s.delegate("one", "two")
	s.write("a", "gemini", "", shell("ls"), shell("make"))
	s.write("b", "gemini", "", shell("make"))
	s.want(s.tool("BeforeTool", shell("make"), nil), "b:tool-start")
	s.want(s.tool("BeforeTool", shell("make"), nil), "a:tool-start")
	s.want(s.tool("AfterTool", shell("make"), nil), "")
}

func TestOnlyTheLastCallOfABatchIsABoundaryAndOnlyIfItIsHeard(t *testing.T) {
	for events, response := range map[string]jsonObject{
		"main:tool-end main:boundary": {"llmContent": "Output: cancelled by user"},
		"main:tool-end(failed)":       {"error": jsonObject{"message": "no"}},
		"main:tool-end":               {"llmContent": "Command was cancelled by user before it could complete."},
	} {
		s := newSession(t)
		// The record spans several reads, and the line after it is half written.
		s.write(root, "gemini", strings.Repeat("x", 3*harness.Window), shell("one"), shell("two"))
		s.Append(s.transcript(root), `{"id":"r","type":"user"`)
		s.want(s.tool("AfterTool", shell("two"), nil), "main:tool-start main:tool-end")
		s.want(s.tool("AfterTool", shell("changed by another hook"), response), "main:tool-start "+events)
	}
}

func TestAChildIsToldOnlyWhatTheUserSaysAndStaysStopped(t *testing.T) {
	s := newSession(t)
	s.delegate("one", "two")
	s.write("a", "gemini", "", shell("ls"))
	boundary := s.tool("AfterTool", shell("ls"), nil)
	s.wantReply(boundary, meanwhile.DirectiveRemind, "")
	s.wantReply(boundary, meanwhile.DirectiveNote, "")
	s.wantReply(boundary, meanwhile.DirectiveSteer, `"additionalContext":"words"`)
	s.wantReply(boundary, meanwhile.DirectiveStop, "")
	s.wantReply(s.beforeModel("memorytwo"), "", "")
	for range 2 {
		s.wantReply(s.beforeModel("memoryone"), "", `"continue":false`)
	}
}

func TestAChildWhoseCallThrewIsNotDone(t *testing.T) {
	s := newSession(t)
	s.delegate("one")
	threw := jsonObject{"error": jsonObject{"message": "no"}, "returnDisplay": "It failed."}
	s.want(s.tool("AfterTool", jsonObject{"name": spawnTool}, threw), "a:end(failed) main:tool-start(invoke_agent) main:tool-end(invoke_agent)(failed)")

	for status, want := range map[string]string{"success": "a:end(done)", "error": "a:end(failed)", "cancelled": "a:end(cancelled)"} {
		s := newSession(t)
		s.Append(s.transcript(root), `{"id":"1","type":"gemini","toolCalls":[{"id":"c","name":"invoke_agent","agentId":"a","status":"`+status+`"}]}`+"\n")
		s.write(root, "user", []jsonObject{{"functionResponse": jsonObject{}}})
		s.Equal("the end of a call with the status "+status, summary(s.beforeModel(mainOpening).Events[:1]), want)
	}
}

func TestAResumeIsNoNewTurn(t *testing.T) {
	s := newSession(t)
	s.write(root, "gemini", "Still working on it.")
	finishing := s.hook("AfterAgent", nil)
	if !finishing.Events[0].Reading.Bare {
		t.Error("the answer was not read from the transcript")
	}
	s.wantReply(finishing, "", "")
	s.wantReply(finishing, meanwhile.DirectiveResume, `"decision":"deny"`)
	s.want(s.hook("BeforeAgent", jsonObject{"prompt": checkin.ResumeText}), "")
}

func TestAnInterruptEndsItsOwnTurnOnly(t *testing.T) {
	s := newSession(t)
	s.write(root, "user", "go")
	s.write(root, "info", "Request cancelled.")
	call := s.hook("AfterAgent", nil)
	s.want(call, "main:end(cancelled)")
	follower := follow(s.Env, call.Session)
	poll := func() harness.Call {
		return harness.Call{Events: follower.Poll(s.Env.Now, []meanwhile.Agent{{ID: root, State: meanwhile.StateRunning}})}
	}
	s.want(poll(), "main:end(cancelled)")
	s.hook("BeforeAgent", nil)
	s.want(poll(), "")
	s.write(root, "error", "[API Error: overloaded]")
	s.want(poll(), "main:end(failed)")
}

func TestAPromptThatFitsTwoAgentsIsTheMainAgents(t *testing.T) {
	s := newSession(t)
	s.delegate("one", "two")
	s.write("a", "gemini", "", shell("make"), shell("ls"))
	s.write("b", "gemini", "", shell("make"))
	for _, command := range []string{"make", "make", "ls"} {
		s.tool("BeforeTool", shell(command), nil)
	}
	prompt := func(command string) harness.Call {
		return s.hook("Notification", jsonObject{"notification_type": "ToolPermission", "details": jsonObject{"type": "exec", "command": command}})
	}
	s.want(prompt("ls"), "a:input-needed")
	s.want(prompt("make"), "main:input-needed")
	s.want(s.tool("AfterTool", shell("make"), nil), "main:input-given")
}

func TestWithoutATranscriptCallsAreTheMainAgents(t *testing.T) {
	s := newSession(t)
	s.Append(s.transcript(root), "another format\n")
	s.want(s.beforeModel(mainOpening), "main:model-request main:poll")
	s.want(s.tool("BeforeTool", shell("ls"), nil), "main:tool-start")
	s.want(s.tool("AfterTool", shell("ls"), nil), "main:tool-end")
	for _, payload := range []string{"", "[]", "{}", `{"session_id":`} {
		if _, err := decode(s.Env, []byte(payload)); err == nil {
			t.Errorf("%q was accepted", payload)
		}
	}
}

func TestDoctorFindsWhatSwitchesTheHooksOff(t *testing.T) {
	const user, project, rules = ".gemini/settings.json", "project/.gemini/settings.json", ".gemini/extensions/extension-enablement.json"
	for _, c := range []struct {
		files map[string]string
		want  []string
	}{
		{map[string]string{user: "// mine\n" + `{"hooksConfig":{"enabled":false}}`}, []string{"hooks-disabled"}},
		{map[string]string{user: `{"hooksConfig":{"enabled":false}}`, project: `{"hooksConfig":{"enabled":true}}`}, nil},
		{map[string]string{project: `{"hooksConfig":{"disabled":["meanwhile"]}}`}, []string{"plugin-disabled"}},
		{map[string]string{user: `{"security":{"allowedExtensions":["x"]}}`}, []string{"plugin-disabled"}},
		{map[string]string{rules: `{"meanwhile":{"overrides":["!/*"]}}`}, []string{"plugin-disabled"}},
		{map[string]string{rules: `{"meanwhile":{"overrides":["!/elsewhere/*"]}}`}, nil},
	} {
		s := newSession(t)
		for path, text := range c.files {
			s.Append(filepath.Join(s.Env.Getenv("HOME"), path), text)
		}
		var codes []string
		for _, f := range check(s.Env) {
			codes = append(codes, f.Code)
		}
		if diff := cmp.Diff(c.want, codes); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.files, diff)
		}
	}
}
