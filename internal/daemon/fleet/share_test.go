package fleet

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
)

func TestEvidenceLeavesOnlyAsFarAsItMay(t *testing.T) {
	const text, live = "TEXT", "LIVE"
	a := meanwhile.Agent{
		Branch: text, Said: &meanwhile.Said{Text: live},
		Activity: &meanwhile.Activity{About: text, Agents: []meanwhile.Subagent{{Label: text}}},
		Input:    &meanwhile.Input{About: text, Command: live},
		Changes:  &meanwhile.Changes{Files: 41, Recent: []string{text}},
		Signals:  []meanwhile.Signal{{About: text, File: text, WithLabel: text, LastLine: live, Cause: meanwhile.CauseNetwork}},
	}
	for shareText, want := range map[bool]int{false: 0, true: 8} {
		data, err := json.Marshal(share(a, "host", shareText))
		message := string(data)
		if err != nil || strings.Count(message, text) != want || strings.Contains(message, live) || !strings.Contains(message, `"files":41`) || !strings.Contains(message, `"cause":"network"`) {
			t.Errorf("with share_text %t: %v, %s", shareText, err, message)
		}
	}
}
