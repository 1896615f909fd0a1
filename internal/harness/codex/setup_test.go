package codex_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/setup/install"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// launch returns the settings that a run's last -c flags make, as JSON.
func (s *session) launch(args ...string) (all []string, settings gjson.Result) {
	run, err := codex.Adapter().Launch(s.Env, args)
	s.Must(err)
	all = run.Args
	values := fields{}
	for i, arg := range all {
		if arg == "-c" && !slices.Contains(all[:i], "--") {
			key, value, _ := strings.Cut(all[i+1], "=")
			var parsed struct{ V any }
			s.Must(toml.Unmarshal([]byte("V="+value), &parsed))
			values[strings.ReplaceAll(key, ".", "/")] = parsed.V
		}
	}
	return all, gjson.Parse(adaptertest.JSON(values))
}

func TestLaunchAddsToTheUsersFlags(t *testing.T) {
	s := newSession(t)
	users := []string{"exec", "-c", `hooks.Stop=[{hooks=[{type="command",command="mine"}]},]`, "-c", `hooks.state={mine={enabled=false}}`, "--", "-c"}
	args, settings := s.launch(users...)
	s.Equal("the user's arguments", slices.Concat(args[:5], args[len(args)-2:]), users)
	s.Equal("the first Stop hook", settings.Get("hooks/Stop.0.hooks.0.command").Str, "mine")
	state := settings.Get("hooks/state").Raw
	s.Equal("whether the user's state is kept, their hook is trusted, and ours is",
		[]bool{strings.Contains(state, `"mine"`), strings.Contains(state, ":stop:0:0"), strings.Contains(state, ":stop:1:0")}, []bool{true, false, true})
	s.Equal("use of the bypass flag", strings.Contains(strings.Join(args, " "), "bypass"), false)

	for _, flag := range []string{"-chooks={}", "-chooks.state.mine.enabled=false", "--config=hooks.Stop=oops"} {
		if _, err := codex.Adapter().Launch(s.Env, []string{flag}); err == nil {
			t.Errorf("%s was overridden without a word", flag)
		}
	}
}

func TestStatusLineIsOptInAndNeedsAScreen(t *testing.T) {
	s := newSession(t)
	provided := func(args ...string) bool {
		_, settings := s.launch(args...)
		return settings.Get("mcp_servers/meanwhile").Exists()
	}
	s.Equal("by default", provided(), false)
	s.Env.Environ = append(s.Env.Environ, "MEANWHILE_CODEX_STATUS_LINE=on")
	s.Equal("with and without a screen", []bool{provided(), provided("exec", "go")}, []bool{true, false})
}

func (s *session) codexFile(name string) string { return filepath.Join(s.User, ".codex", name) }

func (s *session) install() {
	plan, err := install.Attach(codex.Setup().Places(s.Env, false), s.Env.Executable)
	s.Must(err)
	s.Must(plan.Apply())
}

func (s *session) uninstall() string {
	plan, err := install.Detach(codex.Setup().Places(s.Env, false))
	s.Must(err)
	s.Must(plan.Apply())
	data, _ := os.ReadFile(s.codexFile("hooks.json"))
	return string(data)
}

func TestInstallIsUndoneByteForByte(t *testing.T) {
	for _, original := range []string{
		"{}", `{"hooks":{}}`, `{"hooks":{"Stop":[]}}`,
		"{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [ { \"matcher\": \"x\", \"hooks\": [ {\"type\": \"command\", \"command\": \"a && b\"} ] } ],\r\n\t\t\"Future\": 1.50\r\n\t}\r\n}\r\n",
	} {
		s := newSession(t)
		s.Write(s.codexFile("hooks.json"), original)
		s.install()
		s.install()
		data, _ := os.ReadFile(s.codexFile("hooks.json"))
		s.Equal("Stop hooks", gjson.GetBytes(data, "hooks.Stop.#").Int(), gjson.Get(original, "hooks.Stop.#").Int()+1)
		s.Equal("the file", s.uninstall(), original)
	}
	s := newSession(t)
	s.install()
	s.uninstall()
	left, _ := os.ReadDir(s.User)
	s.Equal("what is left of a first install", len(left), 0)
}

// tail is what follows the program in the hook line of release 0.1.0.
const tail = " 'hook' 'codex' 2>/dev/null || cat >/dev/null 2>&1 || true"

func TestUninstallKeepsAHookAddedBesideOurs(t *testing.T) {
	s := newSession(t)
	const mine = `{"command": "mine"} /* why */`
	s.Write(s.codexFile("hooks.json"), `{"hooks": {"Stop": [{"hooks": [{"command": "'/old/meanwhile'`+tail+`"}, `+mine+`]}]}}`)
	s.Equal("the file", s.uninstall(), `{"hooks": {"Stop": [{"hooks": [`+mine+`]}]}}`)
}

func TestOtherPeoplesHooksStay(t *testing.T) {
	for _, command := range []string{
		"'/bin/other' 'hook' 'codex'",
		"'/bin/other'" + tail,
		"'/bin/meanwhile' 'hook' 'codex' | tee log",
		"'nice' '/bin/meanwhile'" + tail,
		"'/bin/meanwhile'" + tail + "; notify",
	} {
		s := newSession(t)
		original := `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}}`
		s.Write(s.codexFile("hooks.json"), original)
		s.Equal("after an uninstall alone", s.uninstall(), original)
		s.install()
		s.Equal("the first hook", gjson.Get(s.Read(s.codexFile("hooks.json")), "hooks.Stop.0.hooks.0.command").Str, command)
		s.Equal("after an install and an uninstall", s.uninstall(), original)
	}
}

// Codex would take a hook that has moved for one that nobody has reviewed.
func TestAnotherInstallMovesNoHook(t *testing.T) {
	s := newSession(t)
	s.Env.Executable = "/old/renamed"
	s.Write(s.codexFile("hooks.json"), `{"hooks": {"Stop": [/* end */]}}`)
	s.install()
	s.Write(s.codexFile("hooks.json"), strings.Replace(s.Read(s.codexFile("hooks.json")), "}]}]", `}]}, {"hooks": [{"command": "mine"}]}]`, 1))
	s.Env.Executable = "/new/renamed"
	s.install()
	var commands []string
	for _, command := range gjson.GetBytes(jsonedit.Standard(s.Read(s.codexFile("hooks.json"))), "hooks.Stop.#.hooks.0.command").Array() {
		commands = append(commands, command.Str)
	}
	s.Equal("the commands", commands, []string{"'/new/renamed'" + tail, "mine"})
}

func TestDoctorKnowsWhyHooksAreSkipped(t *testing.T) {
	const reviewed = "trusted_hash = 'sha256:0e250ff1faa12745ad663d5f9a31bcd8c71c2ef0b9dd4108a6a1ce40ed95d98a'\n"
	for config, want := range map[string]string{
		reviewed:                                 "",
		"":                                       "hooks-untrusted",
		"trusted_hash = 'sha256:00'":             "hooks-untrusted",
		reviewed + "enabled = false":             "hooks-disabled",
		reviewed + "[features]\nhooks = false\n": "hooks-disabled",
		"oops":                                   "settings-unreadable",
	} {
		s := newSession(t)
		s.Write(s.codexFile("hooks.json"), `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"'x'`+tail+`","timeout":5}]}]}}`)
		s.Write(s.codexFile("config.toml"), "[hooks.state.'"+s.codexFile("hooks.json")+":pre_tool_use:0:0']\n"+config)
		var codes string
		for _, f := range codex.Setup().Check(s.Env) {
			codes += f.Code
		}
		s.Equal(config, codes, want)
	}
}
