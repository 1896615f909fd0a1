package opencode

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// installedMark heads every installed script.
	installedMark = "// Installed by `meanwhile install opencode`"
	folder        = "meanwhile"
	tuiSpec       = "./" + folder + "/" + tuiFile
)

// loader is what goes in the folder that OpenCode scans for plugins. Unlike the
// plugin it names no path of this machine, so it is harmless in a repository.
const loader = `export default async function meanwhile(input) {
	const plugin = await import("../` + folder + "/" + serverFile + `").catch(() => undefined);
	return plugin ? plugin.default.server(input) : {};
}
`

// Setup returns how OpenCode is attached for good.
func Setup() harness.Setup {
	return harness.Setup{
		Name: name, Title: "OpenCode", Oldest: "1.19.5",
		Limits: []string{"a retry's HTTP status is not known"},
		Places: places, Check: checkSettings,
	}
}

func userFolder(env harness.Env) string {
	config := filepath.Join(env.UserHome(), ".config")
	return filepath.Join(cmp.Or(env.Getenv("XDG_CONFIG_HOME"), config), name)
}

func places(env harness.Env, project bool) []harness.Place {
	script := func(path string, source []byte) harness.File {
		header := installedMark + "; `meanwhile uninstall opencode` removes it.\n"
		return harness.File{Path: path, Mark: installedMark, Content: append([]byte(header), source...)}
	}
	sources := plugins(env.Executable)
	place := harness.Place{
		Root: userFolder(env), Receipt: folder + "/.install.json",
		Files: []harness.File{
			script(folder+"/"+serverFile, sources[serverFile]),
			script(folder+"/"+tuiFile, sources[tuiFile]),
			script("plugins/meanwhile.js", []byte(loader)),
		},
		// The TUI scans no folder.
		Settings: []harness.Setting{{
			Path: "tui.json", Key: pluginKey,
			Attach: func(users json.RawMessage) (json.RawMessage, error) { return withPlugin(users, tuiSpec) },
			Detach: func(value json.RawMessage) (json.RawMessage, bool) { return withoutPlugin(value, tuiSpec) },
		}},
	}
	if project {
		place.Root, place.Files = filepath.Join(env.Dir, ".opencode"), append(place.Files, harness.Uncommitted(folder))
	}
	return []harness.Place{place}
}
