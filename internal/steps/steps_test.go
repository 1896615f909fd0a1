package steps

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/statusfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRoot(t *testing.T) {
	top := t.TempDir()
	for _, dir := range []string{".git", "home/.claude", "home/loose", "home/app/.claude", "home/app/src", "home/tree/src"} {
		must(t, os.MkdirAll(filepath.Join(top, dir), 0o777))
	}
	must(t, os.WriteFile(filepath.Join(top, "home/tree/.git"), []byte("gitdir: elsewhere"), 0o666))
	for from, want := range map[string]string{"home/app/src": "home/app", "home/tree/src": "home/tree", "home/loose": "."} {
		if got := Root(filepath.Join(top, from), filepath.Join(top, "home")); got != filepath.Join(top, want) {
			t.Errorf("from %s: got %s, want %s", from, got, want)
		}
	}
}

func TestPath(t *testing.T) {
	root := t.TempDir()
	got, err := Path(root, "login", "team:tester", 2)
	if want := filepath.Join(root, ".claude/specs/login/agent-status/tester-2.md"); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
	for _, name := range []string{"", ".", "..", "../x", "/x", `..\x`, "a/b:c", "x:..", "a\nb", strings.Repeat("x", 201)} {
		_, featureErr := Path(root, name, "a", 1)
		_, agentErr := Path(root, "f", name, 1)
		if featureErr == nil || agentErr == nil {
			t.Errorf("%q as feature: %v; as agent: %v", name, featureErr, agentErr)
		}
	}
}

func TestPlantedLinksLeadNowhere(t *testing.T) {
	const file = ".claude/specs/f/agent-status/a.md"
	for link := file; link != "."; link = filepath.Dir(link) {
		for _, exists := range []bool{true, false} {
			root, outside := t.TempDir(), t.TempDir()
			if exists {
				must(t, os.MkdirAll(filepath.Dir(filepath.Join(outside, file)), 0o777))
				must(t, os.WriteFile(filepath.Join(outside, file), []byte("Status: DONE"), 0o666))
			}
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, link)), 0o777))
			err := os.Symlink(filepath.Join(outside, link), filepath.Join(root, link))
			if err != nil && runtime.GOOS == "windows" {
				t.Skip(err)
			}
			must(t, err)
			if path, err := Path(root, "f", "a", 1); err == nil {
				t.Errorf("a link at %s gave %s", link, path)
			}
			if paths, _ := Files(root, ""); len(paths) > 0 {
				t.Errorf("a link at %s listed %v", link, paths)
			}
		}
	}
}

func TestParseDefinition(t *testing.T) {
	const (
		top    = "---\nname: x\n---\n```\n## Progress Steps\n```\n## Progress Steps\n\nTrack progress.\n\n"
		header = "| # | Step ID | Name |\n|---|---|---|\n"
		ab     = header + "| 1 | a | A |\n| 2 | `b` | B |\n\n"
	)
	for body, want := range map[string]string{
		ab + "## Next\n" + header + "| 3 | z | Z |":                                 "[ 1a 2b]",
		ab + "### Next\n" + header + "| 3 | z | Z |":                                "[ 1a 2b]",
		ab + "---\n" + header + "| 3 | z | Z |":                                     "[ 1a 2b]",
		ab + "**Sub-steps:** one | for | each file":                                 "[ 1a 2b]",
		"**Quick:**\n" + ab + "**Full** (default)\n" + header + "| 1 | c | C |":     "[Quick 1a 2b][Full 1c]",
		"### Quick\n" + ab + "### Full\n" + header + "| 01 | c | C |":               "[Quick 1a 2b][Full 1c]",
		"**Pass 1**\n" + ab + "**Pass 2**\n" + header + "| 3 | c | C |\n| 4 | a |A": "[Pass 1 1a 2b 3c 4a-4] line 21",
		"name | step id | #\n-|-|-\nA | a | 0\nB | b | 1":                           "[ 0a 1b]",
		header + "| 1 | a | A |\n| 1.5 | b | B |":                                   "[ 1a 2b] line 14",
		header + "\x1b[1m| 1 | a | A |\x1b[0m":                                      "[ 1a]",
		header + "| 1 | a | A | B |":                                                "[ 1a] line 13",
		"1. Read\n2. Write":                                                         "error line 7",
		header + "| 1 | a | A\nwrapped\n| 2 | b | B |":                              "error line 15",
	} {
		got := ""
		if d, err := ParseDefinition([]byte(strings.ReplaceAll(top+body, "\n", "\r\n"))); err != nil {
			got = "error " + err.Error()
		} else {
			for _, m := range d.Modes {
				got += "[" + m.Label
				for _, s := range m.Steps {
					got += fmt.Sprint(" ", s.Number, s.ID)
				}
				got += "]"
			}
			got = strings.TrimSpace(got + " " + strings.Join(d.Warnings, ""))
		}
		got, _, _ = strings.Cut(got, ":")
		if got != want {
			t.Errorf("got %q, want %q for\n%s", got, want, body)
		}
	}
	if _, err := ParseDefinition([]byte("# Agent\n" + ab)); !errors.Is(err, ErrNoStepTable) {
		t.Errorf("without the section: %v", err)
	}
}

func TestTodoListAndActionsShareAFile(t *testing.T) {
	now := time.Date(2026, 3, 4, 10, 0, 0, 0, time.UTC)
	var f statusfile.File
	must(t, f.Start(statusfile.Plan{Steps: Placeholder("Fix the login")}, now))
	must(t, f.Begin("1", "", now))
	must(t, MergeSteps(&f, []statusfile.Step{{ID: "7", Name: "Read"}}, now))
	must(t, MergeSteps(&f, []statusfile.Step{{ID: "8", Name: "Fix"}, {ID: "7", Status: statusfile.InProgress}}, now))

	var a Action
	must(t, json.Unmarshal([]byte(`{"verb":"block","reason":"needs hunter2hunter2"}`), &a))
	must(t, Apply(&f, a.Scrub(redact.New([]string{"DB_PASSWORD=hunter2hunter2"}, "")), now))
	step, total, ok := Open(f.State())
	if !ok || total != 2 || step.Number != 1 || step.Name != "Read" || step.Status != statusfile.Blocked || strings.Contains(step.Notes, "hunter2") {
		t.Errorf("open step %+v of %d", step, total)
	}
	if err := Apply(&f, Action{Verb: "start"}, now); err == nil {
		t.Error("an unknown verb was accepted")
	}
}
