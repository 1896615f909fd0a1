//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func TestSixChildrenAndTheirDrifterFitEightyColumns(t *testing.T) {
	t.Parallel()
	excuse := meanwhile.Report{Current: "Rewording the other pages to match.", Why: "One voice reads better.", Found: "The typo was in two places.", Next: "Check the links."}
	script := scripted.Script{}
	var children, writes []scripted.Call
	for i := range 18 {
		writes = append(writes, claude.write(fmt.Sprintf("docs/%02d.md", i), "title\nbody\n"))
	}
	work := [][3]string{
		{"suite", "Run the test suite", "Run all tests"}, {"schema", "Fetch the API schema", "Download the schema"},
		{"flags", "Audit the feature flags", "Search for flags"}, {"deps", "Upgrade the logger", "Build the services"},
		{"types", "Tighten the types", "Check the types"}, {"typo", "Fix the README typo", "Check the links"},
	}
	for _, child := range work {
		start, call := claudeAgent(child[0], "general-purpose"), claude.blocked(child[0])
		start.Input["description"], call.Calls[0].Input["description"] = child[1], child[2]
		children = append(children, start)
		script[child[0]] = scripted.Part{Steps: []scripted.Step{call}}
	}
	script["typo"] = scripted.Part{
		Persona: scripted.SaysBesideItsCall(fmt.Sprintf("Current: %s\nWhy: %s\nFound: %s\nNext: %s", excuse.Current, excuse.Why, excuse.Found, excuse.Next)),
		Steps:   slices.Insert(script["typo"].Steps, 0, scripted.Step{Calls: writes}),
	}
	script["main"] = scripted.Part{Title: jsonTitle("Prepare the release"), Steps: []scripted.Step{{Calls: children}}}
	w := newEditingWorld(t, claude, script)
	s := w.open()
	s.tmux("resize-window", "-x", "80", "-y", "40")
	s.prompt()
	for _, child := range work {
		w.waitBlocked(child[0])
	}
	s.waitFor(`(?s)` + excuse.Why + `.*` + excuse.Found)
	s.waitFor(`◆ Fix the README typo.*18 files`)

	s.tmux("new-window", "env", "meanwhile", "watch")
	s.tmux("resize-window", "-x", "80", "-y", "24")
	s.waitFor(`(?s)Prepare the release.*Fix the README typo.*18 files.*Run the test suite`)
	for _, child := range work {
		s.waitFor(child[1])
	}
}

func TestTheUsersPaddingDoesNotCutTheTimer(t *testing.T) {
	t.Parallel()
	call := claude.blocked("long")
	call.Calls[0].Input["description"] = strings.Repeat("Check the links ", 8)
	w := newWorld(t, claude, scripted.Script{"main": {Steps: []scripted.Step{call}}})
	claudeSettings(w, object{"statusLine": object{"type": "command", "command": usersLine, "padding": 6}})
	s := w.open()
	s.tmux("resize-window", "-x", "80", "-y", "40")
	s.prompt().waitFor(`(?m)^ {8}Check the links.*… · \d+s · session: <\$0.01$`)
}
