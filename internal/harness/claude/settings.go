package claude

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

type settingsFile struct{ source, path string }

// settingsFiles lists the user's own, in order of precedence.
func settingsFiles(env harness.Env) []settingsFile {
	return []settingsFile{
		{"local", filepath.Join(env.Dir, ".claude", "settings.local.json")},
		{"project", filepath.Join(env.Dir, ".claude", "settings.json")},
		{"user", filepath.Join(configDir(env), "settings.json")},
	}
}

// managedFiles lists an organisation's, which override the user's, in order of
// precedence. The first is the harness's copy of those that a server delivers.
func managedFiles(env harness.Env) []settingsFile {
	dir := "/etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/ClaudeCode"
	case "windows":
		dir = `C:\Program Files\ClaudeCode`
	}
	files := []settingsFile{{path: filepath.Join(configDir(env), "remote-settings.json")}}
	dropIns := filepath.Join(dir, "managed-settings.d")
	entries, _ := os.ReadDir(dropIns)
	for _, entry := range slices.Backward(entries) {
		if strings.HasSuffix(entry.Name(), ".json") && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, settingsFile{path: filepath.Join(dropIns, entry.Name())})
		}
	}
	return append(files, settingsFile{path: filepath.Join(dir, "managed-settings.json")})
}

// loadedSettings is a settings file that the harness obeys.
type loadedSettings struct {
	path   string
	values harness.Object
}

// loadSettings passes over a file that is not strict JSON, as the harness does.
func loadSettings(files []settingsFile) (loaded []loadedSettings) {
	for _, file := range files {
		if values, err := harness.ParseObject([]byte(settingsText(file.path))); err == nil {
			loaded = append(loaded, loadedSettings{file.path, values})
		}
	}
	return loaded
}

// decide returns the value that applies to a key, or to a member of it, and the file that it is in.
func decide(loaded []loadedSettings, key string, members ...string) (gjson.Result, string) {
	for _, s := range loaded {
		value := s.values[key]
		for _, member := range members {
			value = harness.Members(value)[member]
		}
		if value.Exists() {
			return value, s.path
		}
	}
	return gjson.Result{}, ""
}
