//go:build e2e

// Package e2e drives real harness programs against the scripted model server.
// Each gets an empty environment, a throwaway home and a dummy key.
package e2e

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// binDir holds the meanwhile program under test.
var binDir string

func TestMain(m *testing.M) {
	os.Exit(run(m))
}

func run(m *testing.M) int {
	var err error
	// The space and the quote prove that hooks are quoted for the shell.
	if binDir, err = os.MkdirTemp("", "meanwhile's bin "); err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(binDir)
	if out, err := exec.Command("go", "build", "-o", filepath.Join(binDir, "meanwhile"), "../cmd/meanwhile").CombinedOutput(); err != nil {
		fmt.Printf("building meanwhile: %v\n%s", err, out)
		return 1
	}
	if _, err := exec.LookPath("tmux"); err != nil {
		fmt.Println("these tests need tmux")
		return 1
	}
	for _, h := range slices.Concat(harnesses, []*harness{piOldest}) {
		install := exec.Command("../scripts/tool", cmp.Or(h.tool, h.name))
		install.Stderr = os.Stderr
		out, err := install.Output()
		if err != nil {
			fmt.Printf("installing %s: %v\n", h.name, err)
			return 1
		}
		h.dir = strings.TrimSpace(string(out))
	}
	return m.Run()
}
