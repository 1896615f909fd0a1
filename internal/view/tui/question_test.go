package tui

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
)

func askable(commands ...meanwhile.Command) []meanwhile.Agent {
	a := running("tests", "", "Run the suite", 60, inTool("Bash", 30))
	a.Asides, a.Commands = true, commands
	return []meanwhile.Agent{a}
}

func TestOnlyAnAgentWithAsidesTakesAQuestion(t *testing.T) {
	d := newDesk(80, 24, team())
	if screen := d.keys("A").screen(); !strings.Contains(screen, "Review the migration takes no questions") || strings.Contains(screen, "A question") {
		t.Errorf("without asides:\n%s", screen)
	}
	wantText(t, d.show(askable()).screen(), "A question")
	d.keys("A", " ", "enter", "A", "no", "esc", "A", "quit x?", "enter")
	if want := []string{"ask tests quit x?"}; !slices.Equal(d.source.commands, want) {
		t.Errorf("got %q, want %q", d.source.commands, want)
	}
}

func TestARefusedQuestionIsKeptAndNeverBecomesASteer(t *testing.T) {
	d := newDesk(80, 24, askable())
	d.source.refusal = errors.New("5 commands already wait")
	if screen := d.keys("A", "Why?", "enter", "s").screen(); strings.Contains(screen, "Why?") {
		t.Errorf("the steer has the question:\n%s", screen)
	}
	wantText(t, d.keys("esc", "A").screen(), "Ask Run the suite: Why?")
}

func TestPlainLinesTellAWaitAndAnAnswerOnce(t *testing.T) {
	d := newDesk(80, 24, nil)
	n := narrator{Options: d.Options, now: d.now}
	c := meanwhile.Command{Kind: meanwhile.CommandAsk, Text: "Why?", RequestedAt: ago(3), SettledAt: ago(1)}
	var told []string
	for _, c.State = range []meanwhile.CommandState{"requested", "delivered", "answered", "answered"} {
		if c.State == meanwhile.CommandAnswered {
			c.Answer = "The fixture is slow."
		}
		told = append(told, n.tell(t.Context(), update{snapshot: meanwhile.Snapshot{Agents: askable(c)}})...)
	}
	if all := strings.Join(told, "\n"); strings.Count(all, "no answer yet") != 1 || strings.Count(all, "│ Answer: The fixture is slow.") != 1 {
		t.Errorf("got:\n%s", all)
	}
}
