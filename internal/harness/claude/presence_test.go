//go:build unix

package claude_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

func TestTheStatusLineIsCalledEachSecondOnlyWhereTheModWillNotRun(t *testing.T) {
	s := newSession(t)
	t.Setenv("PATH", s.User)
	refresh := func(args ...string) float64 {
		_, settings, _ := s.launch(args...)
		return gjson.Get(settings, "statusLine.refreshInterval").Num
	}
	version := func(number string) {
		s.Write(filepath.Join(s.User, "claude"), "#!/bin/sh\necho '"+number+" (Claude Code)'")
		s.Must(os.Chmod(filepath.Join(s.User, "claude"), 0o700))
	}
	version("2.1.300")
	s.Equal("on an old version", refresh(), 1.0)
	version("2.2.0")
	s.Equal("on a new one", refresh(), 20.0)
	for own, want := range map[string]float64{"0.5": 1, "5": 5, "30": 15, "60": 20} {
		s.Equal("beside a line of the user's each "+own, refresh("--settings", `{"statusLine":{"command":"date","refreshInterval":`+own+`}}`), want)
	}

	session := func() {
		for _, hook := range []string{"SessionStart", "Stop"} {
			s.hook(`{"session_id":"main","source":"startup","hook_event_name":"` + hook + `"}`)
		}
	}
	session()
	s.Equal("after a session whose plugin has no mod", refresh(), 20.0)
	plugin, _, _ := s.launch()
	s.Env.Environ = append(s.Env.Environ, "CLAUDE_PLUGIN_ROOT="+plugin)
	session()
	s.Equal("after one in which it failed", refresh(), 1.0)
	harness.NoteHeard(s.Env.Home, "claude-mod", s.Env.Now.Add(time.Minute))
	s.Equal("once it has run again", refresh(), 20.0)
}
