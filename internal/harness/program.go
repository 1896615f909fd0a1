package harness

import (
	"context"
	"os/exec"
	"regexp"
	"time"
)

// FindProgram returns the path of a harness's program and its version, or "" for
// either. It keeps only a version number of what the program prints.
func FindProgram(ctx context.Context, env Env, name string, timeout time.Duration) (path, version string) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", ""
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Env, cmd.WaitDelay = env.Environ, 100*time.Millisecond
	out, _ := cmd.CombinedOutput()
	if ctx.Err() == nil && cmd.ProcessState != nil && cmd.ProcessState.Success() {
		version = string(regexp.MustCompile(`\d+\.\d+\.\d+`).Find(out))
	}
	return path, version
}
