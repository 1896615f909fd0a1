package pi_test

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// madeUp has what no recording does: a settings file, a definition and a dialog.
const madeUp = `{"settings":{"retry":{"baseDelayMs":1,"maxAgentDelayMs":9,"maxRetries":5},"compaction":{"modelOverrides":{"p/m":{"reserveTokens":9}}}}}
{"who":"main","event":{"type":"session_start","session":"main","pid":1,"cwd":"project","mode":"tui"}}
{"who":"main","event":{"type":"before_agent_start","prompt":"go"}}
{"who":"main","event":{"type":"tool_execution_start","toolCallId":"1","toolName":"subagent","args":{"agent":"reader","task":"Read"}}}
{"who":"kid","event":{"type":"session_start","session":"kid","pid":1,"mode":"print"}}
{"who":"kid","event":{"type":"before_agent_start","prompt":"Task: Read","definition":"<active_agent name=\"reader\">\n## Progress Steps\n| # | Step ID | Name |\n|---|---|---|\n| 1 | map | Map it |\n"}}
{"who":"kid","event":{"type":"tool_execution_start","toolCallId":"2","toolName":"bash","args":{"command":"make"}}}
{"who":"kid","event":{"type":"ui_prompt_start"}}
{"who":"kid","event":{"type":"turn_end","toolResults":1,"provider":"p","model":"m","usage":{"tokens":9,"contextWindow":9000}}}
{"who":"kid","event":{"type":"message_end","message":{"role":"assistant","content":[{"type":"thinking","thinking":"Current: Tracing the loader.\nNext: Read its tests."}]}}}
{"who":"main","event":{"type":"tool_execution_end","toolCallId":"1","result":{"content":[{"text":"started"}],"terminate":true}}}
{"who":"kid","event":{"type":"session_shutdown","reason":"quit"}}
`

func FuzzSession(f *testing.F) {
	const private = `\.(prompt|args\.(task|command)|result\.content\.text)$`
	seeds := []string{madeUp}
	for _, name := range []string{"standin-background", "retry-429-529", "compact-overflow"} {
		seeds = append(seeds, adaptertest.Recording(f, "testdata/"+name+".jsonl"))
	}
	adaptertest.Fuzz(f, pi.Adapter(), private, seeds, func(p *adaptertest.Player, records []gjson.Result) {
		decoders, users := map[string]harness.Decoder{}, p.Env.Environ
		for _, r := range records {
			who, message := r.Get("who").Str, r.Get("event")
			if settings := r.Get("settings"); settings.Exists() {
				p.Put(".pi/agent/settings.json", settings.Raw, false)
				continue
			}
			if len(decoders) == 0 {
				users = append(users, "MEANWHILE_PI_ROOT="+message.Get("pid").Raw+":"+who)
			}
			if decoders[who] == nil {
				decoders[who] = pi.Adapter().Bridge()
			}
			p.Env.Environ = users
			if r.Get("env").Exists() {
				p.Env.Environ = slices.Concat(users, []string{"GENTLE_PI_AGENTS_CHILD=1"})
			}
			call, _ := p.Hear(decoders[who], message.Raw)
			for _, e := range call.Events {
				if e.Agent != call.Session.Root && (e.Kind != event.KindDescribe || !e.Inferred) {
					p.Fatalf("the session %q sends a %s for %q", call.Session.Root, e.Kind, e.Agent)
				}
			}
		}
	})
}
