package codex_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// madeUp has what no recording does: a child's transcript, and the status line.
const madeUp = `{"payload":{"session_id":"m","agent_id":"k","turn_id":"t","transcript_path":"k.jsonl","hook_event_name":"SubagentStart","agent_type":"default"}}
{"line":{"type":"session_meta","payload":{"source":{"subagent":{"thread_spawn":{"parent_thread_id":"m","agent_path":"/root/docs"}}}}}}
{"payload":{"session_id":"m","agent_id":"k","turn_id":"t","transcript_path":"k.jsonl","hook_event_name":"PreModelRequest","kind":"sampling","request_id":"r1","attempt_number":1}}
{"line":{"timestamp":"2026-09-09T15:00:00Z","type":"event_msg","payload":{"type":"item_completed","thread_id":"k","item":{"type":"AgentMessage","id":"i1","content":[{"text":"Current: Tracing the budget.\nNext: Read the workers.\nStep: map"}]}}}}
{"line":{"timestamp":"2026-09-09T15:00:00Z","type":"event_msg","payload":{"type":"item_completed","thread_id":"k","item":{"type":"Reasoning","id":"i2","summary_text":["Hm."]}}}}
{"line":{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"c1","input":"tools.write_stdin()"}}}
{"payload":{"session_id":"m","agent_id":"k","turn_id":"t","transcript_path":"k.jsonl","hook_event_name":"PostModelRequest","kind":"sampling","request_id":"r1","status":"completed","token_usage":{"input_tokens":9}}}
{"line":{"type":"event_msg","payload":{"type":"token_count","info":{"model_context_window":100}}}}
{"line":{"type":"token_usage_record","payload":{"usage":{"total_tokens":95}}}}
{"line":{"type":"event_msg","payload":{"type":"item_completed","thread_id":"k","item":{"type":"CommandExecution","id":"c2","status":"failed","stdout":"no"}}}}
{"payload":{"session_id":"m","agent_id":"k","turn_id":"t","transcript_path":"k.jsonl","hook_event_name":"PostToolUse","tool_name":"Bash","tool_use_id":"c2","tool_response":"no"}}
{"payload":{"session_id":"m","agent_id":"k","turn_id":"t","transcript_path":"k.jsonl","hook_event_name":"PostModelRequest","kind":"sampling","request_id":"r1","status":"failed","error":"unexpected status 529: Busy, url: x"}}
{"line":{"timestamp":"2026-09-09T15:00:00Z","type":"event_msg","payload":{"type":"task_complete","turn_id":"t","error":{}}}}
{"payload":{"session_id":"m","turn_id":"u","hook_event_name":"PostToolUse","tool_name":"collaborationwait_agent","tool_use_id":"c3"}}
{"status":{"thread":{"id":"m","workspace":{"cwd":"project"}}}}
`

func FuzzSession(f *testing.F) {
	const private = `\.(prompt|tool_input\.(command|message)|tool_response|stdout|payload\.input)$`
	seeds := []string{madeUp, adaptertest.Recording(f, "testdata/permission.jsonl"), adaptertest.Recording(f, "testdata/text_only.jsonl")}
	adaptertest.Fuzz(f, codex.Adapter(), private, seeds, func(p *adaptertest.Player, records []gjson.Result) {
		for _, r := range records {
			if line := r.Get("line"); line.Exists() {
				p.Put(p.Current.Transcript, line.Raw+"\n", true)
			} else if status := r.Get("status"); status.Exists() {
				p.StatusLine(status.Raw)
			} else if reply, directed := p.Hook(r.Get("payload").Raw); reply.Exists() && !directed {
				p.Fatalf("with nothing to say, the hook prints %s", reply.Raw)
			}
		}
	})
}
