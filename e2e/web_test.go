//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/chromium"
)

func TestWebUpdatesLive(t *testing.T) {
	s := newSite(t)
	s.browse()
	s.emit(meanwhile.Event{Agent: "one", Kind: "tool-start", Call: "1", Tool: "Grep"})
	s.see(agentRow("one"), "Searching (Grep)")
	s.see(agentRow("one")+" .lane path", "tool")

	s.emit(meanwhile.Event{Agent: "one", Kind: "report", Current: "Tracing config precedence.", Why: "Two sources disagree."})
	s.see(agentRow("one")+" .card", "Two sources disagree.")
	s.see(agentRow("one")+" .mark[data-kind=report]", "")
	s.see("#news[aria-live=polite]", "Tracing config precedence.")

	// The agent that needs the user moves up, and takes the focus along.
	s.press("jj")
	s.focusIn(agentRow("two"))
	s.emit(meanwhile.Event{Agent: "two", Kind: "input-needed", Reason: "permission"})
	s.until(`document.title === "(1) The task of two needs you · meanwhile"`)
	s.see(".agent:nth-child(2)", "needs you (permission)")
	s.see("#news", "two: needs you")
	s.focusIn(agentRow("two"))

	s.emit(meanwhile.Event{
		Agent: "three", Kind: "start", Parent: "main", Name: "three", Policy: &meanwhile.Policy{Feature: "login"},
		Steps: []meanwhile.Step{{ID: "read", Name: "Read the spec"}, {ID: "write", Name: "Write the tests"}},
	})
	s.emit(meanwhile.Event{Agent: "three", Kind: "step", Action: &meanwhile.StepAction{Verb: "begin", Step: "write"}})
	s.see(agentRow("three"), "step 2 of 2")
	s.do(chromedp.Click(chromedp.CSS(agentRow("three") + " button")))
	s.see("#record tr[data-status=IN_PROGRESS]", "Write the tests")

	s.emit(meanwhile.Event{Agent: "one", Kind: "end"})
	s.see(agentRow("one"), "done")
	s.press(kb.Escape, "e")
	s.until(`document.querySelectorAll(".agent").length === 3`)
	s.press("/permission")
	s.until(`document.querySelectorAll(".agent").length === 1`)
	s.until(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`)
}

func TestWebSteersAsksAndStopsByKeyboard(t *testing.T) {
	s := newSite(t)
	s.browse()
	wantDirective := func(agent string, kind meanwhile.DirectiveKind, text string) {
		t.Helper()
		got := s.emit(meanwhile.Event{Agent: agent, Kind: "boundary"}).Directives
		if kind == "" && len(got) > 0 || kind != "" && (len(got) != 1 || got[0].Kind != kind || !strings.HasSuffix(got[0].Text, text)) {
			t.Fatalf("%s brought %+v, want %q %q", agent, got, kind, text)
		}
	}

	// A half-typed message outlasts an update, and a look at another agent.
	s.press("js", "Only fix")
	s.emit(meanwhile.Event{Agent: "one", Kind: "report", Current: "Moving the site to a new theme.", Next: "Redo the logo."})
	s.see("#summary .card", "new theme")
	s.press(" the", kb.Escape)
	s.focusIn(agentRow("one"))
	s.press("js")
	s.see("#detail-name", "two")
	s.until(`document.querySelector("#message").value === ""`)
	s.press(kb.Escape, "ks", " typo.", kb.Enter)
	s.see("#answer", "steer requested for")
	wantDirective("two", "", "")
	wantDirective("one", meanwhile.DirectiveSteer, "Only fix the typo.")
	s.see(agentRow("one"), "steer delivered")

	s.press(kb.Escape, "a")
	s.see("#answer", "ask requested for")
	wantDirective("one", meanwhile.DirectiveRemind, "")

	s.emit(meanwhile.Event{Agent: "one", Kind: "tool-start", Call: "fetch", Tool: "Bash", About: "Download the schema"})
	s.see(agentRow("one"), "Download the schema")
	s.until(`!document.querySelector("#stop-call").hidden`)
	s.press("c")
	s.see("#answer .problem", "Cannot stop the call of “The task of one”: ")

	// Enter alone declines a stop.
	s.press("jx")
	s.see("#confirm", "Stop “The task of two”?")
	s.press(kb.Enter)
	s.until(`!document.querySelector("#confirm").open`)
	wantDirective("two", "", "")
	s.press("x", kb.Tab, kb.Enter)
	s.see("#answer", "stop requested for")
	wantDirective("two", meanwhile.DirectiveStop, "")

	must(t, s.command("checkins", "off").Run())
	s.press("kka")
	s.see("#answer .problem", "check-ins are off")
}

func TestWebKeepsAnAgentsTextInert(t *testing.T) {
	s := newSite(t)
	s.browse()
	const (
		script = `<script>document.title = "ran"</script>`
		image  = `<img src=x onerror="document.title = 'ran'">`
		id     = `"><b id=injected>`
	)
	s.emit(meanwhile.Event{Agent: id, Kind: "start", Parent: "main", Name: "<u>name</u>", Label: image + strings.Repeat("w", 200)})
	s.emit(meanwhile.Event{Agent: id, Kind: "tool-start", Call: "1", Tool: "<s>tool</s>"})
	s.emit(meanwhile.Event{
		Agent: id, Kind: "report", Current: "Checking the escaping of " + script, Why: image,
		Found: "\x1b[31mred\x1b[0m \x1b]0;title\x07and \u202eplain", Next: "[link](javascript:alert(1))",
	})
	s.see(".agent .card", script)
	s.do(chromedp.Click(chromedp.CSS(".agent .card")))
	s.see("#record .card", image)
	s.see("#record .card", "red and plain")
	s.until(`!document.body.querySelector("script, img, a, u, s, #injected") && document.title !== "ran"`)
	s.until(`!/[\x1b\x07\u202e]/.test(document.body.textContent)`)

	// Nor does a long word widen a phone's page, in either pane or scheme.
	const fits = `[...document.querySelectorAll("html, #board, #detail")].every((e) => e.scrollWidth <= e.clientWidth)`
	s.do(chromedp.EmulateViewport(360, 700))
	for scheme, ink := range map[string]string{"light": "rgb(31, 35, 38)", "dark": "rgb(227, 229, 230)"} {
		must(t, chromium.SetScheme(s.tab, scheme))
		s.until(fmt.Sprintf("getComputedStyle(document.body).color === %q && %s", ink, fits))
		s.press(kb.Escape)
		s.focusIn(".agent")
	}
}

func TestWebRefusesStrangers(t *testing.T) {
	s := newSite(t)
	s.browse()
	origin, token, _ := strings.Cut(s.url, "/?token=")
	for _, path := range []string{"/", "/?token=WRONG", "/events", "/WRONG/events", "/WRONG/thread?agent=one", "/main.js"} {
		s.do(chromedp.Navigate(origin + path))
		s.see("body", "The token is missing")
	}

	// This is what a page sees once its own name has been pointed at loopback.
	for _, path := range []string{"/?token=" + token, "/" + token + "/events", "/" + token + "/thread?agent=one", "/" + token + "/main.js"} {
		s.do(chromedp.Navigate(strings.Replace(origin, "127.0.0.1", chromium.ForeignHost, 1) + path))
		s.see("body", "This host name is refused")
	}

	// Another site's form, which needs no preflight, with the right token and a valid body.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method=post enctype=text/plain action="%s/%s/commands"><button name="%s" value="%s">Go</button></form>`,
			origin, token, html.EscapeString(`{"agent":"one","kind":"stop","rest":"`), html.EscapeString(`"}`))
	}))
	defer other.Close()
	s.do(chromedp.Navigate(other.URL))
	_, err := chromedp.RunResponse(s.tab, chromedp.Click(chromedp.CSS("button")))
	must(t, err)
	s.see("body", "Requests from other sites are refused")
	if got := s.emit(meanwhile.Event{Agent: "one", Kind: "boundary"}).Directives; len(got) > 0 {
		t.Errorf("the other site's command brought %+v", got)
	}
}

func TestWebSaysWhenItIsStaleAndReconnects(t *testing.T) {
	s := newSite(t)
	s.browse()
	must(t, s.command("daemon", "stop").Run())
	s.see("#stale", "the daemon is not running")
	s.until(`document.title.startsWith("Reconnecting")`)
	s.see(agentRow("one"), "The task of one")

	s.emit(meanwhile.Event{Agent: "one", Kind: "thinking"}) // which starts the next daemon
	s.see(agentRow("one"), "Thinking")
	s.see("#connection", "Live")

	// A daemon that hangs closes no connection.
	resume := s.pauseDaemon()
	s.see("#stale", "did not answer")
	resume()
	s.see("#connection", "Live")

	must(t, s.server.Process.Kill())
	s.see("#stale", "meanwhile web cannot be reached")
}

// crowd starts n agents with reports, which makes a frame of about 1 KB for each.
func (s *site) crowd(n int) {
	for i := range n {
		id, long := "crowd-"+strconv.Itoa(i), strings.Repeat("Reading the module that parses settings. ", 6)
		s.emit(meanwhile.Event{Agent: id, Kind: "start", Name: id, Parent: "main"})
		s.emit(meanwhile.Event{Agent: id, Kind: "report", Current: long, Why: "A " + long, Found: "B " + long})
	}
}

func TestWebViewerThatStopsReadingSlowsNoHook(t *testing.T) {
	s := newSite(t)
	s.crowd(500)
	median := func() time.Duration {
		took := make([]time.Duration, 201)
		for i := range took {
			start := time.Now()
			s.emit(meanwhile.Event{Agent: "one", Kind: []meanwhile.Kind{"thinking", "model-request"}[i%2]})
			took[i] = time.Since(start)
		}
		slices.Sort(took)
		return took[len(took)/2]
	}
	alone := median()

	u, err := url.Parse(s.url)
	must(t, err)
	conn, err := net.Dial("tcp", u.Host)
	must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET /%s/events HTTP/1.1\r\nHost: %s\r\n\r\n", u.Query().Get("token"), u.Host)
	if status, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, "200") {
		t.Fatalf("the stream began with %q, %v", status, err)
	}

	// Go on until the server drops the viewer, which proves that its buffers were
	// full meanwhile. A write finds that out without reading.
	var worst time.Duration
	for deadline := time.Now().Add(3 * patience); err == nil; _, err = conn.Write([]byte{'\n'}) {
		worst = max(worst, median())
		if time.Now().After(deadline) {
			t.Fatal("the viewer was never dropped")
		}
	}
	t.Logf("median event: %v alone, at worst %v beside the viewer", alone, worst)
	if worst > 10*alone+20*time.Millisecond {
		t.Error("the viewer slowed the events")
	}
}

func TestWebKeepsUpWith500Agents(t *testing.T) {
	s := newSite(t)
	s.crowd(500)
	s.browse()
	took := make([]time.Duration, 5)
	for i := range took {
		tool := "Tool" + strconv.Itoa(i) + "x"
		s.emit(meanwhile.Event{Agent: "one", Kind: "tool-end", Call: strconv.Itoa(i - 1)})
		start := time.Now()
		s.emit(meanwhile.Event{Agent: "one", Kind: "tool-start", Call: strconv.Itoa(i), Tool: tool})
		s.see(agentRow("one"), tool)
		took[i] = time.Since(start)
	}
	slices.Sort(took)
	t.Logf("from event to page: median %v, at most %v", took[len(took)/2], took[len(took)-1])

	// Only the rows near the screen have their history fetched.
	s.until(`document.querySelectorAll(".lane svg").length < 40`)
	s.press(kb.End)
	s.see(agentRow("crowd-499")+" .mark[data-kind=report]", "")
}
