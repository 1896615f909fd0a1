package wire_test

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func TestWhatAWordMayMean(t *testing.T) {
	agents := []meanwhile.Agent{
		{ID: "add1f", Name: "explore", Label: "Fix the README's typo"},
		{ID: "b22", Name: "general", Label: "Add C#Tests, and explore 22 more"},
		{ID: "job10", Name: "general", Label: "修复登录页面"},
		{ID: "s1", Name: "main", Branch: "fix/tax"},
	}
	for ref, want := range map[string]string{
		"readme": "add1f", "TYPO fix": "add1f", "fix": "add1f s1", "read": "", "add": "add1f b22", "add1": "add1f", "explore": "add1f", "general": "b22 job10",
		"登录": "job10", "tax": "s1", "job1": "job10", wire.Exactly("job1"): "", wire.Exactly("job10"): "job10", "": "", "--": "",
	} {
		var got []string
		for _, a := range wire.Match(ref, agents) {
			got = append(got, a.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", ref, got, want)
		}
	}
}
