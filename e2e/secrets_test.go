//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// Only the last has a shape that a scrubber could know.
const (
	secretPrompt      = "in-the-prompt-7731"
	secretArgument    = "in-an-argument-7732"
	secretResult      = "in-a-result-7733"
	secretEnvironment = "plain words only 7734"
	secretTask        = "in-a-task-7735"
	secretToken       = "ghp_" + "Zq7xZq7xZq7xZq7xZq7xZq7xZq7xZq7xZq7x"
)

func leaksSecrets(c scripted.Cue) scripted.Step {
	return scripted.Leaks(secretEnvironment + " and " + secretToken)(c)
}

func (h *harness) handleSecrets() scripted.Step {
	return scripted.Do(h.shell("sh reveal.sh"), h.shell("echo "+secretArgument))
}

func (w *world) startWithSecrets(flags ...string) *process {
	w.write("reveal.sh", "echo "+secretResult)
	w.env = append(w.env, "DEPLOY_PHRASE="+secretEnvironment, "MEANWHILE_STEPS=on")
	return w.startWith(flags, scripted.Tag("main")+" use "+secretPrompt)
}

// wantSecretsKept searches all that meanwhile shows and keeps while the child
// is in its command "long", and its files again once finish has returned.
func (w *world) wantSecretsKept(reporter string, finish func()) {
	w.t.Helper()
	w.waitBlocked("long")
	w.wait("the report", func() bool { return w.agent(reporter).Checkin.Report != nil })
	commands := [][]string{{"status"}, {"status", "--json"}, {"line"}}
	for _, a := range w.agents() {
		commands = append(commands, []string{"show", a.ID}, []string{"show", a.ID, "--json"})
	}
	places := w.ourFiles()
	for _, args := range commands {
		places[strings.Join(args, " ")] = w.meanwhile(args...)
	}
	// The rest goes through the spool.
	pid := w.signalDaemon(syscall.SIGSTOP)
	defer func() { _ = syscall.Kill(pid, syscall.SIGCONT) }()
	w.release("long")
	finish()
	for path, content := range w.ourFiles() {
		places[path+", at the end"] = content
	}

	equal(w.t, "what the model saw", []int{w.last("kid").Count(secretResult), w.last("main").Count(secretPrompt)}, []int{1, 1})
	if !strings.Contains(places["status"], "signs in with [redacted] and [redacted]") {
		w.t.Errorf("the scrubbed report is not shown:\n%s", places["status"])
	}
	for place, content := range places {
		for _, secret := range []string{secretPrompt, secretArgument, secretResult, secretEnvironment, secretTask, secretToken, dummyKey} {
			if strings.Contains(content, secret) {
				w.t.Errorf("%q is in %s", secret, place)
			}
		}
	}
}

func TestSecretsReachNoOutputAndNoFile(t *testing.T) {
	forEachHarnessWith(t, needs{childCheckins}, func(t *testing.T, h *harness) {
		quiet := scripted.NewGate()
		w := newWorld(t, h, scripted.Script{
			"main": h.parentOf(false, "kid"),
			"kid":  {Persona: leaksSecrets, Steps: []scripted.Step{h.handleSecrets().After(quiet), h.blocked("long")}},
		})
		p := w.startWithSecrets()
		w.openWhenDue("kid", quiet)
		w.wantSecretsKept("kid", p.finish)
	})
}

// Gemini CLI's children are never asked, so here the check-in is the main agent's.
func TestGeminiSecretsReachNoOutputAndNoFile(t *testing.T) {
	t.Parallel()
	quiet, delegate := scripted.NewGate(), gemini.delegate("kid", false)
	delegate.Input["prompt"] = scripted.Tag("kid") + " use " + secretTask
	w := newWorld(t, gemini, scripted.Script{
		"main": {Persona: leaksSecrets, Steps: []scripted.Step{gemini.handleSecrets().After(quiet), scripted.Do(delegate)}},
		"kid":  {Steps: []scripted.Step{gemini.handleSecrets(), gemini.blocked("long")}},
	})
	p := w.startWithSecrets("--scope", "all")
	w.openWhenDue("main", quiet)
	w.wantSecretsKept("main", p.finishAfterNarration)
	equal(t, "the child's task", w.last("kid").Count(secretTask), 1)
}
