//go:build unix

package jump

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
)

func TestTheUsersCommandGetsEachValueAsOneArgument(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("focus.sh", []byte(`printf '%s\n' "$@" >arguments`), 0o600); err != nil {
		t.Fatal(err)
	}
	pid := strconv.Itoa(os.Getpid())
	// Its pane has gone with its server.
	terminal := &meanwhile.Terminal{PID: os.Getpid(), Pane: "%1", Socket: filepath.Join(t.TempDir(), "gone")}
	session := meanwhile.Agent{ID: "s1", Harness: "pi", Project: "/my shop", Label: "a; $(touch b) '{pid}'", Terminal: terminal}

	if _, err := (Jumper{}).show(t.Context(), session); err == nil || !strings.Contains(err.Error(), "pi (pid "+pid+") in /my shop") {
		t.Errorf("without a command got %v, want where the session is", err)
	}
	if _, err := (Jumper{Command: "sh focus.sh --pid={pid} 'id {id}' {project} {label}"}).show(t.Context(), session); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("arguments"); string(got) != "--pid="+pid+"\nid s1\n/my shop\n"+session.Label+"\n" {
		t.Errorf("the arguments are %q", got)
	}
}

func TestWithoutAWordTheMostPressingSessionIsChosen(t *testing.T) {
	at := func(minute int64) time.Time { return time.Unix(60*minute, 0) }
	agents := []meanwhile.Agent{
		{ID: "asks", State: meanwhile.StateRunning},
		{ID: "failed", State: meanwhile.StateFailed, YourTurnSince: at(3)},
		{ID: "older", State: meanwhile.StateIdle, YourTurnSince: at(1)},
		{ID: "newer", State: meanwhile.StateIdle, YourTurnSince: at(2)},
		{ID: "kid", Parent: "asks", State: meanwhile.StateNeedsInput, Input: &meanwhile.Input{Since: at(4)}},
	}
	for _, want := range []string{"asks", "failed", "older", "newer"} {
		if got, err := choose("", agents); got.ID != want {
			t.Errorf("got %q and %v, want %q", got.ID, err, want)
		}
		if agents = agents[1:]; want == "asks" {
			agents = agents[:3]
		}
	}
	if _, err := choose("", nil); err == nil {
		t.Error("a session was chosen from none")
	}
}
