package claude

import (
	"cmp"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// maxDefinitions bounds the search of one folder.
const maxDefinitions = 1000

// definition is what meanwhile needs of an agent's definition. Hooks name
// only the agent's type, so it has to be looked up where the harness found it.
type definition struct {
	// Type is the agent's name, after "plugin:" if it is a plugin's.
	Type string
	// Path is empty for a definition given on the command line.
	Path     string
	MaxTurns int
	Limits   toolLimits
	Prompt   string
}

// findDefinition returns the zero definition for a built-in agent, and for
// one that it cannot find.
func findDefinition(env harness.Env, s harness.Session, agentType string) definition {
	// The type of a plugin's agent has the names of its subfolders in the middle.
	if parts := strings.Split(agentType, ":"); len(parts) > 2 {
		agentType = parts[0] + ":" + parts[len(parts)-1]
	}
	for def := range allDefinitions(env, s) {
		if def.Type == agentType {
			return def
		}
	}
	return definition{}
}

// allDefinitions yields the session's agents in the harness's order of precedence.
func allDefinitions(env harness.Env, s harness.Session) iter.Seq[definition] {
	return func(yield func(definition) bool) {
		var args []string
		if s.PID != 0 {
			args = proc.Arguments(s.PID)
		}
		for _, value := range flagValues(args, "--agents") {
			for agentType, v := range harness.Members(gjson.Parse(inlineOrFile(value, s.Project))) {
				if !yield(definition{Type: agentType, MaxTurns: int(v.Get("maxTurns").Int()), Limits: readLimits(v), Prompt: v.Get("prompt").Str}) {
					return
				}
			}
		}
		seen := map[string]bool{}
		for _, folder := range agentFolders(env, s, args) {
			if !seen[folder.path] && !folder.walk(yield) {
				return
			}
			seen[folder.path] = true
		}
	}
}

// agentFolder is a folder of definitions, or a single one.
type agentFolder struct{ path, prefix string }

func agentFolders(env harness.Env, s harness.Session, args []string) (folders []agentFolder) {
	for dir, last := s.Project, ""; dir != last; dir, last = filepath.Dir(dir), dir {
		folders = append(folders, agentFolder{path: filepath.Join(dir, ".claude", "agents")})
	}
	for _, dir := range flagValues(args, "--add-dir") {
		folders = append(folders, agentFolder{path: filepath.Join(absolute(dir, s.Project), ".claude", "agents")})
	}
	folders = append(folders, agentFolder{path: filepath.Join(configDir(env), "agents")})

	plugin := func(root, fallbackName string) {
		manifest := harness.Head(filepath.Join(root, ".claude-plugin", "plugin.json"))
		prefix := cmp.Or(gjson.Get(manifest, "name").Str, fallbackName) + ":"
		for _, extra := range gjson.Get(manifest, "agents").Array() {
			folders = append(folders, agentFolder{absolute(extra.Str, root), prefix})
		}
		folders = append(folders, agentFolder{filepath.Join(root, "agents"), prefix})
	}
	for _, dir := range flagValues(args, "--plugin-dir") {
		plugin(absolute(dir, s.Project), filepath.Base(dir))
	}
	installed := harness.Head(filepath.Join(configDir(env), "plugins", "installed_plugins.json"))
	gjson.Get(installed, "plugins").ForEach(func(key, installs gjson.Result) bool {
		for _, install := range installs.Array() {
			if root := install.Get("installPath").Str; root != "" {
				plugin(root, strings.Split(key.Str, "@")[0])
			}
		}
		return true
	})
	for _, skills := range []string{filepath.Join(s.Project, ".claude", "skills"), filepath.Join(configDir(env), "skills")} {
		entries, _ := os.ReadDir(skills)
		for _, e := range entries {
			if _, err := os.Stat(filepath.Join(skills, e.Name(), ".claude-plugin")); err == nil {
				plugin(filepath.Join(skills, e.Name()), e.Name())
			}
		}
	}
	return folders
}

// walk reports whether yield wants more. An agent's name is in its front
// matter and need not be its file's.
func (f agentFolder) walk(yield func(definition) bool) bool {
	root, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return true
	}
	more, seen := true, 0
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { // an unreadable part is passed over
		if filepath.Ext(path) == ".md" {
			text := harness.ReadDefinition(path)
			fields := harness.FrontMatter(text)
			maxTurns, _ := strconv.Atoi(fields["maxTurns"])
			more = yield(definition{
				Type: f.prefix + cmp.Or(fields["name"], strings.TrimSuffix(filepath.Base(path), ".md")), Path: path,
				MaxTurns: maxTurns, Limits: toolLimits{list(fields["tools"]), list(fields["disallowedTools"])}, Prompt: text,
			})
		}
		seen++
		if seen >= maxDefinitions || !more {
			return fs.SkipAll
		}
		return nil
	})
	return more
}

// list splits a field of names, and is nil for an empty one.
func list(field string) []string {
	if strings.Trim(field, ", \r\n") == "" {
		return nil
	}
	return strings.FieldsFunc(field, func(r rune) bool { return strings.ContainsRune(",[]\"' \t\r\n", r) })
}
