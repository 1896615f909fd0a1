//go:build unix

package claude_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
)

// launch returns the plugin's folder, the --settings that follow it, and the other arguments.
func (s *session) launch(args ...string) (plugin, settings string, rest []string) {
	s.Helper()
	run, err := claude.Adapter().Launch(s.Env, slices.Clone(args))
	s.Must(err)
	got := run.Args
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
	if got := gjson.Get(settings, "[lost,model,hooks,statusLine.refreshInterval]").Raw; got != `["x",{"Stop":[]},20]` || len(args) != 6 || args[5] != "go" {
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
		// In place of meanwhile, a program that prints where it is told to find the user's line.
		s.Write(s.Env.Executable, "#!/bin/sh\nprintf %s \"$MEANWHILE_CHAIN$3\"")
		s.Must(os.Chmod(s.Env.Executable, 0o700))
		out, err := exec.Command("/bin/sh", "-c", gjson.Get(settings, "statusLine.command").Str).Output()
		s.Must(err)
		got := string(out)
		if filepath.IsAbs(got) {
			got = claude.Adapter().ReadChain(got).Command
		}
		if got != want || gjson.Get(settings, "statusLine.padding").Int() != 2 {
			t.Errorf("chained %q, want %q; the settings are %s", got, want, settings)
		}
	}
}

func TestTheChainOfARunOfTheFirstReleaseIsRead(t *testing.T) {
	s := newSession(t)
	s.Write(s.User+"/chain.json", `{"command":"mine","refreshSeconds":3}`)
	s.Equal("the chain", claude.Adapter().ReadChain(s.User+"/chain.json"), harness.Chain{Command: "mine", RefreshSeconds: 3})
}

func TestAnUnknownSubcommandStaysFirst(t *testing.T) {
	run, err := claude.Adapter().Launch(newSession(t).Env, []string{"newer", "status", "--json"})
	if err != nil || run.Args[0] != "newer" || run.Args[1] != "status" || !slices.Contains(run.Args, "--plugin-dir") {
		t.Errorf("got %q, %v", run.Args, err)
	}
}

func TestLaunchCarriesOurSettingsAndLeavesTheUsers(t *testing.T) {
	s := newSession(t)
	s.Env.Environ = append(s.Env.Environ, "MEANWHILE_CHECKINS=off", "MEANWHILE_STEPS=hunter2", "NATS_TOKEN=hunter2")
	s.Write(filepath.Join(s.User, ".claude", "settings.json"), `{"env":{"MEANWHILE_SCOPE":"all","MEANWHILE_CHECKINS":"on"}}`)
	_, settings, _ := s.launch()
	s.Equal("given, unset, not valid, the user's and the daemon's",
		gjson.Get(settings, "env.{MEANWHILE_CHECKINS,MEANWHILE_FEATURE,MEANWHILE_STEPS,MEANWHILE_SCOPE,NATS_TOKEN}").Raw,
		`{"MEANWHILE_CHECKINS":"off","MEANWHILE_FEATURE":"","MEANWHILE_STEPS":""}`)
}

func TestACopyStaysOnlyWhileItIsNeeded(t *testing.T) {
	s := newSession(t)
	s.Env.Now = time.Now()
	s.Write(filepath.Join(s.Env.Dir, "s.json"), "{}")
	copies := map[string]string{}
	for _, run := range []string{"running", "background", "exited", "abandoned"} {
		_, copies[run], _ = s.launch("--settings", "s.json")
	}
	left := func() (runs []string) {
		for run, path := range copies {
			if _, err := os.Stat(path); err == nil {
				runs = append(runs, run)
			}
		}
		return slices.Sorted(slices.Values(runs))
	}
	s.Write(filepath.Join(s.User, ".claude", "jobs", "1", "state.json"), jsonLine(fields{"respawnFlags": []string{"--settings", copies["background"]}}))
	s.Env.Now = s.Env.Now.Add(time.Hour)
	tidy := claude.Adapter().Tidy
	s.Equal("kept", []bool{tidy(s.Env, copies["running"], true), tidy(s.Env, copies["exited"], false)}, []bool{true, false})
	s.Equal("copies", left(), []string{"abandoned", "background", "running"})
	s.launch()
	s.Equal("copies after the next run", left(), []string{"background", "running"})
}

func TestDoctorNamesManagedSettings(t *testing.T) {
	const skills = `[{"source":"skills-dir"}]`
	for settings, want := range map[string][]string{
		`{"disableSideloadFlags":true}`:                     {"warning run-forbidden"},
		`{"allowManagedHooksOnly":true}`:                    {"problem hooks-forbidden"},
		`{"disableAllHooks":true}`:                          {"problem hooks-forbidden"},
		`{"enabledPlugins":{"meanwhile@skills-dir":false}}`: {"problem hooks-forbidden"},
		`{"strictKnownMarketplaces":[]}`:                    {"problem install-forbidden"},
		`{"allowedMarketplaces":[{"source":"github"}]}`:     {"problem install-forbidden"},
		`{"blockedMarketplaces":` + skills + `}`:            {"problem install-forbidden"},
		`{"strictPluginOnlyCustomization":true}`:            {"problem install-forbidden"},
		`{"strictPluginOnlyCustomization":["hooks"]}`:       {"problem install-forbidden"},
		`{"statusLine":{"command":"theirs"}}`:               {"warning row-disabled"},
		`{"strictKnownMarketplaces":` + skills + `}`:        nil,
	} {
		s := newSession(t)
		s.Write(filepath.Join(s.User, ".claude", "skills", "meanwhile", "hooks", "hooks.json"), "{}")
		s.Write(filepath.Join(s.User, ".claude", "remote-settings.json"), settings)
		var got []string
		for _, f := range claude.Setup().Check(s.Env) {
			got = append(got, string(f.Severity)+" "+f.Code)
		}
		s.Equal("the findings for "+settings, got, want)
	}
}

// To Claude Code, exit status 2 means "deny".
func TestTheHookCommandAlwaysSucceeds(t *testing.T) {
	s := newSession(t)
	plugin, _, _ := s.launch()
	hooks := s.Read(filepath.Join(plugin, "hooks", "hooks.json"))
	gjson.Get(hooks, "hooks").ForEach(func(hook, entries gjson.Result) bool {
		if strings.Contains(entries.Raw, "async") != (hook.Str == "PreToolUse" || hook.Str == "PostToolUse") {
			t.Errorf("%s is %s; only the two that observe may be async, since what one says for a child reaches its parent", hook, entries)
		}
		return true
	})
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
