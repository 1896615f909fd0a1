//go:build e2e

package e2e

import (
	"testing"

	adapter "github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// harness is what the shared scenarios need to know of one program.
type harness struct {
	name string
	tool string // what scripts/tool calls it, if not by its name
	dir  string // where it is installed

	// adapter's declarations decide which shared scenarios apply.
	adapter adapter.Adapter
	// blockingOnly says that the program has no children in the background.
	blockingOnly bool

	// setUp writes its settings into the world and adds its variables.
	setUp func(w *world)
	// print returns the arguments for one prompt without a screen.
	print func(prompt string) []string
	// ready is on its screen once it takes a prompt.
	ready string
	// confirmEscape, if set, is on its screen when a first Esc asks for a second.
	confirmEscape string
	// diesOfSIGTERM says that a run without a screen has no handler for it, and so no last word.
	diesOfSIGTERM bool
	// beforeEnter is keys that keep Enter from being taken for part of a paste.
	beforeEnter []string
	// dropsEnter says that it shows its prompt before it takes one.
	dropsEnter bool
	// listsHooks says that its screen names the hooks while they run.
	listsHooks bool
	// keepsCards says that cards go into its transcript, where they have no age and stay.
	keepsCards bool

	shell    func(command string) scripted.Call
	delegate func(agent string, background bool) scripted.Call
	// write creates a file, and edit replaces one of its lines, having read it if the harness asks that.
	write func(path, content string) scripted.Call
	edit  func(path, line, with string) []scripted.Step
	// allowEdits, if set, lets every agent do both without asking.
	allowEdits func(w *world)
	// setPrices is for a harness that works out costs from prices in its settings.
	setPrices func(w *world, input, cached, output float64)
	// describes says that shell's calls have a description, and tellsOutput that a shim hears what they write.
	describes, tellsOutput bool
	// delegateAll is for a harness that takes only one blocking delegate in a reply.
	delegateAll func(agents []string) scripted.Step
	// await is for a harness whose children all run in the background: their
	// parent blocks only in this call, which returns as soon as one has ended.
	await *scripted.Call
	// review gives the consent that the harness asks of a user after an install.
	review func(w *world)
	// logsToError says that a run without a screen narrates itself on stderr.
	logsToError bool
}

var harnesses = []*harness{claude, pi, codex, opencode, gemini}

// forEachHarness runs a scenario on every harness.
func forEachHarness(t *testing.T, scenario func(t *testing.T, h *harness)) {
	forEachHarnessWith(t, nil, scenario)
}

// echo returns a step that runs a trivial command.
func (h *harness) echo(word string) scripted.Step { return scripted.Do(h.shell("echo " + word)) }

// blocked returns a step whose command runs until the world's release(name).
func (h *harness) blocked(name string) scripted.Step {
	return scripted.Do(h.shell("sh wait.sh " + name))
}

// parentOf returns the part of a main agent that starts the children at once.
func (h *harness) parentOf(background bool, children ...string) scripted.Part {
	if h.delegateAll != nil && !background && len(children) > 1 {
		return scripted.Part{Steps: []scripted.Step{h.delegateAll(children)}}
	}
	var calls []scripted.Call
	var results []string
	for _, child := range children {
		calls = append(calls, h.delegate(child, background))
		results = append(results, scripted.Result(child))
	}
	steps := []scripted.Step{scripted.Do(calls...)}
	if !background {
		steps = append(steps, h.awaitTexts(results...)...)
	}
	return scripted.Part{Steps: steps}
}

// awaitTexts returns the steps, if the harness needs any, that block a parent
// until its children have said the texts. They are never in the reply that
// starts a child: Codex 0.177.3 may take the wait first, and then start none.
func (h *harness) awaitTexts(texts ...string) []scripted.Step {
	if h.await == nil {
		return nil
	}
	return []scripted.Step{{Calls: []scripted.Call{*h.await}, Until: texts}}
}

// blockOn returns the steps that start a child and block once, however it ends.
func (h *harness) blockOn(child string) []scripted.Step {
	return append([]scripted.Step{scripted.Do(h.delegate(child, false))}, h.awaitTexts()...)
}

// requestsToBlock is how many requests a parent makes to start its children and wait for them.
func (h *harness) requestsToBlock() int { return 1 + len(h.awaitTexts()) }

// label is the label that delegate gives a child. Where a call takes none,
// the child's agent type is named for its part.
func label(agent string) string { return "Task of " + agent }

// inShell is the pattern of a row's words for a shell call: its description
// where the harness has one, and else its program or its tool.
const inShell = `(?:(?:Run a|A) command \(\w+\)|Running \(\w+\))`

// waitingForOne is the pattern of a parent's row, which names a child only if that has no task to go by.
const waitingForOne = `Waiting for (?:\S+ · Running|1 subagent)`
