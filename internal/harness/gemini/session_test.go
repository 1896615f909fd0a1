package gemini

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/home"
)

const (
	root = "main"
	when = "2020-01-01T00:00:00.000Z"
)

// session writes transcripts as the harness does, and decodes its hooks.
type session struct {
	*testing.T
	env     harness.Env
	chats   string
	records int
}

func newSession(t *testing.T) *session {
	dir := t.TempDir()
	return &session{T: t, chats: filepath.Join(dir, "chats"), env: harness.Env{
		Home: home.Home{State: filepath.Join(dir, "state")}, Dir: filepath.Join(dir, "project"),
		Environ: []string{"HOME=" + dir, pidVariable + "=4242"}, Now: time.Now(),
		Digest: func(data string) string { return hash(data) },
	}}
}

func (s *session) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) transcript(agent string) string {
	if agent == root {
		return filepath.Join(s.chats, "session.jsonl")
	}
	return filepath.Join(s.chats, root, agent+".jsonl")
}

func (s *session) append(path, text string) {
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	s.must(err)
	_, err = f.WriteString(text)
	s.must(err)
	s.must(f.Close())
}

func (s *session) write(agent, kind string, content any, calls ...jsonObject) {
	s.records++
	for i, c := range calls {
		c["id"], c["status"] = fmt.Sprint("call-", s.records, "-", i), "scheduled"
	}
	r := jsonObject{"id": fmt.Sprint("record-", s.records), "timestamp": when, "type": kind, "content": content, "toolCalls": calls}
	s.append(s.transcript(agent), string(encode(r))+"\n")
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
		s.append(s.transcript(child), `{"startTime":"`+when+`"}`+"\n")
		s.write(child, "user", []jsonObject{{"text": "memory"}, {"text": task}})
	}
}

func (s *session) hook(hook string, fields jsonObject) harness.Call {
	s.Helper()
	payload := jsonObject{"session_id": root, "transcript_path": s.transcript(root)}
	maps.Copy(payload, fields)
	payload["hook_event_name"] = hook
	data, err := json.Marshal(payload)
	s.must(err)
	call, err := decode(s.env, data)
	s.must(err)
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
	if diff := cmp.Diff(events, summary(call.Events)); diff != "" {
		s.Errorf("events (-want +got):\n%s", diff)
	}
}

// wantReply checks that the reply holds the text, or is absent if that is empty.
func (s *session) wantReply(call harness.Call, kind meanwhile.DirectiveKind, text string) {
	s.Helper()
	got := string(call.Reply([]meanwhile.Directive{{Kind: kind, Text: "words"}}))
	if !strings.Contains(got, text) || text == "" && got != "" {
		s.Errorf("the reply to %q is %q; want %q", kind, got, text)
	}
}
