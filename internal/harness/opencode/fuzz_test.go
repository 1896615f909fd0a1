package opencode_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// madeUp has what no recording does: definitions, meanwhile's own tools, todos and reasoning.
const madeUp = `{"event":{"type":"definitions","pid":7,"definitions":["## Progress Steps\n| # | Step ID | Name |\n|---|---|---|\n| 1 | map | Map it |\n"]}}
{"event":{"type":"start","session":"k","parent":"m","agent":"plan","title":"Map it","prompt":"go","steps":9,"pid":7,"directory":"project"}}
{"event":{"type":"background"}}
{"event":{"type":"message.part.updated","part":{"type":"reasoning","time":{"end":1},"text":"Current: Tracing the loader.\nNext: Read its tests."}}}
{"event":{"type":"message.part.updated","part":{"type":"tool","tool":"meanwhile_report","state":{"status":"running","input":{"current":"Tracing the pins","next":"Read the loader"}}}}}
{"event":{"type":"message.part.updated","part":{"type":"tool","tool":"meanwhile_step","state":{"status":"running","input":{"verb":"begin","step":1}}}}}
{"event":{"type":"todo.updated","todos":[{"content":"Map","status":"cancelled"}]}}
{"event":{"type":"experimental.chat.messages.transform"}}
{"event":{"type":"experimental.text.complete","text":"Still working.","reminded":true}}
{"event":{"type":"message.part.updated","part":{"type":"step-finish","reason":"unknown"}}}
{"event":{"type":"session.error","error":{"name":"MessageAbortedError"}}}
{"event":{"type":"close"}}
{"who":"screen","event":{"type":"view","session":"m","directory":"project"}}
`

func FuzzSession(f *testing.F) {
	const private = `\.(prompt|input\.command|state\.(output|error))$`
	seeds := []string{madeUp, adaptertest.Recording(f, "testdata/permission.jsonl"), adaptertest.Recording(f, "testdata/retry-compact.jsonl")}
	adaptertest.Fuzz(f, opencode.Adapter(), private, seeds, func(p *adaptertest.Player, records []gjson.Result) {
		decoders := map[string]harness.Decoder{}
		for _, r := range records {
			who, message := r.Get("who").Str, r.Get("event")
			if decoders[who] == nil {
				decoders[who] = opencode.Adapter().Bridge()
			}
			call, _ := p.Hear(decoders[who], message.Raw)
			for _, e := range call.Events {
				if e.Agent != call.Session.Root {
					p.Fatalf("the session %q speaks for %q", call.Session.Root, e.Agent)
				}
			}
		}
	})
}
