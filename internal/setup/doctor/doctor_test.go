//go:build unix

package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/setup/install"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newEnv puts nothing on PATH but a claude with the given script.
func newEnv(t *testing.T, script string) (harness.Env, Subject) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, name := range []string{"claude", "meanwhile"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700))
	}
	env := harness.Env{Home: home.Under(dir), Environ: []string{"HOME=" + dir}, Executable: filepath.Join(dir, "meanwhile"), Dir: dir, Now: time.Now()}
	return env, Subject{Setup: claude.Setup()}
}

func wantCodes(t *testing.T, r Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range r.Findings {
		got = append(got, fmt.Sprint(f.Severity, " ", f.Code))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func TestAProgramThatHangsHasNoVersion(t *testing.T) {
	env, subject := newEnv(t, "echo 1.2.3; while :; do :; done")
	if h := findProgram(t.Context(), env, subject, 50*time.Millisecond); h.Path == "" || h.Version != "" {
		t.Errorf("got %+v", h)
	}
}

func TestAnInstallWhoseProgramIsGone(t *testing.T) {
	env, subject := newEnv(t, "echo 2.1.99")
	gone := env
	gone.Executable = filepath.Join(env.Dir, "old", "meanwhile")
	plan, err := install.Attach(subject.Places(gone, false), gone.Executable)
	must(t, err)
	must(t, plan.Apply())
	wantCodes(t, Examine(t.Context(), env, []Subject{subject}), "warning program-gone", "warning version-old", "warning no-event")
	// With none on PATH, nothing stands in for it.
	must(t, os.Remove(env.Executable))
	wantCodes(t, Examine(t.Context(), env, []Subject{subject}), "problem program-gone", "warning version-old", "warning no-event")
}

func TestTheLogAndTheSpool(t *testing.T) {
	env, _ := newEnv(t, "")
	const token = "ghp_" + "PLANTEDabcdefghijklmnopqrstuvwxyz012"
	must(t, home.WriteFile(env.Home.LogFile(), []byte("2001-01-01T00:00:00Z hook claude: long ago\n")))
	must(t, spool.Put(env.Home.Spool(), []event.Event{event.New("a", "start")}))
	env.Home.Logf("hook claude: %v", home.Spooled.Mark(wire.ErrTimeout))
	for range 2 {
		env.Home.Logf("hook claude: panic: %s\n\tmain.go:1", token)
	}
	r := Examine(t.Context(), env, nil)
	wantCodes(t, r, "problem logged-failure", "warning spool-waiting", "warning logged-failure")
	if text := fmt.Sprint(r); r.OK || strings.Contains(text, "PLANTED") || !strings.Contains(text, "2 times") {
		t.Errorf("got %s", text)
	}
}

func TestAStateFolderThatIsAFile(t *testing.T) {
	env, _ := newEnv(t, "")
	must(t, os.WriteFile(env.Home.State, nil, 0o600))
	wantCodes(t, Examine(t.Context(), env, nil), "problem state-unwritable")
}
