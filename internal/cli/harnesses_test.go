package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

func harnessTable() string {
	var table strings.Builder
	row := func(head string, cell func(harness.Adapter) string) {
		fmt.Fprintf(&table, "| %s |", head)
		for _, a := range adapters() {
			fmt.Fprintf(&table, " %s |", cmp.Or(cell(a), "no"))
		}
		table.WriteString("\n")
	}
	row("", func(a harness.Adapter) string { return "`" + a.Name + "`" })
	row("---", func(harness.Adapter) string { return "---" })
	row("`run`", func(a harness.Adapter) string { return map[bool]string{true: "yes"}[a.Launch != nil] })
	for _, feature := range harness.AllFeatures() {
		row(string(feature), func(a harness.Adapter) string {
			return cmp.Or(a.Features[feature], map[bool]string{true: "yes"}[a.Features.Has(feature)])
		})
	}
	for _, phase := range []meanwhile.Phase{
		meanwhile.PhaseStarting, meanwhile.PhaseWaitingModel, meanwhile.PhaseThinking, meanwhile.PhaseTool, meanwhile.PhasePreparing,
		meanwhile.PhaseRetrying, meanwhile.PhaseCompacting, meanwhile.PhaseRecovering, meanwhile.PhaseWaitingSubagents, meanwhile.PhaseWaitingBackground,
	} {
		row("Phase `"+string(phase)+"`", func(a harness.Adapter) string { return string(a.Phases[phase]) })
	}
	return table.String()
}

// UPDATE_DOCS=1 rewrites the table, which ends the page.
func TestTheDocsTableIsWhatTheAdaptersDeclare(t *testing.T) {
	const path = "../../docs/harnesses.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), "\n|  |")
	want := prose + "\n" + harnessTable()
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is out of date; run this test with UPDATE_DOCS=1. The table should be:\n%s", path, harnessTable())
	}
}
