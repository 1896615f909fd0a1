package opencode_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/home"
)

func TestRunKeepsTheUsersConfig(t *testing.T) {
	env := newEnv(t, `OPENCODE_CONFIG_CONTENT={"model":"a/b","plugin":["theirs",["other",{"x":1}]]}`, "OPENCODE_TUI_CONFIG=ui/tui.json")
	if err := home.WriteFile(filepath.Join(env.Dir, "ui", "tui.json"), []byte(`{"theme":"dark","plugin":["./mine.ts"]}`)); err != nil {
		t.Fatal(err)
	}
	adapter := opencode.Adapter()
	if _, err := adapter.Launch(env, nil); err != nil {
		t.Fatal(err)
	}
	variables := adapter.LaunchEnv(env)
	content := gjson.Parse(variables["OPENCODE_CONFIG_CONTENT"])
	if content.Get("model").Str != "a/b" || content.Get("plugin.1.1.x").Int() != 1 || !strings.HasSuffix(content.Get("plugin.2").Str, "/server.ts") {
		t.Errorf("config: %s", content.Raw)
	}
	data, _ := os.ReadFile(variables["OPENCODE_TUI_CONFIG"])
	tui := gjson.ParseBytes(data)
	if tui.Get("theme").Str != "dark" || filepath.Clean(tui.Get("plugin.0").Str) != filepath.Join(env.Dir, "ui", "mine.ts") || !strings.HasSuffix(tui.Get("plugin.1").Str, "/tui.ts") {
		t.Errorf("TUI config: %s", data)
	}
}

func TestRunRefusesConfigThatItCannotMerge(t *testing.T) {
	for _, content := range []string{`{"plugin":`, `{"plugin":"theirs"}`} {
		if _, err := opencode.Adapter().Launch(newEnv(t, "OPENCODE_CONFIG_CONTENT="+content), nil); err == nil {
			t.Errorf("%s was accepted", content)
		}
	}
}

func TestInstallSharesTheListOfPlugins(t *testing.T) {
	setting := opencode.Setup().Places(newEnv(t), false)[0].Settings[0]
	for _, users := range [][]byte{nil, []byte(`["theirs",["other",{"x":1}]]`)} {
		once, _ := setting.Attach(users)
		twice, _ := setting.Attach(once)
		if back, attached := setting.Detach(twice); !attached || string(back) != string(users) || string(once) != string(twice) {
			t.Errorf("%s became %s, then %s, then %s", users, once, twice, back)
		}
	}
}

func TestDoctorFindsWhatSilencesThePlugins(t *testing.T) {
	env := newEnv(t, "OPENCODE_PURE=1")
	for path, text := range map[string]string{".config/opencode/tui.json": `{"plugin_enabled":{"meanwhile":false},}`, "tui.jsonc": `{"a"`} {
		if err := home.WriteFile(filepath.Join(env.Dir, path), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	var codes []string
	for _, f := range opencode.Setup().Check(env) {
		codes = append(codes, f.Code)
	}
	if got := strings.Join(codes, " "); got != "plugin-disabled row-disabled settings-ignored" {
		t.Errorf("findings: %s", got)
	}
}
