package pi

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

func launch(env harness.Env, args []string) (harness.Run, error) {
	// Pi 1.10.0 knows a command only as its first argument.
	commands := []string{"install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"}
	if len(args) > 0 && slices.Contains(commands, args[0]) {
		return harness.Run{}, harness.ErrNoAgent
	}
	source := Extension(env.Executable)
	path := filepath.Join(env.Home.Plugin(name, source), "meanwhile.ts")
	if err := home.WriteNew(path, source); err != nil {
		return harness.Run{}, err
	}
	return harness.Run{Args: harness.WithFlags(args, "--extension", path), Variables: gentleVariables(env, path)}, nil
}

// gentleVariables reaches the children of Gentle Agents, which do not inherit
// --extension. It splits their command at white space and runs it without a
// shell, which on Windows would not find pi.cmd.
func gentleVariables(env harness.Env, path string) map[string]string {
	const command = "GENTLE_PI_AGENTS_PI"
	if env.Getenv(command) != "" || strings.ContainsFunc(path, unicode.IsSpace) || runtime.GOOS == "windows" {
		return nil
	}
	return map[string]string{command: name + " --extension " + path}
}
