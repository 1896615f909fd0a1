//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func (w *world) waitState(name string, state meanwhile.State) {
	w.t.Helper()
	w.waitEqual("the state of "+name, func() any { return w.agent(name).State }, state)
}

func TestGeminiTurnsThatAUsersHookCutsShort(t *testing.T) {
	t.Parallel()
	h, last := gemini, scripted.NewGate()
	w := newWorld(t, h, scripted.Script{"main": {Steps: []scripted.Step{
		h.echo("halt"), {Text: "A first try."}, {Gate: last, Text: scripted.Result("main")},
	}}})
	w.write("hook.sh", `payload=$(cat)
case $1:$payload in
BeforeAgent:*forbidden*) echo '{"decision":"deny","reason":"NOT-THAT-PROMPT"}' ;;
AfterTool:*) echo '{"continue":false,"stopReason":"NO-FURTHER"}' ;;
AfterAgent:*'"stop_hook_active":false'*) echo '{"decision":"deny","reason":"TRY-HARDER"}' ;;
esac`)
	hooks := object{}
	for _, hook := range []string{"BeforeAgent", "AfterTool", "AfterAgent"} {
		hooks[hook] = []object{{"hooks": []object{{"type": "command", "command": "sh hook.sh " + hook}}}}
	}
	extension := filepath.Join(w.home, ".gemini", "extensions", "theirs")
	w.write(filepath.Join(extension, "gemini-extension.json"), object{"name": "theirs", "version": "1.0.0"})
	w.write(filepath.Join(extension, "hooks", "hooks.json"), object{"hooks": hooks})

	s := w.open()
	s.enter("something forbidden")
	s.pressAgainUntil("Enter", time.Now(), "the refusal", func() bool { return strings.Contains(s.text(), "NOT-THAT-PROMPT") })
	w.waitState("main", meanwhile.StateIdle)
	equal(t, "requests", len(w.model.Requests("main")), 0)

	s.prompt().waitFor("NO-FURTHER")
	w.waitState("main", meanwhile.StateIdle)

	// Sent back by the hook, it is at work again, whatever the notice on the screen.
	s.promptAgain("carry on")
	w.wait("the second try", last.Reached)
	w.waitState("main", meanwhile.StateRunning)
	w.meanwhile("steer", w.agent("main").ID, "mind the cache")
	last.Open()
	s.waitFor(scripted.Result("main"))
	w.waitState("main", meanwhile.StateIdle)
}

func TestOpenCodeTurnsThatAreCutShort(t *testing.T) {
	t.Parallel()
	h, summary := opencode, scripted.NewGate()
	w := newWorld(t, h, scripted.Script{
		"main":           {Steps: []scripted.Step{h.echo("guarded"), {Calls: h.echo("one").Calls, InputTokens: opencodeWindow}}},
		scripted.Summary: {Steps: []scripted.Step{{Gate: summary}}},
	})
	opencodeConfig(w, object{"permission": object{"bash": object{"echo guarded": "ask"}}})
	s := w.open().prompt()
	w.waitState("main", meanwhile.StateNeedsInput)
	s.waitFor("Allow once")
	s.press("Escape")
	w.wait("the refused turn to be over", func() bool { return w.agent("main").Activity == nil && w.agent("main").Input == nil })

	s.promptAgain("carry on")
	w.wait("the summary", summary.Reached)
	s.waitFor("Compacting context")
	s.press("Escape")
	s.waitFor(h.confirmEscape)
	s.press("Escape")
	w.waitState("main", meanwhile.StateCancelled)
	s.waitGone("Compacting context")
}
