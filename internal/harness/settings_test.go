package harness_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/harness/gemini"
	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/setup/install"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// subject is a harness and the settings files that meanwhile reads, under HOME.
type subject struct {
	harness.Adapter
	// edited is the file that an install for the user changes, if any.
	edited string
	others []string
}

func subjects() []subject {
	return []subject{
		{claude.Adapter(), ".claude/settings.json", []string{"project/.claude/settings.json"}},
		{codex.Adapter(), ".codex/hooks.json", []string{".codex/config.toml"}},
		{opencode.Adapter(), ".config/opencode/tui.json", []string{"project/tui.jsonc"}},
		{pi.Adapter(), "", []string{".pi/agent/settings.json"}},
		{gemini.Adapter(), "", []string{".gemini/settings.json", ".gemini/extensions/extension-enablement.json"}},
	}
}

func keepsSecret(t *testing.T, what, text string) {
	t.Helper()
	if strings.Contains(text, adaptertest.Secret) {
		t.Fatalf("%s holds the secret: %s", what, text)
	}
}

// FuzzSettings gives each harness's doctor, install and uninstall the user's files.
func FuzzSettings(f *testing.F) {
	f.Add(uint8(0), `{"env":{"K":"hushword"},"statusLine":{"type":"command","command":"it's $(hushword)","refreshInterval":2.5,"padding":1}}`, `{"statusLine":{"command":"x"},"disableAllHooks":true}`)
	f.Add(uint8(0), "\uFEFF// mine\r\n{\"statusLine\": {\"command\": \"a\", \"refreshInterval\": 1e999},}", `{"enabledPlugins":{"meanwhile@skills-dir":false}}`)
	f.Add(uint8(1), `{"hooks":{"Stop":[{"matcher":"x","hooks":[{"type":"command","command":"hushword && b"}]}],"Future":1.50}}`, "key = 'hushword'\n[features]\nhooks = false\n[hooks.state.'a:stop:0:0']\nenabled = true\ntrusted_hash = 'x'\n")
	f.Add(uint8(2), `{"plugin":["hushword",["other",{"x":1}]],"plugin_enabled":{"meanwhile":false}}`, `{"a":hushword}`)
	f.Add(uint8(3), "", `{"extensions":["-extensions/meanwhile.ts","hushword"]}`)
	f.Add(uint8(4), "", `{"hooksConfig":{"enabled":false,"disabled":["meanwhile"]},/* hushword */"meanwhile":{"overrides":["!/*"]}}`)
	f.Fuzz(func(t *testing.T, which uint8, edited, other string) {
		s, h := adaptertest.New(t), subjects()[int(which)%len(subjects())]
		t.Chdir(s.User)
		s.Env.Dir = "project" // so that a search of its parents ends here
		for _, path := range h.others {
			s.Write(path, other)
		}
		if h.edited != "" {
			s.Write(h.edited, edited)
			checkInstall(s, h, edited)
		}
		keepsSecret(t, "a finding", adaptertest.JSON(h.Setup().Check(s.Env)))
	})
}

func checkInstall(s *adaptertest.Session, h subject, original string) {
	places := h.Setup().Places(s.Env, false)
	if plan, err := install.Detach(places); err == nil && len(plan.Changes()) > 0 {
		return // meanwhile is in it already
	}
	attach := func() (changes int) {
		plan, err := install.Attach(places, s.Env.Executable)
		s.Must(err)
		s.Must(plan.Apply())
		return len(plan.Changes())
	}
	detach := func() string {
		plan, err := install.Detach(places)
		s.Must(err)
		s.Must(plan.Apply())
		return s.Read(h.edited)
	}
	if _, err := install.Attach(places, s.Env.Executable); err != nil {
		keepsSecret(s.T, "an error", err.Error())
		return
	}
	attach()
	s.Equal("the changes of a second install", attach(), 0)
	keepsSecret(s.T, "a finding", adaptertest.JSON(h.Setup().Check(s.Env)))
	s.Equal("the file after an uninstall", detach(), original)

	attach()
	s.Must(os.Remove(filepath.Join(places[0].Root, places[0].Receipt)))
	s.Equal("the user's status line, without the receipt", statusCommand(detach()), statusCommand(original))
	plan, err := install.Detach(places)
	s.Must(err)
	s.Equal("the changes of a second uninstall", len(plan.Changes()), 0)
}

// statusCommand ignores lone surrogates, which parsers replace in different ways.
func statusCommand(settings string) string {
	value, _ := jsonedit.Get(settings, "statusLine")
	var fields map[string]json.RawMessage
	var command string
	_ = json.Unmarshal(jsonedit.Standard(value), &fields) // with either error there is no command
	_ = json.Unmarshal(fields["command"], &command)
	return strings.ReplaceAll(command, "\uFFFD", "")
}
