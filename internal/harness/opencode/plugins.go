package opencode

import (
	"embed"
	"encoding/json"
	"errors"
	"slices"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/shim"
)

var (
	//go:embed server.ts
	serverSource string
	//go:embed agent.ts aside.ts calls.ts
	serverParts embed.FS
	//go:embed tui.ts
	tuiSource string
)

// The two plugins: OpenCode runs its agents and its screen apart.
const (
	serverFile = "server.ts"
	tuiFile    = "tui.ts"
)

func plugins(executable string) map[string][]byte {
	return map[string][]byte{serverFile: shim.Bundle(serverSource, executable, serverParts), tuiFile: shim.Bundle(tuiSource, executable)}
}

// pluginKey holds the list of plugins, in the server's config and in the TUI's.
const pluginKey = "plugin"

// withPlugin appends spec to a list of plugins, which may be absent.
func withPlugin(list json.RawMessage, spec string) (json.RawMessage, error) {
	var entries []json.RawMessage
	if list != nil && json.Unmarshal(list, &entries) != nil {
		return nil, errors.New(`"plugin" is not a list`)
	}
	if slices.ContainsFunc(entries, isSpec(spec)) {
		return list, nil
	}
	quoted, _ := json.Marshal(spec) // strings always encode
	return harness.Encode(append(entries, quoted), ""), nil
}

// withoutPlugin undoes withPlugin, and reports whether there was anything to undo.
func withoutPlugin(list json.RawMessage, spec string) (json.RawMessage, bool) {
	var entries []json.RawMessage
	if json.Unmarshal(list, &entries) != nil || !slices.ContainsFunc(entries, isSpec(spec)) {
		return list, false
	}
	entries = slices.DeleteFunc(entries, isSpec(spec))
	if len(entries) == 0 {
		return nil, true
	}
	return harness.Encode(entries, ""), true
}

func isSpec(spec string) func(json.RawMessage) bool {
	return func(entry json.RawMessage) bool {
		var s string
		return json.Unmarshal(entry, &s) == nil && s == spec
	}
}
