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
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// launch returns the settings that a run's last -c flags make, as JSON.
func (s *session) launch(args ...string) (all []string, settings gjson.Result) {
	all, err := codex.Adapter().Launch(s.Env, args)
	s.Must(err)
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

func TestUninstallKeepsAHookAddedBesideOurs(t *testing.T) {
	s := newSession(t)
	s.Write(s.codexFile("hooks.json"), `{"hooks":{"Stop":[{"hooks":[{"command":"'x' 'hook' 'codex'"},{"command":"mine"}]}]}}`)
	s.Equal("commands", gjson.Get(s.uninstall(), "hooks.Stop.0.hooks.#.command").Raw, `["mine"]`)
}

func TestDoctorKnowsWhyHooksAreSkipped(t *testing.T) {
	// Codex 0.177.3 gave this hash for the hook below.
	const reviewed = "trusted_hash = 'sha256:da09dd865d178906a5f759d224b159224fb30329d76950c702adfdbcafd933e3'\n"
	for config, want := range map[string]string{
		reviewed:                                 "",
		"":                                       "hooks-untrusted",
		"trusted_hash = 'sha256:00'":             "hooks-untrusted",
		reviewed + "enabled = false":             "hooks-disabled",
		reviewed + "[features]\nhooks = false\n": "hooks-disabled",
		"oops":                                   "settings-unreadable",
	} {
		s := newSession(t)
		s.Write(s.codexFile("hooks.json"), `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"'x' 'hook' 'codex' 2>/dev/null","timeout":5}]}]}}`)
		s.Write(s.codexFile("config.toml"), "[hooks.state.'"+s.codexFile("hooks.json")+":pre_tool_use:0:0']\n"+config)
		var codes string
		for _, f := range codex.Setup().Check(s.Env) {
			codes += f.Code
		}
		s.Equal(config, codes, want)
	}
}
