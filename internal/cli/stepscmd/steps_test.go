package stepscmd

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/statusfile"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"meanwhile": func() {
		root := &cobra.Command{Use: "meanwhile", SilenceUsage: true, SilenceErrors: true}
		root.AddCommand(New(func() time.Time {
			if at, err := time.Parse(time.RFC3339, os.Getenv("NOW")); err == nil {
				return at
			}
			return time.Now()
		}))
		if err := root.Execute(); err != nil {
			fmt.Fprintln(os.Stderr, "meanwhile:", err)
			os.Exit(1)
		}
	}})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("NOW", "2026-03-04T10:00:00Z")
			// Stops the search for a root before it leaves the script's folder.
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o777)
		},
	})
}

func newProject(tb testing.TB) string {
	dir := tb.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".git"), 0o777); err != nil {
		tb.Fatal(err)
	}
	return dir
}

func TestConcurrentProcessesLoseNoUpdate(t *testing.T) {
	const writers, each = 8, 5
	dir, home := newProject(t), t.TempDir()
	run := func(args ...string) {
		cmd := exec.Command("meanwhile", append(append([]string{"steps"}, args...), "--feature=f", "--agent=a")...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "LocalAppData=" + home, "GOCOVERDIR=" + home}
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("%v: %v: %s", args, err, out)
		}
	}
	folder := filepath.Join(dir, ".claude", "specs", "f", "agent-status")
	path := filepath.Join(folder, "a.md")
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			run("start", "--step=work:Work")
			for i := range each {
				run("decide", fmt.Sprintf("choice %d.%d", w, i), "--why=because")
				if f, err := statusfile.Read(path); err != nil || len(f.State().Decisions) <= i {
					t.Errorf("a reader saw a partial file: %v", err)
				}
			}
		})
	}
	wg.Wait()
	f, err := statusfile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if got := len(f.State().Decisions); got != writers*each {
		t.Errorf("%d decisions, want %d", got, writers*each)
	}
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder holds %v, want only a.md", files)
	}
}

func BenchmarkList(b *testing.B) {
	now := time.Date(2026, 3, 4, 10, 0, 0, 0, time.UTC)
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	var f statusfile.File
	plan := statusfile.Plan{Agent: "tester", Feature: "login"}
	for i := range 8 {
		plan.Steps = append(plan.Steps, statusfile.Step{Name: fmt.Sprint("Carry out part ", i)})
	}
	must(f.Start(plan, now))
	for _, step := range []string{"1", "2", "3"} {
		must(f.Begin(step, "Found what was expected", now))
	}
	for i := range 6 {
		must(f.Sub(fmt.Sprint("Case ", i), statusfile.Complete, "As specified", now))
	}
	must(f.Output("report.md", statusfile.Partial, "Sections 1-2", now))
	must(f.Decide("Use a real database", "Mocks hid the bug", now))

	for _, files := range []int{100, 1000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			dir := newProject(b)
			for i := range files {
				folder := filepath.Join(dir, ".claude", "specs", fmt.Sprint("feature-", i/10), "agent-status")
				must(os.MkdirAll(folder, 0o777))
				must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("agent-%d.md", i)), f.Bytes(), 0o666))
			}
			b.Chdir(dir)
			for b.Loop() {
				cmd := New(func() time.Time { return now })
				cmd.SetArgs([]string{"list"})
				cmd.SetOut(io.Discard)
				must(cmd.Execute())
			}
		})
	}
}
