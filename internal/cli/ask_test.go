//go:build unix

package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func (in *instance) startAskable() *adaptertest.Asker {
	in.run("", "status")
	start := meanwhile.Event{Agent: "kid", Parent: "main", Label: "Run the suite", Harness: "h", Model: "m"}
	return adaptertest.StartAsker(in, wire.Client{Home: in.home}, start)
}

// ask puts a question, and calls reply once it is out.
func (in *instance) ask(asker *adaptertest.Asker, reply func()) (stdout, stderr string, err error) {
	var out, errs strings.Builder
	cmd := in.command("", "ask", "kid", "Why so", "slow?")
	cmd.Stdout, cmd.Stderr = &out, &errs
	in.must(cmd.Start())
	if question := asker.Fetch(); !strings.HasSuffix(question, "\nWhy so slow?") {
		in.Errorf("the aside asks %q", question)
	}
	reply()
	err = cmd.Wait()
	return out.String(), errs.String(), err
}

func TestAskPrintsTheAnswerAndNothingElse(t *testing.T) {
	in := newInstance(t)
	asker := in.startAskable()
	stdout, stderr, err := in.ask(asker, func() { asker.Answer("One \x1b[2Jfixture is slow.") })
	if stdout != "One fixture is slow.\n" || stderr != "" || err != nil {
		t.Errorf("got %q, %q and %v", stdout, stderr, err)
	}
	for _, args := range [][]string{{"status"}, {"show", "kid"}} {
		if out := in.run("", args...); !strings.Contains(out, "Why so slow?") || !strings.Contains(out, "Answer: One fixture is slow.") {
			t.Errorf("%s:\n%s", args[0], out)
		}
	}
}

func TestAskSaysWhyThereIsNoAnswer(t *testing.T) {
	in := newInstance(t)
	for _, tc := range []struct {
		why   string
		reply func(*adaptertest.Asker)
	}{
		{"the harness's request failed", func(a *adaptertest.Asker) { a.Fail("error") }},
		{"the model replied with a tool call, which was not run", func(a *adaptertest.Asker) { a.Fail("tool-call") }},
		{"the model's reply was empty", func(a *adaptertest.Asker) { a.Fail("empty") }},
		{"the model did not reply in time", func(a *adaptertest.Asker) { a.Fail("timeout") }},
		{"the agent's run ended first", func(a *adaptertest.Asker) { a.Send(event.New("", meanwhile.KindEnd)) }},
		{"check-ins were switched off", func(*adaptertest.Asker) { in.run("", "checkins", "off") }},
	} {
		asker := in.startAskable()
		stdout, stderr, err := in.ask(asker, func() { tc.reply(asker) })
		if stdout != "" || stderr != "meanwhile: no answer: "+tc.why+"\n" || err == nil {
			t.Errorf("%s: got %q, %q and %v", tc.why, stdout, stderr, err)
		}
	}
}

func TestAQuestionIsRefusedWhereThereIsNoAside(t *testing.T) {
	in := newInstance(t)
	in.run(startChild, "emit")
	out, err := in.command("", "ask", "kid", "Why?").CombinedOutput()
	if err == nil || !strings.HasSuffix(string(out), "has no way to make one\n") || len(in.agents()["kid"].Commands) > 0 {
		t.Errorf("got %q and %v", out, err)
	}
}

func TestStatsGiveRemindersAndAsidesApart(t *testing.T) {
	in := newInstance(t)
	asker := in.startAskable()
	in.run("", "ask", "kid")
	asker.Send(event.New("", meanwhile.KindBoundary))
	in.run(`{"agent":"kid","kind":"report","current":"Rewriting the lexer","next":"Run the parser tests"}`, "emit")
	if out := in.run("", "stats"); strings.Contains(out, "ASIDE") {
		t.Errorf("before any aside:\n%s", out)
	}
	asker.Send(event.New("", meanwhile.KindToolStart))
	in.run("", "ask", "kid")
	asker.Fetch()
	asker.Report("Timing the fixtures of the suite.")
	in.run("", "ask", "kid")
	asker.Fetch()
	asker.Fail("error")
	_, _, err := in.ask(asker, func() { asker.Answer("One fixture is slow.") })
	in.must(err)

	// The store totals an ended agent, and the core a live one.
	want := regexp.MustCompile(`^HARNESS.*\nh +m +1 +1 +1 +0 +0 +\w+ +100%\n\nHARNESS.*\nh +m +2 +1 +50% +1 +300 +2700 +60\n$`)
	live := in.run("", "stats")
	asker.Send(event.New("", meanwhile.KindEnd))
	if ended := in.run("", "stats"); !want.MatchString(live) || !want.MatchString(ended) {
		t.Errorf("live:\n%s\nended:\n%s", live, ended)
	}
}

func TestStatsKeepAnEndedAgentThatOnlyTookAQuestion(t *testing.T) {
	in := newInstance(t)
	in.run("", "status")
	asker := adaptertest.StartAsker(t, wire.Client{Home: in.home}, meanwhile.Event{Agent: "kid"})
	_, _, err := in.ask(asker, func() { asker.Answer("One fixture is slow.") })
	in.must(err)
	asker.Send(event.New("", meanwhile.KindEnd))
	if out := in.run("", "stats"); !regexp.MustCompile(`\n- +- +0 +0 +- +1 +100 +900 +20\n`).MatchString(out) {
		t.Errorf("got:\n%s", out)
	}
}
