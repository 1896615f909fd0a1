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
	"github.com/meanwhile/meanwhile/internal/home"
	"github.com/meanwhile/meanwhile/internal/install"
)

// launch returns the settings that a run's last -c flags make, as JSON.
func (s *session) launch(args ...string) (all []string, settings gjson.Result) {
	all, err := codex.Adapter().Launch(s.env, args)
	s.must(err)
	values := fields{}
	for i, arg := range all {
		if arg == "-c" && !slices.Contains(all[:i], "--") {
			key, value, _ := strings.Cut(all[i+1], "=")
			var parsed struct{ V any }
			s.must(toml.Unmarshal([]byte("V="+value), &parsed))
			values[strings.ReplaceAll(key, ".", "/")] = parsed.V
		}
	}
	return all, gjson.Parse(jsonOf(values))
}

func TestLaunchAddsToTheUsersFlags(t *testing.T) {
	s := newSession(t)
	users := []string{"exec", "-c", `hooks.Stop=[{hooks=[{type="command",command="mine"}]},]`, "-c", `hooks.state={mine={enabled=false}}`, "--", "-c"}
	args, settings := s.launch(users...)
	s.equal("the user's arguments", slices.Concat(args[:5], args[len(args)-2:]), users)
	s.equal("the first Stop hook", settings.Get("hooks/Stop.0.hooks.0.command").Str, "mine")
	state := settings.Get("hooks/state").Raw
	s.equal("whether the user's state is kept, their hook is trusted, and ours is",
		[]bool{strings.Contains(state, `"mine"`), strings.Contains(state, ":stop:0:0"), strings.Contains(state, ":stop:1:0")}, []bool{true, false, true})
	s.equal("use of the bypass flag", strings.Contains(strings.Join(args, " "), "bypass"), false)

	for _, flag := range []string{"-chooks={}", "--config=hooks.Stop=oops"} {
		if _, err := codex.Adapter().Launch(s.env, []string{flag}); err == nil {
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
	s.equal("by default", provided(), false)
	s.env.Environ = append(s.env.Environ, "MEANWHILE_CODEX_STATUS_LINE=on")
	s.equal("with and without a screen", []bool{provided(), provided("exec", "go")}, []bool{true, false})
}

func (s *session) codexFile(name string) string { return filepath.Join(s.user, ".codex", name) }

func (s *session) install() {
	plan, err := install.Attach(codex.Setup().Places(s.env, false), s.env.Executable)
	s.must(err)
	s.must(plan.Apply())
}

func (s *session) uninstall() string {
	plan, err := install.Detach(codex.Setup().Places(s.env, false))
	s.must(err)
	s.must(plan.Apply())
	data, _ := os.ReadFile(s.codexFile("hooks.json"))
	return string(data)
}

func TestInstallIsUndoneByteForByte(t *testing.T) {
	for _, original := range []string{
		"{}", `{"hooks":{}}`, `{"hooks":{"Stop":[]}}`,
		"{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [ { \"matcher\": \"x\", \"hooks\": [ {\"type\": \"command\", \"command\": \"a && b\"} ] } ],\r\n\t\t\"Future\": 1.50\r\n\t}\r\n}\r\n",
	} {
		s := newSession(t)
		s.must(home.WriteFile(s.codexFile("hooks.json"), []byte(original)))
		s.install()
		s.install()
		data, _ := os.ReadFile(s.codexFile("hooks.json"))
		s.equal("Stop hooks", gjson.GetBytes(data, "hooks.Stop.#").Int(), gjson.Get(original, "hooks.Stop.#").Int()+1)
		s.equal("the file", s.uninstall(), original)
	}
	s := newSession(t)
	s.install()
	s.uninstall()
	left, _ := os.ReadDir(s.user)
	s.equal("what is left of a first install", len(left), 0)
}

func TestUninstallKeepsAHookAddedBesideOurs(t *testing.T) {
	s := newSession(t)
	s.must(home.WriteFile(s.codexFile("hooks.json"), []byte(`{"hooks":{"Stop":[{"hooks":[{"command":"'x' 'hook' 'codex'"},{"command":"mine"}]}]}}`)))
	s.equal("commands", gjson.Get(s.uninstall(), "hooks.Stop.0.hooks.#.command").Raw, `["mine"]`)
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
		s.must(home.WriteFile(s.codexFile("hooks.json"), []byte(`{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"'x' 'hook' 'codex' 2>/dev/null","timeout":5}]}]}}`)))
		s.must(home.WriteFile(s.codexFile("config.toml"), []byte("[hooks.state.'"+s.codexFile("hooks.json")+":pre_tool_use:0:0']\n"+config)))
		var codes string
		for _, f := range codex.Setup().Check(s.env) {
			codes += f.Code
		}
		s.equal(config, codes, want)
	}
}
