//go:build unix

package cli_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/meanwhile/meanwhile/internal/cli"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// patience bounds a wait for a condition. Only a failing test waits it out.
const patience = time.Minute

// TestMain puts a copy of the test binary on PATH as the whole program.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"meanwhile": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func stopDaemon(h home.Home) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := (wire.Client{Home: h}).Stop(ctx); !errors.Is(err, wire.ErrNotRunning) {
		return err
	}
	return nil
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			instance := filepath.Join(env.WorkDir, "instance")
			env.Setenv("HOME", filepath.Join(env.WorkDir, "user"))
			env.Setenv("MEANWHILE_HOME", instance)
			env.Defer(func() {
				if err := stopDaemon(home.Under(instance)); err != nil {
					t.Error(err)
				}
			})
			// Stops the search for a project's file before it leaves the script's folder.
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// await PATTERN ARG... runs meanwhile until its output matches.
			"await": func(ts *testscript.TestScript, _ bool, args []string) {
				pattern := regexp.MustCompile(args[0])
				if !eventually(func() bool {
					return ts.Exec("meanwhile", args[1:]...) == nil && pattern.MatchString(ts.ReadFile("stdout"))
				}) {
					ts.Fatalf("the output never matched %s", pattern)
				}
			},
		},
	})
}
