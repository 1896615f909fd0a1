package claude

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/proc"
)

// maxDefinitions bounds the search of one folder.
const maxDefinitions = 1000

// definition is what meanwhile needs of an agent's definition. Hooks name
// only the agent's type, so it has to be looked up where the harness found it.
type definition struct {
	MaxTurns int
	Prompt   string
}

// findDefinition searches in the harness's order of precedence. It returns
// the zero definition for a built-in agent, and for one that it cannot find.
func findDefinition(env harness.Env, s harness.Session, agentType string) definition {
	var args []string
	if s.PID != 0 {
		args = proc.Arguments(s.PID)
	}
	for _, value := range flagValues(args, "--agents") {
		if agent, ok := members(gjson.Parse(inlineOrFile(value, s.Project)))[agentType]; ok {
			return definition{MaxTurns: int(agent.Get("maxTurns").Int()), Prompt: agent.Get("prompt").Str}
		}
	}

	var dirs []string
	agentName := agentType
	if plugin, rest, ok := strings.Cut(agentType, ":"); ok {
		agentName = rest[strings.LastIndexByte(rest, ':')+1:]
		dirs = pluginAgentDirs(env, s, args, plugin)
	} else {
		for dir, last := s.Project, ""; dir != last; dir, last = filepath.Dir(dir), dir {
			dirs = append(dirs, filepath.Join(dir, ".claude", "agents"))
		}
		for _, dir := range flagValues(args, "--add-dir") {
			dirs = append(dirs, filepath.Join(absolute(dir, s.Project), ".claude", "agents"))
		}
		dirs = append(dirs, filepath.Join(configDir(env), "agents"))
	}
	for _, dir := range dirs {
		if def, ok := searchDefinitions(dir, agentName); ok {
			return def
		}
	}
	return definition{}
}

func pluginAgentDirs(env harness.Env, s harness.Session, args []string, plugin string) (dirs []string) {
	var roots []string
	for _, dir := range flagValues(args, "--plugin-dir") {
		roots = append(roots, absolute(dir, s.Project))
	}
	installed, _ := readAt(filepath.Join(configDir(env), "plugins", "installed_plugins.json"), 0)
	for key, installs := range members(gjson.Get(installed, "plugins")) {
		if strings.HasPrefix(key, plugin+"@") {
			for _, install := range installs.Array() {
				roots = append(roots, install.Get("installPath").Str)
			}
		}
	}
	for _, base := range []string{filepath.Join(s.Project, ".claude"), configDir(env)} {
		roots = append(roots, filepath.Join(base, "skills", filepath.Base(plugin)))
	}
	for _, root := range roots {
		manifest, _ := readAt(filepath.Join(root, ".claude-plugin", "plugin.json"), 0)
		if cmp.Or(gjson.Get(manifest, "name").Str, plugin) != plugin {
			continue
		}
		for _, extra := range gjson.Get(manifest, "agents").Array() {
			dirs = append(dirs, absolute(extra.Str, root))
		}
		dirs = append(dirs, filepath.Join(root, "agents"))
	}
	return dirs
}

// searchDefinitions looks through a folder, or at one file. An agent's name
// is in its front matter and need not be its file's.
func searchDefinitions(dir, agentName string) (def definition, found bool) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return def, false
	}
	seen := 0
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { // an unreadable part is passed over
		if seen++; seen > maxDefinitions {
			return fs.SkipAll
		}
		if filepath.Ext(path) != ".md" {
			return nil
		}
		text, _ := readAt(path, 0)
		fields := frontMatter(text)
		if cmp.Or(fields["name"], strings.TrimSuffix(filepath.Base(path), ".md")) != agentName {
			return nil
		}
		def.MaxTurns, _ = strconv.Atoi(fields["maxTurns"])
		def.Prompt, found = text, true
		return fs.SkipAll
	})
	return def, found
}

// frontMatter returns the top-level scalars of a definition. It is not a YAML
// parser because the harness takes front matter that is not YAML, such as a
// description with an unquoted colon.
func frontMatter(text string) map[string]string {
	fields := map[string]string{}
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, "\uFEFF \r\n"), "---")
	if !ok {
		return fields
	}
	for l := range strings.Lines(rest) {
		if strings.HasPrefix(l, "---") {
			break
		}
		if key, value, ok := strings.Cut(l, ":"); ok {
			value, _, _ = strings.Cut(value, " #")
			fields[strings.TrimRight(key, " ")] = strings.Trim(value, " \t\r\n\"'")
		}
	}
	return fields
}

// inlineOrFile returns the JSON that a flag's value is or names.
func inlineOrFile(value, dir string) string {
	if isInline(value) {
		return value
	}
	data, _ := os.ReadFile(absolute(value, dir))
	return strings.TrimPrefix(string(data), "\uFEFF")
}

func isInline(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), "{") }

func absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
