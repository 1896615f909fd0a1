package view

import "testing"

func TestNamesStayTextInTmux(t *testing.T) {
	if got, want := Inert("C#Tests #[bg=red] ## #12 C# F#"), "C♯Tests ♯[bg=red] ♯# #12 C# F♯"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
