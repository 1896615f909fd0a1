package opencode_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

func TestRunKeepsTheUsersConfig(t *testing.T) {
	s := adaptertest.New(t, `OPENCODE_CONFIG_CONTENT={"model":"a/b","plugin":["theirs",["other",{"x":1}]]}`, "OPENCODE_TUI_CONFIG=ui/tui.json")
	s.Write(filepath.Join(s.Env.Dir, "ui", "tui.json"), `{"theme":"dark","plugin":["./mine.ts"]}`)
	run, err := opencode.Adapter().Launch(s.Env, nil)
	s.Must(err)
	variables := run.Variables
	content := gjson.Parse(variables["OPENCODE_CONFIG_CONTENT"])
	if content.Get("model").Str != "a/b" || content.Get("plugin.1.1.x").Int() != 1 || !strings.HasSuffix(content.Get("plugin.2").Str, "/server.ts") {
		t.Errorf("config: %s", content.Raw)
	}
	data, _ := os.ReadFile(variables["OPENCODE_TUI_CONFIG"])
	tui := gjson.ParseBytes(data)
	if tui.Get("theme").Str != "dark" || filepath.Clean(tui.Get("plugin.0").Str) != filepath.Join(s.Env.Dir, "ui", "mine.ts") || !strings.HasSuffix(tui.Get("plugin.1").Str, "/tui.ts") {
		t.Errorf("TUI config: %s", data)
	}
}

func TestRunRefusesConfigThatItCannotMerge(t *testing.T) {
	for _, content := range []string{`{"plugin":`, `{"plugin":"theirs"}`} {
		if _, err := opencode.Adapter().Launch(adaptertest.New(t, "OPENCODE_CONFIG_CONTENT="+content).Env, nil); err == nil {
			t.Errorf("%s was accepted", content)
		}
	}
}

func TestInstallSharesTheListOfPlugins(t *testing.T) {
	setting := opencode.Setup().Places(adaptertest.New(t).Env, false)[0].Settings[0]
	for _, users := range [][]byte{nil, []byte(`["theirs",["other",{"x":1}]]`)} {
		once, _ := setting.Attach(users)
		twice, _ := setting.Attach(once)
		if back, attached := setting.Detach(twice); !attached || string(back) != string(users) || string(once) != string(twice) {
			t.Errorf("%s became %s, then %s, then %s", users, once, twice, back)
		}
	}
}

func TestDoctorFindsWhatSilencesThePlugins(t *testing.T) {
	s := adaptertest.New(t, "OPENCODE_PURE=1")
	for path, text := range map[string]string{".config/opencode/tui.json": `{"plugin_enabled":{"meanwhile":false},}`, "project/tui.jsonc": `{"a"`} {
		s.Write(filepath.Join(s.User, path), text)
	}
	var codes []string
	for _, f := range opencode.Setup().Check(s.Env) {
		codes = append(codes, f.Code)
	}
	if got := strings.Join(codes, " "); got != "plugin-disabled row-disabled settings-ignored" {
		t.Errorf("findings: %s", got)
	}
}
