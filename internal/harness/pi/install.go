package pi

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// installedMark heads the installed extension.
const installedMark = "// Installed by `meanwhile install pi`"

// Setup returns how Pi is attached for good.
func Setup() harness.Setup {
	return harness.Setup{
		Name: name, Title: "Pi", Oldest: "0.86.1",
		Limits:         []string{"a retry's delay is an estimate"},
		ProjectConsent: "Pi loads it only once you have trusted this folder.",
		Places:         places, Check: checkSettings,
	}
}

// folderNamedBy returns the folder in a variable, which may begin with ~, or
// else the fallback under the user's home.
func folderNamedBy(env harness.Env, variable, fallback string) string {
	dir := cmp.Or(env.Getenv(variable), fallback)
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		return filepath.Join(env.UserHome(), dir[1:])
	}
	return filepath.Clean(dir)
}

func userFolder(env harness.Env) string {
	return folderNamedBy(env, "PI_CODING_AGENT_DIR", "~/.pi/agent")
}

func places(env harness.Env, project bool) []harness.Place {
	extension := func(path string) harness.File {
		header := installedMark + "; `meanwhile uninstall pi` removes it.\n"
		return harness.File{Path: path, Mark: installedMark, Content: append([]byte(header), Extension(env.Executable)...)}
	}
	if project {
		const dir = "extensions/meanwhile"
		return []harness.Place{{
			Root: filepath.Join(env.Dir, ".pi"), Receipt: dir + "/.install.json",
			Files: []harness.File{harness.Uncommitted(dir), extension(dir + "/index.ts")},
		}}
	}
	user := harness.Place{
		Root: userFolder(env), Receipt: "extensions/.meanwhile-install.json",
		Files: []harness.File{extension("extensions/meanwhile.ts")},
	}
	// The gentle-shell launcher runs Pi, and so its children, from a home of its own.
	gentle := user
	gentle.Root = folderNamedBy(env, "GENTLE_SHELL_HOME", "~/.gentle-shell/agent")
	gentle.Needs = gentle.Root
	if env.Getenv("GENTLE_SHELL_HOME") == "" {
		gentle.Needs = filepath.Dir(gentle.Root)
	}
	if sameFolder(user.Root, gentle.Root) {
		return []harness.Place{user}
	}
	return []harness.Place{user, gentle}
}

func sameFolder(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(x, y)
}
