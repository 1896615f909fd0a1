//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	adapter "github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

func canRun(h *harness) bool { return h.adapter.Launch != nil }

func TestASubcommandDoesTheSameUnderRun(t *testing.T) {
	lines := map[*harness][]string{
		claude:   {"daemon status", "logs nobody", "remote-control", "--verbose mcp list", "agents --json", "--version"},
		codex:    {"mcp list", "features list", "mcp get nobody -c a=b", "--version"},
		pi:       {"list"},
		opencode: {"mcp list"},
	}
	forEachHarnessWhere(t, canRun, func(t *testing.T, h *harness) {
		w := newWorld(t, h, nil)
		outcome := func(command []string) string {
			out, err := w.command(command[0], command[1:]...).CombinedOutput()
			return fmt.Sprint(string(out), err)
		}
		for _, line := range lines[h] {
			command := strings.Fields(h.name + " " + line)
			equal(t, line, outcome(slices.Concat([]string{"meanwhile", "run"}, command)), outcome(command))
		}
		equal(t, "model requests", len(w.model.Requests()), 0)
	})
}

// A harness's next version may bring a subcommand that its adapter must be told of.
func TestEverySubcommandInTheHelpIsKnown(t *testing.T) {
	startAgents := map[*harness][]string{
		claude:   {"agents"},
		codex:    {"agents", "app-server", "exec", "fork", "resume", "review"},
		opencode: {"acp", "attach", "github", "pr", "run", "serve", "web"},
	}
	forEachHarnessWhere(t, canRun, func(t *testing.T, h *harness) {
		w := newWorld(t, h, nil)
		help, err := w.command(h.name, "--help").CombinedOutput()
		must(t, err)
		_, list, _ := strings.Cut(string(help), "Commands:\n")
		list, _, _ = strings.Cut(list, "\n\n")
		entries := regexp.MustCompile(`(?m)^  (?:`+h.name+` )?([a-z][a-z|-]*) `).FindAllStringSubmatch(list, -1)
		if len(entries) < 5 {
			t.Fatalf("no subcommands in:\n%s", help)
		}
		env := adapter.Env{Home: home.Under(w.home), Environ: w.env, Dir: w.project}
		var attached []string
		for _, entry := range entries {
			for word := range strings.SplitSeq(entry[1], "|") {
				if _, err := h.adapter.Launch(env, []string{word}); word != h.name && !errors.Is(err, adapter.ErrNoAgent) {
					attached = append(attached, word)
				}
			}
		}
		slices.Sort(attached)
		equal(t, "the subcommands that run attaches to", attached, startAgents[h])
	})
}
