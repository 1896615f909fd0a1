package claude

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/home"
)

// hookTimeout, in seconds, is the harness's own bound on a hook. Ours return
// long before it unless the machine itself is stalled.
const hookTimeout = 5

type jsonObject = map[string]any

// shellLine returns a command line for sh that runs meanwhile and succeeds
// silently even if the program is missing or dies: exit status 2, which is
// Go's for a crash, would tell the harness to refuse the tool call.
func shellLine(executable string, args ...string) string {
	words := append([]string{executable}, args...)
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ") + " 2>/dev/null || true"
}

// pluginFiles returns the plugin that attaches meanwhile, by relative path.
// Its hooks are synchronous: what an async hook says for a child reaches the parent.
func pluginFiles(executable string) map[string][]byte {
	hooks := jsonObject{}
	for hook := range handlers() {
		hooks[hook] = []jsonObject{{"hooks": []jsonObject{
			{"type": "command", "command": shellLine(executable, "hook", name), "timeout": hookTimeout},
		}}}
	}
	files := map[string][]byte{}
	for path, content := range map[string]jsonObject{
		".claude-plugin/plugin.json": {"name": "meanwhile", "description": "Shows what agents are doing, and why"},
		"hooks/hooks.json":           {"hooks": hooks},
		// Without alwaysLoad a slow start would change the tool list mid-run.
		".mcp.json": {"mcpServers": jsonObject{"meanwhile": jsonObject{"command": executable, "args": []string{"mcp", name}, "alwaysLoad": true}}},
	} {
		files[path], _ = json.MarshalIndent(content, "", "  ") // plain maps always encode
	}
	return files
}

// writePlugin returns a folder that holds the plugin. It is named for its
// content and left in place, since a background session outlives its launcher.
func writePlugin(env harness.Env) (string, error) {
	files := pluginFiles(env.Executable)
	sum := sha256.Sum256(fmt.Append(nil, files))
	dir := env.Home.Path("plugins", fmt.Sprintf("%s-%x", name, sum[:6]))
	for path, content := range files {
		path = filepath.Join(dir, path)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := home.WriteFile(path, content); err != nil {
			return "", err
		}
	}
	return dir, nil
}
