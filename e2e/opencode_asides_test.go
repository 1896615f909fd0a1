//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// storedSessions counts the rows in OpenCode's database, which has the children that its list leaves out.
func (w *world) storedSessions() int {
	w.t.Helper()
	out, err := w.command("opencode", "db", "select id from session", "--format", "json").Output()
	must(w.t, err)
	var rows []object
	must(w.t, json.Unmarshal(out, &rows))
	return len(rows)
}

func TestOpenCodeAsideLeavesNoSessionEvenAfterACrash(t *testing.T) {
	t.Parallel()
	h, slow := opencode, scripted.NewGate()
	w := newWorld(t, h, scripted.Script{
		"main":                  {Steps: []scripted.Step{scripted.Do(opencodeTask("kid", "reader")), h.blocked("again")}},
		"kid":                   {Steps: []scripted.Step{h.echo("one"), scripted.Do(h.shell("echo $PPID > harness.pid; sh wait.sh long"))}},
		scripted.AsideOf("kid"): {Steps: []scripted.Step{{Text: "Fixtures."}, {Gate: slow}}},
	})
	opencodeConfig(w, object{"agent": object{
		"reader": object{"mode": "subagent", "model": "blocks/m2", "prompt": "You only read.", "permission": object{"*": "deny", "bash": "allow"}},
	}})
	p := w.start()
	id := w.waitInCall("kid", "long")
	equal(t, "the answer", w.meanwhile("ask", id, "Why so slow?"), "Fixtures.\n")
	w.wantPrefix(w.last(scripted.AsideOf("kid")), w.last("kid"))
	equal(t, "sessions after an aside", w.storedSessions(), 2)

	w.meanwhile("ask", id)
	w.wait("the aside", slow.Reached)
	list, err := w.command("opencode", "session", "list").Output()
	must(t, err)
	equal(t, "listed sessions and agents during one", []int{strings.Count(string(list), "ses_"), len(w.agents())}, []int{1, 2})
	text, err := os.ReadFile(filepath.Join(w.project, "harness.pid"))
	must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	p.wait()
	equal(t, "sessions after a crash", w.storedSessions(), 3)

	w.start()
	w.waitBlocked("again")
	w.waitEqual("sessions, with a new one for the leftover", func() any { return w.storedSessions() }, 3)
}
