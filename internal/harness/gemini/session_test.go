package gemini

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

const (
	root = "main"
	when = "2020-01-01T00:00:00.000Z"
)

// session writes transcripts as the harness does, and decodes its hooks.
type session struct {
	*adaptertest.Session
	chats   string
	records int
}

func newSession(t *testing.T) *session {
	s := adaptertest.New(t, pidVariable+"=4242")
	return &session{Session: s, chats: filepath.Join(s.User, "chats")}
}

func (s *session) transcript(agent string) string {
	if agent == root {
		return filepath.Join(s.chats, "session.jsonl")
	}
	return filepath.Join(s.chats, root, agent+".jsonl")
}

func (s *session) write(agent, kind string, content any, calls ...jsonObject) {
	s.records++
	for i, c := range calls {
		c["id"], c["status"] = fmt.Sprint("call-", s.records, "-", i), "scheduled"
	}
	r := jsonObject{"id": fmt.Sprint("record-", s.records), "timestamp": when, "type": kind, "content": content, "toolCalls": calls}
	s.Append(s.transcript(agent), adaptertest.JSON(r)+"\n")
}

func shell(command string) jsonObject {
	return jsonObject{"name": shellTool, "args": jsonObject{"command": command}}
}

// delegate starts children a, b and so on, one for each task.
func (s *session) delegate(tasks ...string) {
	var calls []jsonObject
	for _, task := range tasks {
		calls = append(calls, jsonObject{"name": spawnTool, "args": jsonObject{"agent_name": "reader", "prompt": task}})
	}
	s.write(root, "user", "go")
	s.write(root, "gemini", "", calls...)
	for i, task := range tasks {
		child := string(rune('a' + i))
		s.Append(s.transcript(child), `{"startTime":"`+when+`"}`+"\n")
		s.write(child, "user", []jsonObject{{"text": "memory"}, {"text": task}})
	}
}

func (s *session) hook(hook string, fields jsonObject) harness.Call {
	s.Helper()
	payload := jsonObject{"session_id": root, "transcript_path": s.transcript(root)}
	maps.Copy(payload, fields)
	payload["hook_event_name"] = hook
	call, err := decode(s.Env, []byte(adaptertest.JSON(payload)))
	s.Must(err)
	return call
}

func (s *session) beforeModel(first string) harness.Call {
	return s.hook("BeforeModel", jsonObject{"llm_request": jsonObject{"messages": []jsonObject{{"content": first}}}})
}

func (s *session) tool(hook string, call, response jsonObject) harness.Call {
	return s.hook(hook, jsonObject{"tool_name": call["name"], "tool_input": call["args"], "tool_response": response})
}

func summary(events []event.Event) string {
	var words []string
	for _, e := range events {
		word := e.Agent + ":" + string(e.Kind)
		for _, detail := range []string{e.Tool, string(e.Outcome), map[bool]string{true: "failed"}[e.Failed]} {
			if detail != "" && detail != shellTool {
				word += "(" + detail + ")"
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (s *session) want(call harness.Call, events string) {
	s.Helper()
	s.Equal("events", summary(call.Events), events)
}

// wantReply checks that the reply holds the text, or is absent if that is empty.
func (s *session) wantReply(call harness.Call, kind meanwhile.DirectiveKind, text string) {
	s.Helper()
	got := string(call.Reply(&harness.Directives{{Kind: kind, Text: "words"}}))
	if !strings.Contains(got, text) || text == "" && got != "" {
		s.Errorf("the reply to %q is %q; want %q", kind, got, text)
	}
}
