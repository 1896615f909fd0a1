package view

import (
	"testing"

	"github.com/meanwhile/meanwhile"
)

func TestNamesStayTextInTmux(t *testing.T) {
	if got, want := Inert("C#Tests #[bg=red] ## #12 C# F#"), "C♯Tests ♯[bg=red] ♯# #12 C# F♯"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASilentHostIsLeftOutOfTheSummary(t *testing.T) {
	here := meanwhile.Agent{ID: "here/a", Host: "here", Name: "main", State: meanwhile.StateRunning}
	gone := []meanwhile.Agent{
		{ID: "gone/a", Host: "gone", State: meanwhile.StateNeedsInput, StaleSince: ago(90)},
		{ID: "gone/b", Host: "gone", State: meanwhile.StateRunning, StaleSince: ago(90)},
	}
	v := View{Now: now}
	if got := v.Summary(gone); got != "" {
		t.Errorf("alone: %s", got)
	}
	if got := v.Summary(append(gone, here)); got != "here/main: Working…" {
		t.Errorf("beside another: %s", got)
	}
}
