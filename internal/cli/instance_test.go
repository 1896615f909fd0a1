//go:build unix

package cli_test

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// instance runs the program with an environment and folders of its own.
type instance struct {
	*testing.T
	dir     string
	home    home.Home
	environ []string
}

func newInstance(t *testing.T, environ ...string) *instance {
	t.Parallel()
	return newSerialInstance(t, environ...)
}

func newSerialInstance(t *testing.T, environ ...string) *instance {
	dir := t.TempDir()
	in := &instance{T: t, dir: dir, home: home.Under(filepath.Join(dir, "instance"))}
	in.environ = append(append(environ, "HOME="+dir, "TMPDIR="+dir, "MEANWHILE_CHECKIN_AFTER=1s"), in.home.Environ...)
	// Under the race detector each command would sleep for a second as it exits.
	in.environ = append(in.environ, "GORACE=atexit_sleep_ms=0")
	t.Cleanup(func() { in.must(stopDaemon(in.home)) })
	return in
}

func (in *instance) must(err error) {
	in.Helper()
	if err != nil {
		in.Fatal(err)
	}
}

func (in *instance) command(stdin string, args ...string) *exec.Cmd {
	// Some commands last as long as their test.
	ctx, cancel := context.WithTimeout(context.Background(), 8*patience)
	in.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "meanwhile", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = in.dir, in.environ, strings.NewReader(stdin)
	return cmd
}

// run returns stdout and stderr together, of a command that must exit 0.
func (in *instance) run(stdin string, args ...string) string {
	in.Helper()
	out, err := in.command(stdin, args...).CombinedOutput()
	if err != nil {
		in.Errorf("meanwhile %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// hook calls Claude Code's hook for a child; fields are JSON members.
func (in *instance) hook(agent, name string, fields ...string) string {
	in.Helper()
	fields = append(fields, `"session_id":"main","agent_type":"helper"`, `"agent_id":"`+agent+`"`, `"hook_event_name":"`+name+`"`)
	return in.run("{"+strings.Join(fields, ",")+"}", "hook", "claude")
}

func (in *instance) agents() map[string]meanwhile.Agent {
	in.Helper()
	var s meanwhile.Snapshot
	in.must(json.Unmarshal([]byte(in.run("", "status", "--all", "--json")), &s))
	agents := map[string]meanwhile.Agent{}
	for _, a := range s.Agents {
		agents[a.ID] = a
	}
	return agents
}

func (in *instance) await(agent string, condition func(meanwhile.Agent) bool) {
	in.Helper()
	if !eventually(func() bool { return condition(in.agents()[agent]) }) {
		in.Fatalf("gave up waiting on %+v", in.agents()[agent])
	}
}

// signalDaemon returns a function that signals the daemon that runs now.
func (in *instance) signalDaemon() func(syscall.Signal) {
	in.Helper()
	pid := int(gjson.Get(in.run("", "daemon", "status", "--json"), "pid").Int())
	if pid <= 0 {
		in.Fatal("the daemon has no pid")
	}
	return func(signal syscall.Signal) { in.must(syscall.Kill(pid, signal)) }
}

// eachFile visits all that the instance keeps. Only regular files have content.
func (in *instance) eachFile(visit func(path string, mode fs.FileMode, content string)) {
	in.must(filepath.Walk(filepath.Dir(in.home.State), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return nil // a running daemon removes files
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, _ = os.ReadFile(path)
		}
		visit(path, info.Mode(), string(content))
		return nil
	}))
}
