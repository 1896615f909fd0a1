package claude

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	oldest = "2.1.358"
	// pluginDir, under the user's or a project's .claude, loads with no
	// setting. The --plugin-dir of `run` replaces it, having the same name.
	pluginDir = "skills/meanwhile"
	// launcher is how a project's settings run meanwhile without naming its path.
	launcher       = pluginDir + "/meanwhile.sh"
	projectProgram = `sh "${CLAUDE_PROJECT_DIR:-.}/.claude/` + launcher + `"`
)

// Setup returns how Claude Code is attached for good.
func Setup() harness.Setup {
	return harness.Setup{
		Name: name, Title: "Claude Code", Oldest: oldest,
		Limits:         []string{"without the mod, thinking is not seen and a retry shows only once its next attempt starts", "the status line is hidden during permission dialogs"},
		ProjectConsent: "Claude Code will ask you to trust this folder, and whether to use the MCP server \"meanwhile\"; without it agents report by text.",
		Places:         places, Check: check,
	}
}

func places(env harness.Env, project bool) []harness.Place {
	place := harness.Place{Root: configDir(env), Receipt: pluginDir + "/.install.json"}
	file, program, inherited := "settings.json", harness.ProgramWord(env.Executable), gjson.Result{}
	if project {
		// The local file is the one that is not shared. Its status line hides
		// the project's and the user's, so it has to carry whichever applied.
		place.Root, file, program = filepath.Join(env.Dir, ".claude"), "settings.local.json", projectProgram
		for _, other := range loadSettings(settingsFiles(env)[1:]) {
			if inherited = usersStatusLine(other.values); inherited.IsObject() {
				break
			}
		}
		const mark = "# Written by meanwhile"
		script := mark + ".\nexec " + harness.ProgramWord(env.Executable) + " \"$@\"\n"
		place.Files = []harness.File{harness.Uncommitted(pluginDir), {Path: launcher, Mark: mark, Content: []byte(script)}}
	}
	for _, f := range pluginFiles(env.Executable) {
		f.Path = path.Join(pluginDir, f.Path)
		place.Files = append(place.Files, f)
	}
	detach := func(value json.RawMessage) (json.RawMessage, bool) {
		command := chainOf(gjson.ParseBytes(value)).Command
		if users, attached := detachStatusLine(value); attached && (strings.Contains(command, projectProgram) || place.NamesProgram(env, command)) {
			return users, true
		}
		return value, false
	}
	place.Settings = []harness.Setting{{
		Path: file, Key: "statusLine", Detach: detach,
		Attach: func(value json.RawMessage) (json.RawMessage, error) {
			own, _ := detach(value)
			users := gjson.ParseBytes(own)
			switch {
			case users.Type != gjson.Null && !users.IsObject():
				return nil, errors.New(`statusLine is not an object such as {"type": "command", "command": "…"}; correct or remove it`)
			case chainOf(users).Command != "":
				return installedStatusLine(program, fromSameFile, users, expectsMod(env)), nil
			}
			return keepOptions(installedStatusLine(program, fromOtherFile, inherited, expectsMod(env)), value), nil
		},
	}}
	return []harness.Place{place}
}

// keepOptions returns an installed setting with what else the one in its place
// holds, such as its padding.
func keepOptions(installed, current json.RawMessage) json.RawMessage {
	setting := editable(gjson.ParseBytes(installed))
	maps.Copy(setting, editable(gjson.ParseBytes(current)))
	return withCommand(setting, chainOf(gjson.ParseBytes(installed)))
}
