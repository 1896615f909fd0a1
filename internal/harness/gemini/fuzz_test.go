package gemini

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// madeUp has what the recording does not: a definition, todos, a prompt and an interrupt.
const madeUp = `{"definition":"---\nname: reader\n---\n## Progress Steps\n| # | Step ID | Name |\n|---|---|---|\n| 1 | map | Map it |\n"}
{"hook":"BeforeAgent","payload":{"prompt":"go"}}
{"agent":"main","record":{"id":"1","timestamp":"2020-01-01T00:00:00Z","type":"gemini","content":"","toolCalls":[{"id":"a","name":"invoke_agent","args":{"agent_name":"reader","prompt":"read"},"status":"scheduled"}]}}
{"agent":"kid","record":{"startTime":"2020-01-01T00:00:01Z"}}
{"agent":"kid","record":{"id":"2","type":"user","content":[{"text":"read"}]}}
{"hook":"BeforeModel","payload":{"llm_request":{"messages":[{"content":"read"}]}}}
{"agent":"kid","record":{"id":"3","type":"gemini","content":"Step: map","thoughts":[{"description":"Current: Tracing the loader.\nNext: Read its tests."}],"toolCalls":[{"id":"b","name":"write_todos","args":{"todos":[{"description":"Map","status":"pending"}]},"status":"scheduled"}]}}
{"hook":"BeforeTool","payload":{"tool_name":"write_todos"}}
{"hook":"Notification","payload":{"notification_type":"ToolPermission","details":{"type":"info","command":"make"}}}
{"hook":"AfterTool","payload":{"tool_name":"write_todos","tool_response":{"llmContent":"noted"}}}
{"hook":"AfterTool","payload":{"tool_name":"invoke_agent","tool_response":{"returnDisplay":{"state":"cancelled"}}}}
{"agent":"main","record":{"$rewindTo":"1"}}
{"agent":"main","record":{"id":"4","type":"info","content":"Request cancelled."}}
{"hook":"AfterAgent","payload":{}}
`

func FuzzSession(f *testing.F) {
	const private = `\.(prompt|command|llmContent|output|messages\.content)$`
	seeds := []string{madeUp, adaptertest.Recording(f, "testdata/two-children.jsonl")}
	adaptertest.Fuzz(f, Adapter(), private, seeds, func(p *adaptertest.Player, records []gjson.Result) {
		const chats, transcript = "chats/here", "chats/here/session.jsonl"
		for _, r := range records {
			switch agent, record := r.Get("agent").Str, r.Get("record"); {
			case r.Get("definition").Exists():
				p.Put(".gemini/agents/reader.md", r.Get("definition").Str, false)
			case agent == root:
				p.Put(transcript, record.Raw+"\n", true)
			case agent != "":
				// A child's task has to go on matching its parent's prompt.
				if text := record.Get("content.0.text").Raw; record.Get("type").Str == "user" && strings.HasPrefix(text, `"`) {
					record.Raw = strings.Replace(record.Raw, text, text[:len(text)-1]+" "+adaptertest.Secret+`"`, 1)
				}
				p.Put(filepath.Join(chats, root, filepath.Base(agent)+".jsonl"), record.Raw+"\n", true)
			default:
				payload := fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"hook_event_name":%s`, root, transcript, adaptertest.JSON(r.Get("hook").Str))
				if rest := strings.TrimPrefix(r.Get("payload").Raw, "{"); len(rest) > len("}") {
					payload += "," + rest
				} else {
					payload += "}"
				}
				if reply, directed := p.Hook(payload); reply.Exists() && !directed {
					p.Fatalf("with nothing to say, the hook prints %s", reply.Raw)
				}
			}
		}
	})
}
