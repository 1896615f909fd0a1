//go:build unix

package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

const (
	startChild    = `{"agent":"kid","kind":"start","parent":"main"}`
	childBoundary = `{"agent":"kid","kind":"boundary"}`
	checkinAsLast = `"last_assistant_message":"Current: tracing config precedence\nNext: verify the launch"`
)

func (in *instance) startQuietChild() {
	in.run(startChild, "emit")
	in.await("kid", func(a meanwhile.Agent) bool { return a.Checkin.State == meanwhile.CheckinDue })
}

// withoutDaemon keeps any daemon from starting until release is called.
func (in *instance) withoutDaemon() (release func()) {
	in.must(home.MakeDir(in.home.State))
	lock := flock.New(in.home.DaemonLock())
	in.must(lock.Lock())
	return func() { in.must(lock.Close()) }
}

func TestDemo(t *testing.T) {
	t.Parallel()
	in := &instance{T: t, dir: t.TempDir()}
	in.environ = []string{"HOME=" + in.dir, "TMPDIR=" + in.dir}
	out := in.run("", "demo")
	for _, want := range []string{"scripted", "Waiting for", "Progress · ", "Current ", "Found ", "no local CPU", "41 files", "same call"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is missing", want)
		}
	}
	left, err := os.ReadDir(in.dir)
	if t.Failed() || strings.Contains(out, "\x1b") || len(left) > 0 || err != nil {
		t.Errorf("want plain lines and no files; got %v, %v and:\n%s", left, err, out)
	}
}

func (in *instance) startEmit() (*exec.Cmd, io.WriteCloser, io.Reader) {
	cmd := in.command("", "emit")
	cmd.Stdin = nil
	stdin, err := cmd.StdinPipe()
	in.must(err)
	stdout, err := cmd.StdoutPipe()
	in.must(err)
	in.must(cmd.Start())
	return cmd, stdin, stdout
}

func TestEmitAnswersEachLineAtOnceAndReadsOnPastALimit(t *testing.T) {
	in := newInstance(t)
	cmd, stdin, stdout := in.startEmit()
	replies := bufio.NewScanner(stdout)
	padded := func(size int) string {
		const open = `{"agent":"kid","kind":"start","padding":"`
		return open + strings.Repeat("x", size-len(open)-2) + `"}`
	}
	for _, tc := range []struct{ line, want string }{
		{"\uFEFF" + startChild + "\r", `{"directives":[]}`},
		{padded(1 << 20), `{"directives":[]}`},
		{padded(1<<20 + 1), "1 MiB"},
		{padded(3 << 20), "1 MiB"},
		{childBoundary[:10], "not valid JSON"},
		{startChild, `{"directives":[]}`},
	} {
		fmt.Fprintln(stdin, tc.line)
		if !replies.Scan() || !strings.Contains(replies.Text(), tc.want) {
			t.Errorf("%.40s (%d bytes) got %q, want %s", tc.line, len(tc.line), replies.Text(), tc.want)
		}
	}
	stdin.Close()
	in.must(cmd.Wait())
}

func TestHookIsSilentOnGarbage(t *testing.T) {
	in := newInstance(t)
	out := in.run("{}", "hook") + in.run("{}", "hook", "emacs") + in.run("{}", "hook", "--bad-flag")
	for _, payload := range []string{"", "\x00\xff", "[]", `{"session_id":`, `{"session_id":"s","hook_event_name":"New"}`, strings.Repeat(" ", 64<<20+1)} {
		out += in.run(payload, "hook", "claude")
	}
	if log, _ := os.ReadFile(in.home.LogFile()); out != "" || !strings.Contains(string(log), "64 MiB") {
		t.Errorf("want silence and a log that names the limit; got %q and:\n%s", out, log)
	}
}

func TestHookIsSilentWhenItCannotWrite(t *testing.T) {
	in := newInstance(t)
	// Not a read-only folder, which would not stop root.
	in.must(home.WriteFile(in.home.State, nil))
	out := in.hook("kid", "SubagentStart") + in.hook("kid", "PreToolUse", `"tool_name":"Bash"`)
	in.environ = []string{}
	out += in.hook("kid", "SubagentStart")
	if out != "" {
		t.Errorf("the hook printed %q", out)
	}
}

func TestAHungDaemonCostsNeitherTheAgentNorTheReminder(t *testing.T) {
	in := newInstance(t)
	in.startQuietChild()
	signal := in.signalDaemon()
	signal(syscall.SIGSTOP)
	out := in.hook("kid", "PostToolBatch")
	signal(syscall.SIGCONT)
	if c := in.agents()["kid"].Checkin; out != "" || c.State != meanwhile.CheckinDue || c.AskedCount != 0 {
		t.Errorf("the hook printed %q, and the check-in is %+v", out, c)
	}
	if out := in.run(childBoundary, "emit"); !strings.Contains(out, "remind") {
		t.Errorf("the next boundary brought %s", out)
	}
}

func TestAKilledDaemonResendsNothingAndTheGuardHolds(t *testing.T) {
	in := newInstance(t)
	in.startQuietChild()
	if out := in.run(childBoundary, "emit"); !strings.Contains(out, "remind") {
		t.Fatalf("no reminder: %s", out)
	}
	in.signalDaemon()(syscall.SIGKILL)
	release := in.withoutDaemon()
	out := in.hook("kid", "SubagentStop", checkinAsLast)
	release()
	if !strings.Contains(out, "give your final answer in full") {
		t.Errorf("the child was let go on its check-in: %q", out)
	}
	if a := in.agents()["kid"]; a.State != meanwhile.StateRunning || a.Checkin.AskedCount != 1 || a.Checkin.AnsweredCount != 1 {
		t.Errorf("after the restart: %+v", a)
	}
	if out := in.hook("kid", "SubagentStop", checkinAsLast); out != "" {
		t.Errorf("it was resumed twice: %s", out)
	}
}

func TestRacingBoundariesDrawOneReminder(t *testing.T) {
	in := newInstance(t)
	in.startQuietChild()
	replies := make([]string, 2) // a third would be the one that finds it unanswered
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() { replies[i] = in.run(childBoundary, "emit") })
	}
	wg.Wait()
	if strings.Count(strings.Join(replies, ""), `"remind"`) != 1 {
		t.Errorf("the replies are %q", replies)
	}
}

func TestPlantedSecretsGoNowhere(t *testing.T) {
	// The first has no shape that a scrubber could know, so it must never be taken in.
	const shapeless, variable, token = "PLANTED-words", "PLANTED9environment7value", "ghp_" + "PLANTEDabcdefghijklmnopqrstuvwxyz012"
	in := newInstance(t, "DEPLOY_HANDLE="+variable)
	said := variable + " and " + token
	session := func(agent string) (out string) {
		call := `"tool_name":"Bash","tool_use_id":"1","tool_input":{"command":"` + shapeless + `"}`
		return in.run(`{"session_id":"main","hook_event_name":"UserPromptSubmit","prompt":"`+shapeless+`"}`, "hook", "claude") +
			in.run(`{"prompt":"`+shapeless, "hook", "claude") +
			in.hook("main", "PreToolUse", `"tool_name":"Agent","tool_input":{"subagent_type":"helper","prompt":"`+shapeless+`","description":"Use `+said+`"}`) +
			in.hook(agent, "SubagentStart") +
			in.hook(agent, "PreToolUse", call) +
			in.hook(agent, "PermissionRequest", call) +
			in.hook(agent, "PostToolUse", call, `"tool_response":"`+shapeless+`"`) +
			in.hook(agent, "PreToolUse", `"tool_name":"mcp__plugin_meanwhile_meanwhile__report","tool_input":{"current":"Rotating the deploy key","found":"It was `+said+`"}`) +
			in.hook(agent, "SubagentStop", `"last_assistant_message":"`+shapeless+`"`)
	}
	search := func(out string) {
		t.Helper()
		if strings.Contains(out, "PLANTED") {
			t.Errorf("a secret is in the output:\n%s", out)
		}
		in.eachFile(func(path string, mode fs.FileMode, content string) {
			if strings.Contains(content, "PLANTED") || strings.Contains(content, "LIVE-words") {
				t.Errorf("a secret is in %s", path)
			}
			if want := map[bool]fs.FileMode{true: 0o700, false: 0o600}[mode.IsDir()]; mode.Perm() != want {
				t.Errorf("%s has the mode %v", path, mode)
			}
		})
	}

	release := in.withoutDaemon()
	search(session("spooled") + in.run(`{"agent":"main","kind":"text","text":"LIVE-words"}`, "emit"))
	if spool.Len(in.home.Spool()) == 0 {
		t.Error("nothing was spooled")
	}
	release()
	out := in.run(`{"agent":"main","kind":"retry","error":{"message":"`+said+`"}}`+"\n"+`{"agent":"main","kind":"text","text":"LIVE-words, `+said+`"}`, "emit")
	out += in.run("", "status", "--json") + session("sent") + in.run("", "status", "--all") + in.run("", "status", "--all", "--json") + in.run("", "line")
	for _, agent := range []string{"spooled", "sent"} {
		shown := in.run("", "show", agent) + in.run("", "show", agent, "--json")
		out += shown
		if !strings.Contains(shown, "Rotating the deploy key") {
			t.Errorf("the report of %s is lost:\n%s", agent, shown)
		}
	}
	search(out)
	if !strings.Contains(out, `"text": "LIVE-words, [redacted] and [redacted]"`) {
		t.Errorf("the agent's latest words are not shown:\n%s", out)
	}
	if n := spool.Len(in.home.Spool()); n > 0 {
		t.Errorf("%d files are still spooled", n)
	}
}

func TestTheStatusLineIsDrawnUnderTheUsersOwn(t *testing.T) {
	in := newInstance(t, "COLUMNS=60", "PATH=/usr/bin:/bin")
	chain := filepath.Join(in.dir, "chain.json")
	in.must(home.WriteFile(chain, []byte(`{"command":"echo run >> runs; grep -o from-stdin"}`)))
	in.run(`{"agent":"main","kind":"thinking"}`+"\n"+`{"agent":"stranger","kind":"recover"}`, "emit")
	var out string
	draw := func() bool {
		out = in.run(fmt.Sprintf(`{"session_id":"main","model":"from-stdin","cost":{"total_duration_ms":%d}}`, time.Now().UnixNano()), "status-line", "claude", chain)
		return strings.HasPrefix(out, "from-stdin\nThinking · ") && strings.Count(out, "\n") == 2
	}
	if !eventually(draw) {
		t.Fatalf("the status line is:\n%s", out)
	}
	before, _ := os.ReadFile(filepath.Join(in.dir, "runs"))
	if !eventually(draw) {
		t.Errorf("a redraw is:\n%s", out)
	}
	if after, _ := os.ReadFile(filepath.Join(in.dir, "runs")); len(after) != len(before) {
		t.Error("the user's command ran again although the session had not changed")
	}
}

func TestAnOddTimeCostsOnlyItsOwnEvent(t *testing.T) {
	in := newInstance(t)
	in.run(`{"agent":"odd","kind":"start","at":"0000-01-01T00:00:00+01:00"}`, "emit")
	if out := in.run(startChild, "emit"); out != `{"directives":[]}`+"\n" {
		t.Errorf("the next event got %s", out)
	}
}

func TestTheDaemonHoldsNoDescriptorOfItsStarter(t *testing.T) {
	in := newInstance(t)
	r, w, err := os.Pipe()
	in.must(err)
	defer r.Close()
	cmd := in.command("", "status")
	cmd.ExtraFiles = []*os.File{w}
	in.must(cmd.Run())
	w.Close()
	in.must(r.SetDeadline(time.Now().Add(patience)))
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("the pipe is still open: %v", err)
	}
}
