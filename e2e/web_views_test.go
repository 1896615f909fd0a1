//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/meanwhile/meanwhile"
)

func TestWebKeepsTheViewInTheURL(t *testing.T) {
	s := newSite(t)
	s.crowd(40)
	s.browse()
	s.press("/crowd", kb.Enter)
	s.until(`document.querySelectorAll(".agent").length === 40`)
	row := agentRow("crowd-25")
	s.eval(fmt.Sprintf("document.querySelector(%q).scrollIntoView()", row))
	s.until(`/top=crowd-2\d/.test(location.hash)`)
	s.click(row + " h3 button")
	s.until(`location.hash.includes("agent=crowd-25")`)

	const filtered = `document.querySelector("#filter").value === "crowd" && document.querySelectorAll(".agent").length === 40`
	s.do(chromedp.Reload())
	s.see("#detail-name", "crowd-25")
	s.until(filtered)
	s.onScreen(row)

	s.eval("history.back()")
	s.until(`document.querySelector("#detail").hidden && ` + filtered)
	s.onScreen(row)
	s.eval("history.forward()")
	s.see("#detail-name", "crowd-25")
}

func TestWebShowsAFailedStepAndWhoseRunItIs(t *testing.T) {
	s := newSite(t)
	s.browse()
	start := func(id, task string) {
		s.emit(meanwhile.Event{
			Agent: id, Kind: "start", Parent: "main", Name: "tester", Label: task, Policy: &meanwhile.Policy{Feature: "login"},
			Steps: []meanwhile.Step{{ID: "run", Name: "Run the tests"}},
		})
		s.emit(meanwhile.Event{Agent: id, Kind: "step", Action: &meanwhile.StepAction{Verb: "begin", Step: "run"}})
	}
	start("first", "Test the login")
	s.emit(meanwhile.Event{Agent: "first", Kind: "step", Action: &meanwhile.StepAction{Verb: "fail", Error: "The port is taken", Recovery: "Pick another"}})
	s.click(agentRow("first") + " h3 button")
	s.see("#record .failure", "The port is taken")
	s.see("#record .failure", "Recovery: Pick another")
	s.see("#record .run", "This agent's run")

	s.emit(meanwhile.Event{Agent: "first", Kind: "end"})
	start("second", "Test it again")
	s.see("#record .run.later", "the run of “Test it again”")
	s.click(agentRow("second") + " h3 button")
	s.see("#record .run", "This agent's run")
}

func TestWebShowsAllOfALongRunOfYesterday(t *testing.T) {
	s := newSite(t)
	const calls = 1700 // more entries than one answer has
	for i := range calls {
		call := strconv.Itoa(i)
		s.emit(meanwhile.Event{Agent: "one", Kind: "tool-start", Call: call, Tool: "Bash", Digest: call, About: "Check part " + call + " of it"})
		s.emit(meanwhile.Event{Agent: "one", Kind: "tool-end", Call: call})
		if i == 20 { // before the latest answer's entries
			s.emit(meanwhile.Event{Agent: "one", Kind: "report", Current: "Checking the parser's parts", Next: "Check the lexer's parts"})
		}
	}
	s.emit(meanwhile.Event{Agent: "one", Kind: "end"})
	s.browse()
	// A day passes for the page: its own clock, and the one in each frame.
	s.eval(`((parse, now) => {
		JSON.parse = (text) => parse(text, (key, value) => (key === "now" ? value + 864e5 : value));
		Date.now = () => now() + 864e5;
	})(JSON.parse, Date.now)`)
	s.emit(meanwhile.Event{Agent: "two", Kind: "thinking"})

	const dated = `[...document.querySelectorAll(%q)].filter((e) => /\b20\d\d\b/.test(e.textContent)).length >= %d`
	s.until(fmt.Sprintf(dated, agentRow("one")+" .lane.past", 1))
	s.click(agentRow("one") + " h3 button")
	s.see("#record .lane path", "tool")
	s.until(fmt.Sprintf(dated, "#record .ends time", 2))
	s.until(fmt.Sprintf(dated, ".thread .day", 1))
	s.see(".thread", fmt.Sprintf("Check part %d of it", calls-1))
	s.until(`!document.querySelector("#record").textContent.includes("Reading earlier")`)
	s.see("#record .lane .mark[data-kind=report]", "")
	s.click("#oldest")
	s.see(".thread", "Check part 0 of it")

	// Page by page to the newest, the lists join with no gap and nothing twice.
	s.eval(`window.listed = []`)
	const parts = `[...document.querySelector(".thread").textContent.matchAll(/Check part (\d+) of it/g)].map((m) => Number(m[1])).reverse()`
	for {
		s.until(parts + ".at(-1) !== listed.at(-1)")
		newest, err := chromedp.Run(s.tab, chromedp.Evaluate[bool](`!document.querySelector("#later").dataset.turn`))
		must(t, err)
		if newest {
			break
		}
		s.eval("listed.push(..." + parts + ")")
		s.click("#later")
	}
	s.until("listed.every((part, i) => part === i) && " + parts + "[0] <= listed.length")
	s.eval("window.first = " + parts + "[0]")
	s.click("#earlier")
	s.until(parts + ".at(-1) === first - 1")
}

func TestWebCountLeadsToWhoNeedsYou(t *testing.T) {
	s := newSite(t)
	s.crowd(40)
	s.browse()
	s.emit(meanwhile.Event{Agent: "two", Kind: "input-needed", Reason: "permission"})
	s.see("#counts", "1 needs you")
	s.press("/crowd", kb.Enter, kb.End)
	s.focusIn(agentRow("crowd-39"))
	s.click("#counts .needed")
	s.focusIn(agentRow("two"))
	s.onScreen(agentRow("two"))

	// On a phone, another agent's pane hides the board.
	s.do(chromedp.EmulateViewport(390, 844))
	s.press(kb.End, kb.Enter)
	s.see("#detail-name", "crowd-39")
	s.click("#counts .needed")
	s.onScreen(agentRow("two"))
}

// sessions adds one that asks, one whose turn is over and one that has failed.
func (s *site) sessions() {
	for _, e := range []meanwhile.Event{
		{Agent: "asks", Kind: "start", Label: "Clean the build", Branch: "main"},
		{Agent: "asks", Kind: "tool-start", Call: "1", Tool: "Bash", About: "Discard local changes"},
		{Agent: "asks", Kind: "input-needed", Call: "1", Reason: "permission"},
		{Agent: "over", Kind: "start", Label: "Search facets", Branch: "feat/facets"},
		{Agent: "over", Kind: "report", Current: "Running the tests.", Found: "Two facets share a key."},
		{Agent: "over", Kind: "text", Text: "Two tests still fail. Should I drop them?"},
		{Agent: "over", Kind: "idle"},
		{Agent: "broke", Kind: "start", Label: "Upgrade logging", Branch: "main", PID: os.Getpid()},
		{Agent: "broke", Kind: "end", Outcome: meanwhile.StateFailed, Error: &meanwhile.RetryError{ProviderStatus: 400}},
	} {
		s.emit(e)
	}
}

func TestWebIsAnInboxOfSessions(t *testing.T) {
	s := newSite(t)
	s.browse()
	s.sessions()
	s.press("e")
	s.see("#counts", "1 needs you")
	s.see("#counts", "2 your turn")
	s.see(agentRow("asks"), "Discard local changes")
	s.see(agentRow("over")+" h3 b", "Search facets")
	s.see(agentRow("over"), "feat/facets")
	s.see(agentRow("over"), "Should I drop them?")
	s.see(agentRow("broke"), "400")

	s.click(agentRow("over") + " [data-verb=jump]")
	s.see(agentRow("over")+" .problem", "no tmux pane")
	s.click(agentRow("over") + " [data-verb=dismiss]")
	s.see(agentRow("over"), "Dismissed Search facets.")
	s.see("#counts", "1 your turn")

	s.press("r")
	s.see("#recap", "Two facets share a key.")
	s.do(chromedp.Reload())
	s.see("#recap h3", "Upgrade logging")
	s.eval("history.back()")
	s.until(`!document.querySelector("#recap").open`)
}
