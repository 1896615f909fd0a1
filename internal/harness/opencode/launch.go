package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

// OpenCode adds the plugins in these two to those of the user's files.
const (
	contentVariable = "OPENCODE_CONFIG_CONTENT"
	tuiVariable     = "OPENCODE_TUI_CONFIG"
)

// attachment is the files and variables that attach meanwhile for one run.
type attachment struct {
	files     map[string][]byte
	variables map[string]string
}

func attach(env harness.Env) (attachment, error) {
	sources := plugins(env.Executable)
	tui, canMerge := usersTUIConfig(env)
	dir := env.Home.Plugin(name, slices.Concat(sources[serverFile], sources[tuiFile], []byte(tui)))
	a := attachment{files: map[string][]byte{}, variables: map[string]string{}}
	for file, source := range sources {
		a.files[filepath.Join(dir, file)] = source
	}

	var err error
	if a.variables[contentVariable], err = addPlugin(env.Getenv(contentVariable), filepath.Join(dir, serverFile)); err != nil {
		return attachment{}, fmt.Errorf("%s: %w", contentVariable, err)
	}
	// Without the row the run is still supervised, and OpenCode says what is wrong with a file.
	if merged, err := addPlugin(tui, filepath.Join(dir, tuiFile)); err == nil && canMerge {
		a.variables[tuiVariable] = filepath.Join(dir, "tui.json")
		a.files[a.variables[tuiVariable]] = []byte(merged)
	}
	return a, nil
}

func launch(env harness.Env, args []string) (harness.Run, error) {
	if startsNoAgent(args) {
		return harness.Run{}, harness.ErrNoAgent
	}
	if slices.Contains(args, "--pure") {
		return harness.Run{}, errors.New("--pure keeps OpenCode from loading any plugin")
	}
	if findings := checkPure(env); findings != nil {
		return harness.Run{}, findings[0].Err()
	}
	a, err := attach(env)
	if err != nil {
		return harness.Run{}, err
	}
	for path, content := range a.files {
		if err := home.WriteNew(path, content); err != nil {
			return harness.Run{}, err
		}
	}
	return harness.Run{Args: args, Variables: a.variables}, nil
}

// startsNoAgent knows the subcommands of 1.19.5. Given a plugin, several of them
// would list meanwhile's server, or first wait for OpenCode's own packages to install.
func startsNoAgent(args []string) bool {
	word, _ := harness.Flags{Switches: strings.Fields("--print-logs --pure --continue -c --fork --mdns")}.Subcommand(args)
	return slices.Contains(strings.Fields(`agent auth completion db debug export import mcp models plug plugin
		providers session stats uninstall upgrade`), word)
}

// addPlugin returns a config, which may be empty, with one more plugin.
func addPlugin(config, path string) (string, error) {
	config = cmp.Or(strings.TrimSpace(config), "{}")
	list, err := jsonedit.Get(config, pluginKey)
	if err != nil {
		return "", err
	}
	spec := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	merged, err := withPlugin(jsonedit.Standard(list), spec.String())
	if err != nil {
		return "", err
	}
	return jsonedit.Set(config, pluginKey, string(merged))
}

// usersTUIConfig returns the file that the user's own OPENCODE_TUI_CONFIG names,
// made fit for a copy elsewhere. It reports false for one that cannot be.
func usersTUIConfig(env harness.Env) (string, bool) {
	path := env.Getenv(tuiVariable)
	if path == "" {
		return "", true
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(env.Dir, path)
	}
	text, err := harness.ReadSettings(path)
	if err != nil {
		return "", os.IsNotExist(err)
	}
	// These resolve paths against the file's folder, in forms that are not rewritten below.
	if strings.Contains(text, "{file:") || strings.Contains(text, `"sounds"`) {
		return "", false
	}
	folder, _ := json.Marshal(filepath.ToSlash(filepath.Dir(path)) + "/") // strings always encode
	return regexp.MustCompile(`"\.\.?/`).ReplaceAllStringFunc(text, func(start string) string {
		return string(folder[:len(folder)-1]) + start[1:]
	}), true
}
