package meanwhile_test

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/meanwhile/meanwhile"

// dependOnEveryFile makes Go's test cache drop a result once any source changes.
// The cache knows of the folders that a test lists, with each entry's size and
// time, and of nothing that a child process reads.
func dependOnEveryFile(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// TestImportsPointOneWay matches whole import paths, with the module's own
// written as "." and "./internal/core".
func TestImportsPointOneWay(t *testing.T) {
	dependOnEveryFile(t)
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}};{{join .Imports " "}};{{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	packages := strings.ReplaceAll(string(out), module, ".")

	const (
		direct, transitive = 1, 2
		sqlite             = `\./internal/daemon/store|modernc\.org/.*|database/sql`
	)
	portableOnLinux := `github\.com/shirou/.*`
	if runtime.GOOS != "linux" {
		portableOnLinux = ""
	}
	for _, rule := range []struct {
		reason, packages string
		depth            int
		forbidden        string
	}{
		{"the vocabulary needs only the standard library", `\.`, transitive, `[^/]*\..*`},
		{"adapters hold no policy", `\./internal/harness.*`, transitive, `\./internal/(core|daemon).*|` + sqlite},
		{"only the kit reads an agent's text", `\./internal/harness/.+`, direct, `\./internal/event/checkin`},
		{"a hook only relays", `\./internal/relay.*|\./client`, transitive, `\./internal/(core|daemon).*|` + sqlite},
		{"front ends read snapshots", `\./internal/(view.*|relay/statusline)`, transitive, sqlite},
		{"embedding needs no database, screen or broker", `\./(supervisor|client|render|statusfile)`, transitive, `charm\.land/.*|github\.com/nats-io/.*|` + sqlite},
		{"the core does no I/O and starts nothing", `\./internal/core`, direct, `(os|net|sync|syscall|io|log|context|math/rand|crypto/rand)(/.*)?|\./internal/system/(clock|home|proc)`},
		{"the portable reader of processes would slow the start on Linux", `\./cmd/.*`, transitive, portableOnLinux},
		{"the test kit and its browser are for tests", `\./(cmd/.*|examples/.*|supervisor|client|render|statusfile)`, transitive, `\./internal/testkit(/.*)?|testing|github\.com/chromedp/.*`},
	} {
		applies, forbidden := regexp.MustCompile("^("+rule.packages+")$"), regexp.MustCompile("^("+rule.forbidden+")$")
		checked := 0
		for line := range strings.Lines(packages) {
			fields := strings.Split(line, ";")
			if !applies.MatchString(fields[0]) {
				continue
			}
			checked++
			for dependency := range strings.FieldsSeq(fields[rule.depth]) {
				if forbidden.MatchString(dependency) {
					t.Errorf("%s, but %s depends on %s", rule.reason, fields[0], dependency)
					break
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}
