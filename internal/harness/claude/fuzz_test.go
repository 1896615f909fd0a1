package claude_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// madeUp has what no recording does: a definition, meanwhile's own tools, todos
// and the status line.
const madeUp = `{"src":"definition","data":"---\nname: helper\nmaxTurns: 40\ntools:\n  - Read\n---\n## Progress Steps\n| # | Step ID | Name |\n|---|---|---|\n| 1 | map | Map it |\n"}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"UserPromptSubmit","prompt":"See .claude/specs/login"}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"SubagentStart","agent_id":"k","agent_type":"helper"}}
{"src":"meta","file":"agent-k.meta.json","data":{"description":"Map it","parentAgentId":"m","requestShape":"background","stoppedByUser":false}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"PreToolUse","agent_id":"k","agent_type":"helper","tool_name":"mcp__meanwhile__step","tool_use_id":"1","tool_input":{"verb":"begin","step":1}}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"PostToolUse","tool_name":"TodoWrite","tool_use_id":"2","tool_input":{"todos":[{"content":"Map","status":"pending"}]},"tool_response":{}}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"make"}}}
{"src":"session_file","data":{"status":"busy"}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"PostToolBatch","agent_id":"k","agent_type":"helper","tool_calls":[{"tool_name":"mcp__meanwhile__report","tool_use_id":"3","tool_input":{"current":"Tracing the loader","next":"Read its tests"}},{"tool_name":"Bash","tool_use_id":"4","tool_input":{"command":"make"},"tool_response":"<tool_use_error>"}]}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"PreCompact","trigger":"manual"}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"UserPromptSubmit","prompt":"<task-notification><status>killed</status><task-id>k"}}
{"src":"status","payload":{"session_id":"m","cost":{"total_duration_ms":5}}}
`

// madeUpWorkflow has a workflow's own files, and edits.
const madeUpWorkflow = `{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"UserPromptSubmit","prompt":"Go"}}
{"src":"run","file":"agent-w.meta.json","data":{"description":"Map it","inWorkflowRun":true}}
{"src":"run","file":"agent-w.jsonl","data":{"type":"user","message":{"role":"user","content":"Use StructuredOutput"}}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"SubagentStart","agent_id":"w","agent_type":"workflow-subagent"}}
{"src":"hook","payload":{"session_id":"m","transcript_path":"m.jsonl","hook_event_name":"PostToolUse","agent_id":"w","agent_type":"workflow-subagent","tool_name":"Edit","tool_use_id":"1","tool_input":{"file_path":"a.go"},"tool_response":{"structuredPatch":[{"lines":["-a","+b"]}]}}}
{"src":"run","file":"journal.jsonl","data":{"type":"result","agentId":"w"}}
{"src":"workflow","data":{"status":"killed"}}
`

func FuzzSession(f *testing.F) {
	const private = `\.(prompt|command|stdout|tool_response|tool_response\.text|content\.content)$`
	seeds := []string{madeUp, madeUpWorkflow}
	for _, name := range []string{"api_retry_print", "text_only_context"} {
		seeds = append(seeds, adaptertest.Recording(f, "testdata/traces/"+name+".jsonl"))
	}
	adaptertest.Fuzz(f, claude.Adapter(), private, seeds, func(p *adaptertest.Player, records []gjson.Result) {
		for _, r := range records {
			src, file, data := r.Get("src").Str, filepath.Base(r.Get("file").Str), r.Get("data")
			switch transcript := p.Current.Transcript; {
			case src == "hook":
				checkHook(p, r.Get("payload"))
			case src == "status":
				p.StatusLine(r.Get("payload").Raw)
			case src == "definition":
				p.Put(".claude/agents/helper.md", data.Str, false)
			case src == "session_file":
				p.Put(".claude/sessions/0.json", data.Raw, false)
			case src == "run":
				p.Put(filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents", "workflows", "r", file), data.Raw+"\n", strings.HasSuffix(file, ".jsonl"))
			case src == "workflow":
				p.Put(filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "workflows", "r.json"), data.Raw, false)
			case strings.HasPrefix(file, "agent-"):
				p.Put(filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents", file), data.Raw+"\n", src == "transcript")
			default:
				p.Put(transcript, data.Raw+"\n", true)
			}
		}
	})
}

func checkHook(p *adaptertest.Player, payload gjson.Result) {
	reply, directed := p.Hook(payload.Raw)
	if !reply.Get("hookSpecificOutput.permissionDecision").Exists() {
		if reply.Exists() && !directed {
			p.Fatalf("with nothing to say, the hook prints %s", reply.Raw)
		}
		return
	}
	last := payload.Get("@reverse") // of repeated keys, the harness would take the last
	ours := []string{reportTool, "mcp__plugin_meanwhile_meanwhile__step", "mcp__meanwhile__report", "mcp__meanwhile__step"}
	if last.Get("hook_event_name").Str != "PreToolUse" || !slices.Contains(ours, last.Get("tool_name").Str) {
		p.Fatalf("permission is given for %s", payload.Raw)
	}
}
