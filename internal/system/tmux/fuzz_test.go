package tmux

import (
	"slices"
	"strings"
	"testing"
)

func FuzzPanes(f *testing.F) {
	f.Add("/tmp/a,b/default", "my work %3 7")
	f.Fuzz(func(t *testing.T, socket, session string) {
		if got := Socket(socket + ",12,0"); got != socket {
			t.Errorf("the socket %q is read as %q", socket, got)
		}
		if got := parsePanes(socket, session); len(got) > strings.Count(session, "\n")+1 {
			t.Errorf("more panes than lines: %v", got)
		}
		place := strings.ReplaceAll(session, "\n", `\n`) + ":0.1" // as tmux escapes it
		want := []Pane{{socket, "%1", 7, "/dev/pts/2", place, true}, {socket, "%2", 8, "", place, false}}
		if got := parsePanes(socket, "%1 7 /dev/pts/2 2 "+place+"\n%2 8  0 "+place+"\n"); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
