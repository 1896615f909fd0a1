package pi

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// runCopy is where `run` keeps the extension.
func runCopy(env harness.Env) string {
	return filepath.Join(env.Home.Plugin(name, Extension(env.Executable)), "meanwhile.ts")
}

func launch(env harness.Env, args []string) ([]string, error) {
	// Pi knows a command only as its first argument, and would take it for a prompt.
	commands := []string{"install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"}
	if len(args) > 0 && slices.Contains(commands, args[0]) {
		return args, nil
	}
	path := runCopy(env)
	if _, err := os.Stat(path); err != nil {
		if err := home.WriteFile(path, Extension(env.Executable)); err != nil {
			return nil, err
		}
	}
	return slices.Concat([]string{"--extension", path}, args), nil
}

// launchEnv reaches the children of Gentle Agents, which do not inherit
// --extension. It splits their command at white space and runs it without a
// shell, which on Windows would not find pi.cmd.
func launchEnv(env harness.Env) map[string]string {
	const command = "GENTLE_PI_AGENTS_PI"
	path := runCopy(env)
	if env.Getenv(command) != "" || strings.ContainsFunc(path, unicode.IsSpace) || runtime.GOOS == "windows" {
		return nil
	}
	return map[string]string{command: name + " --extension " + path}
}
