//go:build e2e

package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/meanwhile/meanwhile"
)

func TestWebSendsNothingMeantForAnAgentThatIsGone(t *testing.T) {
	s := newSite(t)
	s.browse()
	// Its letters are keys that move, ask and steer.
	const sentence = "ok just ask the others"
	typeAt := func(key, field, refusal string) {
		t.Helper()
		s.press(key, sentence, kb.Enter)
		s.see("#answer .problem", refusal)
		s.focusIn(field)
		s.until(`document.activeElement.value.endsWith("` + sentence + `")`)
		s.wantNoCommands("main", "two")
	}

	s.press("ej")
	s.focusIn(agentRow("one"))
	typeAt("A", "#question", "takes no questions")
	s.press(kb.Escape)
	s.focusIn(agentRow("one"))

	s.emit(meanwhile.Event{Agent: "one", Kind: "end"})
	s.see(agentRow("one"), "done")
	typeAt("s", "#message", "“The task of one” has ended")

	s.press(kb.Escape, "e", kb.End)
	s.focusIn(agentRow("one"))
	must(t, s.command("forget", "one").Run())
	s.see("#summary", "no longer listed")
	typeAt("s", "#message", "“The task of one” is no longer listed")
}

func TestWebDoubleTapStopsNothing(t *testing.T) {
	s := newSite(t)
	s.browse()
	s.do(chromedp.EmulateViewport(390, 844))
	s.click(agentRow("one") + " h3 button")
	s.see("#stop", "Stop…")
	at, err := chromedp.Run(s.tab, chromedp.Evaluate[[]float64](
		`((r) => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector("#stop").getBoundingClientRect())`))
	must(t, err)
	tap := chromedp.MouseClickXY(at[0], at[1])
	s.do(tap, tap)
	// Nor does a slow second tap meet a button.
	s.see("#confirm:not(.settling)", "Stop “The task of one”?")
	s.do(tap)
	s.see("#confirm", "Stop it")
	s.wantNoCommands("one")

	s.click("#really-stop")
	s.see("#answer", "stop requested")
}

func TestWebKeysActOnTheFocusedAgent(t *testing.T) {
	s := newSite(t)
	s.browse()
	openOneAndFocusTwo := func() {
		s.click(agentRow("one") + " h3 button")
		s.see("#detail-name", "one")
		s.do(chromedp.Focus(chromedp.CSS(agentRow("two") + " h3 button")))
	}
	openOneAndFocusTwo()
	s.press("x")
	s.see("#confirm", "The task of two")
	s.press(kb.Enter)

	openOneAndFocusTwo()
	s.press("a")
	s.see(agentRow("two"), "ask requested")
	s.wantNoCommands("one")
}

func TestWebShowsOneStateOfACommand(t *testing.T) {
	s := newSite(t)
	s.browse()
	const silent = `document.querySelector("#answer").innerText.trim() === ""`
	s.emit(meanwhile.Event{Agent: "one", Kind: "tool-start", Call: "1", Tool: "Bash"})
	s.press("js", "First.", kb.Enter)
	s.see("#answer", "It waits for Bash")
	s.emit(meanwhile.Event{Agent: "one", Kind: "tool-end", Call: "1"})
	s.emit(meanwhile.Event{Agent: "one", Kind: "boundary"})
	s.see("#summary", "steer delivered")
	s.until(silent + ` && document.querySelector("#message").value === ""`)

	s.press("Second.", kb.Enter)
	s.see("#answer", "It waits for")
	s.emit(meanwhile.Event{Agent: "one", Kind: "end"})
	s.see("#summary [data-code=expired]", "Second.")
	s.see("#record [data-kind=failed]", "steer expired")
	s.until(silent)
	s.until(`new Set(["expired", "delivered"].map((c) => getComputedStyle(document.querySelector("#summary [data-code=" + c + "]")).color)).size === 2`)
}

func TestWebKeepsEachCommandInItsOwnPane(t *testing.T) {
	s := newSite(t)
	s.browse()
	resume := s.pauseDaemon()
	s.press("js", "For the first.", kb.Enter)
	s.see("#answer .pending", "The task of one")
	s.press(kb.Escape, "js", "For the second.", kb.Enter)
	s.see("#answer .pending", "The task of two")

	s.see(agentRow("one")+" .problem", "Cannot steer “The task of one”")
	s.see("#answer .problem", "Cannot steer “The task of two”")
	s.press(kb.Escape, "ks")
	s.see("#answer .problem", "Cannot steer “The task of one”")
	s.until(`document.querySelector("#message").value === "For the first."`)

	// What was refused does not arrive after all.
	resume()
	s.see("#connection", "Live")
	s.wantNoCommands("one", "two")
}
