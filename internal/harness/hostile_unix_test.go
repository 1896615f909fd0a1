//go:build unix

package harness_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// exposure is payloads that make an adapter read files, and those of the files
// that are neither settings nor the adapter's own.
type exposure struct{ payloads, files []string }

func exposures() map[string]exposure {
	const kid = `{"session_id":"m","transcript_path":"m.jsonl","agent_id":"k","agent_type":"helper","kind":"sampling","request_id":"r","hook_event_name":`
	return map[string]exposure{
		"claude": {
			[]string{kid + `"SubagentStart"}`, kid + `"PostToolBatch"}`},
			[]string{"m.jsonl", "m/subagents/agent-k.jsonl", "m/subagents/agent-k.meta.json", ".claude/agents/helper.md", ".claude/plugins/installed_plugins.json", ".claude/sessions/0.json"},
		},
		"codex": {[]string{kid + `"PostToolUse"}`, kid + `"SubagentStop"}`, kid + `"PreModelRequest"}`}, []string{"m.jsonl"}},
		"gemini": {
			[]string{`{"session_id":"n","transcript_path":"sound.jsonl","hook_event_name":"BeforeTool"}`, `{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"BeforeAgent"}`},
			[]string{"m.jsonl", "n/k.jsonl"},
		},
		"opencode": {[]string{`{"type":"start","session":"m","prompt":"go"}`}, nil},
		"pi": {[]string{
			`{"type":"session_start","session":"m","mode":"tui"}`, `{"type":"agent_start"}`,
			`{"type":"tool_execution_start","toolCallId":"1","toolName":"subagent","args":{"task":"go"}}`, `{"type":"tool_execution_end","toolCallId":"1"}`,
		}, nil},
	}
}

// exercise runs all of an adapter that reads a file.
func exercise(env harness.Env, h subject, payloads []string) {
	decode := h.Decode
	if decode == nil {
		decode = h.Bridge()
	}
	var call harness.Call
	for _, payload := range payloads {
		call, _ = decode(env, []byte(payload))
		if call.Reply != nil {
			call.Answer(harness.Directives{{Kind: meanwhile.DirectiveRemind}})
		}
	}
	if h.Follow != nil {
		h.Follow(env, call.Session).Poll(env.Now, []meanwhile.Agent{{ID: "m"}, {ID: "k"}})
	}
	if h.Launch != nil {
		_, _ = h.Launch(env, []string{"--settings", "given.json"}) // it may refuse
	}
	h.Setup().Places(env, true)
	h.Setup().Check(env)
}

// bounded fails unless work ends soon and allocates less than the hostile input holds.
func bounded(t *testing.T, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
		runtime.ReadMemStats(&after) // before the stack is given back
	}()
	select {
	case <-done:
	case <-time.After(30 * time.Second):
		t.Fatal("it hangs")
	}
	if used := after.TotalAlloc - before.TotalAlloc + after.StackSys - min(before.StackSys, after.StackSys); used > 128<<20 {
		t.Errorf("it took %d MiB", used>>20)
	}
}

func TestHostileFilesAreBounded(t *testing.T) {
	for kind, create := range map[string]func(s *adaptertest.Session, path string){
		"a FIFO": func(s *adaptertest.Session, path string) { s.Must(syscall.Mkfifo(path, 0o600)) },
		"a line of 200 MB": func(s *adaptertest.Session, path string) {
			s.Write(path, `{"type":"user","content":"`)
			s.Must(os.Truncate(path, 200e6))
			s.Append(path, "\"}\n")
		},
		"deep nesting": func(s *adaptertest.Session, path string) { s.Write(path, `{"a":`+strings.Repeat("[", 250_000)+"\n") },
		"a long list":  func(s *adaptertest.Session, path string) { s.Write(path, "---\ntools:"+strings.Repeat("\n", 30_000)) },
	} {
		for _, h := range subjects() {
			t.Run(kind+" for "+h.Name, func(t *testing.T) {
				s, e := adaptertest.New(t, "OPENCODE_TUI_CONFIG=given.json", "CLAUDE_PLUGIN_ROOT=plugin"), exposures()[h.Name]
				t.Chdir(s.User)
				s.Env.Dir = "project"
				for _, path := range slices.Concat(e.files, h.others, []string{"project/given.json"}, strings.Fields(h.edited)) {
					s.Write(path, "")
				}
				s.Must(harness.Offer(s.Env.Home, 0, nil))
				exercise(s.Env, h, e.payloads) // so that it writes its own files
				s.Must(filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
					if err == nil && !entry.IsDir() {
						s.Must(os.Remove(path))
						create(s, path)
					}
					return err
				}))
				// Gemini CLI's children are read only if their parent's transcript is sound.
				s.Write("sound.jsonl", `{"type":"gemini","toolCalls":[{"name":"invoke_agent","status":"scheduled"}]}`+"\n")
				bounded(t, func() { exercise(s.Env, h, e.payloads) })
			})
		}
	}
}

func TestDeepPayloadsAreBounded(t *testing.T) {
	deep := strings.Repeat("[", 4<<20)
	for _, h := range subjects() {
		t.Run(h.Name, func(t *testing.T) {
			s := adaptertest.New(t)
			t.Chdir(s.User)
			s.Env.Dir = "project"
			payloads := append(exposures()[h.Name].payloads, `{"session_id":"m","type":"message_end","message":`+deep,
				// A provider's error is JSON within a string.
				`{"type":"message_end","message":{"role":"assistant","stopReason":"error","errorMessage":"500 `+deep+`"}}`)
			bounded(t, func() { exercise(s.Env, h, payloads) })
		})
	}
}
