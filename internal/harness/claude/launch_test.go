//go:build unix

package claude_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness/claude"
)

// launch returns the plugin's folder, the --settings that follow it, and the other arguments.
func (s *session) launch(args ...string) (plugin, settings string, rest []string) {
	s.Helper()
	got, err := claude.Adapter().Launch(s.Env, slices.Clone(args))
	s.Must(err)
	if len(got) < 2 || got[0] != "--plugin-dir" {
		s.Fatalf("no plugin in %q", got)
	}
	if len(got) < 4 || got[2] != "--settings" {
		return got[1], "", got[2:]
	}
	return got[1], got[3], got[4:]
}

func TestLaunchKeepsTheUsersArguments(t *testing.T) {
	for _, args := range [][]string{
		{},
		{"--continue", "fix the tests"},
		{"--plugin-dir", "theirs"},
		{"-p", "go", "--settings", `{"model":"x"}`},
		{"--", "--settings", "is part of the prompt"},
		{"--verbose", "--settings", "missing.json"},
		{"--verbose", "--settings", "{broken"},
	} {
		if _, _, rest := newSession(t).launch(args...); !slices.Equal(rest, args) {
			t.Errorf("%q became %q", args, rest)
		}
	}
}

func TestLaunchMergesTheLastSettings(t *testing.T) {
	_, _, args := newSession(t).launch("--add-dir", "lib", "--settings", `{"lost":1}`, `--settings={"model":"x","hooks":{"Stop":[]}}`, "go")
	settings := strings.TrimPrefix(args[4], "--settings=")
	if got := gjson.Get(settings, "[lost,model,hooks,statusLine.refreshInterval]").Raw; got != `["x",{"Stop":[]},1]` || len(args) != 6 || args[5] != "go" {
		t.Errorf("the settings are %s and the arguments %q", settings, args)
	}
}

func TestLaunchCopiesASettingsFile(t *testing.T) {
	s := newSession(t)
	const original = "\uFEFF" + `{"env":{"KEY":"hunter2"},"permissions":{"deny":["Read(/secrets/**)","Read(//etc/**)","Bash(/bin/rm *)"]}}`
	path := filepath.Join(s.Env.Dir, "s.json")
	s.Write(path, original)
	_, copied, _ := s.launch("--settings", "s.json")
	want := jsonLine([]any{"hunter2", []string{"Read(/" + s.Env.Dir + "/secrets/**)", "Read(//etc/**)", "Bash(/bin/rm *)"}})
	if diff := cmp.Diff(want, gjson.Get(s.Read(copied), "[env.KEY,permissions.deny]").Raw+"\n"); diff != "" {
		t.Errorf("the copy means something else (-want +got):\n%s", diff)
	}
	if s.Read(path) != original {
		t.Error("the user's file was edited")
	}
}

func TestLaunchChainsTheStatusLineThatWouldHaveApplied(t *testing.T) {
	statusLine := func(command string) string {
		return jsonLine(fields{"statusLine": fields{"type": "command", "command": command, "padding": 2}})
	}
	for want, args := range map[string][]string{
		"project": nil,
		"flag":    {"--settings", statusLine("flag")},
		"user":    {"--setting-sources", "user"},
	} {
		s := newSession(t)
		s.Write(filepath.Join(s.User, ".claude", "settings.json"), statusLine("user"))
		s.Write(filepath.Join(s.Env.Dir, ".claude", "settings.json"), statusLine("project"))
		s.Write(filepath.Join(s.Env.Dir, ".claude", "settings.local.json"), "// not strict JSON\n"+statusLine("local"))
		_, settings, _ := s.launch(args...)
		chain := s.Env.Home.Session(os.Getpid(), "chain.json")
		if got := gjson.Get(s.Read(chain), "command").Str; got != want || !strings.Contains(settings, chain) || gjson.Get(settings, "statusLine.padding").Int() != 2 {
			t.Errorf("chained %q, want %q; the settings are %s", got, want, settings)
		}
	}
}

// To Claude Code, exit status 2 means "deny".
func TestTheHookCommandAlwaysSucceeds(t *testing.T) {
	s := newSession(t)
	plugin, _, _ := s.launch()
	hooks := s.Read(filepath.Join(plugin, "hooks", "hooks.json"))
	if strings.Contains(hooks, "async") {
		t.Error("what an async hook says for a child reaches its parent")
	}
	for _, tc := range []struct{ name, program, want string }{
		{"missing", "", ""},
		{"crashing", "echo panic >&2; exit 2", ""},
		{"working", `echo "$@"`, "hook claude\n"},
	} {
		if tc.program != "" {
			s.Write(s.Env.Executable, "#!/bin/sh\n"+tc.program)
			s.Must(os.Chmod(s.Env.Executable, 0o700))
		}
		cmd := exec.Command("/bin/sh", "-c", gjson.Get(hooks, "hooks.PreToolUse.0.hooks.0.command").Str)
		cmd.Env = s.Env.Environ
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != tc.want {
			t.Errorf("with a %s program: %q, %v", tc.name, out, err)
		}
	}
}
