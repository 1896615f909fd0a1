package render_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	// The program imports it, and Go's test cache sees only what the test links.
	_ "github.com/meanwhile/meanwhile/supervisor"
)

func TestTheProgramInTheDocsPrintsWhatTheyShow(t *testing.T) {
	page, err := os.ReadFile("../docs/library.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```.*?```text\n(.*?)```").FindSubmatch(page)
	if blocks == nil {
		t.Fatal("the page has no program with its output")
	}
	program := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(program, blocks[1], 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := exec.CommandContext(t.Context(), "go", "run", program).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, got)
	}
	seconds := regexp.MustCompile(`\b\d+s\b`)
	if got := seconds.ReplaceAllString(string(got), "0s"); got != string(blocks[2]) {
		t.Errorf("it prints:\n%s\nThe page shows:\n%s", got, blocks[2])
	}
}
