//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/wire"
)

var askable = meanwhile.Event{Agent: "main", Name: "main", Label: "Run the suite"}

func longAnswer(opening string) string {
	return opening + strings.Repeat(" The fixture builds its database again for each case.", 8) + " That is all."
}

func wantQuestion(t *testing.T, asker *adaptertest.Asker, want string) {
	t.Helper()
	if got := asker.Fetch(); !strings.HasSuffix(got, "\n"+want) {
		t.Fatalf("the aside asks %q, want %q", got, want)
	}
}

func TestWatchTakesAQuestion(t *testing.T) {
	w := newViewer(t)
	w.meanwhile("status")
	asker := adaptertest.StartAsker(t, w.daemon, askable)
	s := w.openDashboard("meanwhile watch")
	s.waitFor("A question")
	ask := func(question string) {
		s.press("A")
		s.waitFor("Ask .+:")
		s.enter(question)
		wantQuestion(t, asker, question)
	}
	ask("Why so slow?")
	s.waitFor("no answer yet: Why so slow")
	asker.Answer(longAnswer("\x1b[2JOne test."))
	s.waitFor(`(?s)│ Answer: One test\..*all\.`)
	ask("And now?")
	asker.Fail("tool-call")
	s.waitFor("replied with a tool call")
	w.meanwhile("ask", "main")
	asker.Fetch()
	asker.Report("Timing the fixtures of the suite.")
	s.waitFor("Current +Timing the fixtures")

	s.tmux("resize-window", "-x", "80", "-y", "40")
	s.press("Enter")
	s.waitFor(`(?s)question · Why so slow.*│ Answer: One test\..*all\..*question · And now.*not answered`)
}

func TestWebTakesAQuestion(t *testing.T) {
	s := newSite(t)
	asker := adaptertest.StartAsker(t, wire.Client{Home: home.Under(filepath.Join(s.dir, "instance"))}, askable)
	s.browse()
	s.press("jA")
	s.see("#answer .problem", "“The task of one” takes no questions")
	s.focusIn("#question")

	// Its letters are not taken for keys.
	const question, markup = "Is <u>x</u> as slow?", `<img src=x onerror="document.title = 'ran'">`
	s.press(kb.Escape, "kA", question, kb.Enter)
	wantQuestion(t, asker, question)
	s.see("#summary .facts", "no answer yet: "+question)
	s.until(`document.querySelector("#question").value === ""`)
	asker.Answer(longAnswer(markup))
	for _, place := range []string{"#summary .card", "#record .card", "#news"} {
		s.see(place, longAnswer(markup))
	}
	s.until(`!document.body.querySelector("img, u") && document.title !== "ran"`)

	s.press("And now?", kb.Enter)
	wantQuestion(t, asker, "And now?")
	asker.Fail("error")
	s.see("#summary .facts", "question not answered (the harness's request failed): And now?")
	s.see("#record", "question · And now?")

	s.do(chromedp.Click(chromedp.CSS("#ask")))
	asker.Fetch()
	asker.Report("Timing the fixtures of the suite.")
	s.see(agentRow("main")+" .card", "Timing the fixtures")
	s.see(agentRow("main")+" .mark[data-kind=remind]", "")
}
