package harness_test

import (
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

func TestUpdateText(t *testing.T) {
	const current = "Tracing how pool.go shares the retry budget."
	for text, want := range map[string]meanwhile.Report{
		current + "\nIt is a package variable.":            {Current: current, Found: "It is a package variable."},
		"Current: " + current + "\nNext: Move it to Pool.": {Current: current, Next: "Move it to Pool."},
		current + " It signs in with one. two three":       {Current: current, Found: "It signs in with [redacted]"},
		current:                        {},
		"Still working. Almost there.": {},
	} {
		var call harness.Call
		env := harness.Env{Environ: []string{"DEPLOY_PASSWORD=one. two three"}}
		harness.NewBuilder(env, &call, "kid", func() string { return "" }).UpdateText("1", text)
		var got meanwhile.Report
		for _, e := range call.Events {
			got = *e.Reading.Report
		}
		if got != want {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}
