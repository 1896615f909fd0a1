package view

import (
	"encoding/json"
	"testing"

	"github.com/meanwhile/meanwhile"
)

// FuzzAgent draws any agent that JSON can describe, as a fleet's host or
// `line --activity` may supply one. Its child is a copy of it.
func FuzzAgent(f *testing.F) {
	for i, seed := range []string{
		`{"id":"p1","name":"\u001b[31mx","label":"設定の優先順位 👩‍👩‍👧","state":"running","project":"/a\u202e","step":{"name":"\n"},` +
			`"activity":{"phase":"tool","tool":"mcp__a__b","since":"2026-09-09T14:30:08Z"},"commands":[{"kind":"\u009b","text":"\r"}],` +
			`"checkin":{"state":"withheld","reason":"\t","report":{"current":"❤️ 1️⃣ 🇧 e\u0301","next":"\u0600 \u0d4e"}}}`,
		`{"state":"running","activity":{"phase":"waiting-subagents","subagentCount":3,"agents":[{"name":"a","needsInput":true},{"lastToolName":"\u0007"}]}}`,
		`{"state":"running","activity":{"phase":"retrying","attempt":2,"retryDelayMs":4000,"error":{"message":"하위","providerStatus":529}},` +
			`"signals":[{"code":"long-tool","process":"inactive","programs":["\u2028"]},{"code":"repeating","count":4,"calls":2}]}`,
		`{"id":"h/a","host":"h","state":"needs-input","input":{"reason":"#[x"},"staleSince":"0001-01-02T00:00:00Z"}`,
	} {
		f.Add([]byte(seed), uint8(7+20*i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, width, manner uint8) {
		var a meanwhile.Agent
		if json.Unmarshal(data, &a) != nil {
			return
		}
		v := View{Width: int(width) + 1, Language: Languages()[int(manner/2)%len(Languages())], Color: manner%2 == 1, Now: now}
		child := a
		child.ID, child.Parent = a.ID+"c", a.ID
		agents := []meanwhile.Agent{a, child}
		checkLines(t, v, v.Row(a), v.Standing(a), v.Summary(agents), v.Summary(agents[:1]), v.Host(meanwhile.Host{Name: a.Host}))
		checkLines(t, v, v.Tree(agents)...)
		if lines := checkLines(t, v, v.StatusLine(a.ID, agents)...); len(lines) > maxStatusLines {
			t.Fatalf("too many lines: %q", lines)
		}
		if a.Activity != nil {
			checkLines(t, v, v.Activity(*a.Activity))
		}
		if r := a.Checkin.Report; r != nil {
			checkLines(t, v, append(v.Card(a, *r), v.Gist(*r))...)
		}
		for _, s := range a.Signals {
			checkLines(t, v, v.Signal(s))
		}
	})
}
