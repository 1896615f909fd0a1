package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
)

func TestOnlyTheProgramOfACommandIsShown(t *testing.T) {
	project := t.TempDir()
	if err := os.WriteFile(filepath.Join(project, "check.sh"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	b := NewBuilder(Env{Environ: []string{"PATH=/usr/bin:/bin"}}, &Call{Session: Session{Project: project}}, "a", nil)
	for command, want := range map[string]string{
		"go test ./... -run Private":                       "go test",
		"cd api && TOKEN=private make test 2>&1 | tail":    "make test",
		"make private-target":                              "make",
		"git -C private rebase main":                       "git rebase",
		"npm run private":                                  "npm run",
		"timeout 60 env KEY=private /usr/bin/curl private": "curl",
		"sudo -u private psql":                             "sudo",
		"while true; do sleep 1; done":                     "sleep",
		"echo private > notes.txt":                         "echo",
		"echo $(private)":                                  "echo",
		"python3 - <<'END'\nprivate()\nEND":                "python3",
		"# private\n./check.sh private":                    "check.sh",
		".venv/bin/pytest private":                         "pytest",
		"sort private":                                     "sort",
		"private":                                          "",
		"./private":                                        "",
		"KEY=private":                                      "",
		"$PRIVATE run":                                     "",
		"'private words":                                   "",
		"":                                                 "",
	} {
		if got := b.about(ToolCall{Shell: true, Input: gjson.ParseBytes(Encode(map[string]string{"command": command}, ""))}); got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}
