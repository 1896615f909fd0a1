//go:build e2e

// Package e2e drives real harness programs against the scripted model server.
// Each gets an empty environment, a throwaway home and a dummy key.
package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// binDir holds the meanwhile program under test.
var binDir string

func TestMain(m *testing.M) {
	os.Exit(run(m))
}

func run(m *testing.M) int {
	flag.Parse()
	var err error
	// The space and the quote prove that hooks are quoted for the shell.
	if binDir, err = os.MkdirTemp("", "meanwhile's bin "); err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(binDir)
	if out, err := build().CombinedOutput(); err != nil {
		fmt.Printf("building meanwhile: %v\n%s", err, out)
		return 1
	}
	if _, err := exec.LookPath("tmux"); err != nil {
		fmt.Println("these tests need tmux")
		return 1
	}
	for _, h := range slices.Concat(harnesses, []*harness{piOldest}) {
		if err := provide(h); err != nil {
			fmt.Println(err)
			return 1
		}
	}
	return m.Run()
}

// build gives hooks two seconds for the daemon's reply, since a busy machine
// misses the real deadline and a reminder then comes a boundary later. More
// would run into the harnesses' own limits. Benchmarks get the program as it is.
func build() *exec.Cmd {
	var ldflags string
	if flag.Lookup("test.bench").Value.String() == "" {
		ldflags = "-X github.com/meanwhile/meanwhile/internal/relay.patience=2s"
	}
	return exec.Command("go", "build", "-ldflags", ldflags, "-o", filepath.Join(binDir, "meanwhile"), "../cmd/meanwhile")
}

// provide installs a harness. A full run does so before any scenario is being
// timed; a run of chosen tests leaves it to the first world that has the harness.
func provide(h *harness) (err error) {
	name := cmp.Or(h.tool, h.name)
	if flag.Lookup("test.run").Value.String() == "" {
		h.dir, err = tool(name)
		return err
	}
	install, setUp := sync.OnceValues(func() (string, error) { return tool(name) }), h.setUp
	h.setUp = func(w *world) {
		_, err := install()
		must(w.t, err)
		setUp(w)
	}
	h.dir, err = tool("--where", name)
	return err
}

// installing keeps installs apart, since several share one Node.
var installing sync.Mutex

func tool(args ...string) (dir string, err error) {
	installing.Lock()
	defer installing.Unlock()
	cmd := exec.Command("../scripts/tool", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}
