//go:build e2e

package e2e

import (
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func TestAHarnessesOwnProgressToolGivesAReport(t *testing.T) {
	const secret, current = "made-up-value-3f8a1b6c", "Tracing how the retry budget is shared."
	const found, scrubbed = "The pool signs in with " + secret + " each time.", "The pool signs in with [redacted] each time."
	progress := func(reason, message string) scripted.Call {
		return scripted.Call{Name: "contact_supervisor", Input: object{"reason": reason, "message": message}}
	}
	topic := func(input object) scripted.Call { return scripted.Call{Name: "update_topic", Input: input} }
	cases := map[*harness]struct {
		who          string
		useful, thin scripted.Call
		want         meanwhile.Report
	}{
		pi: {
			"kid", progress("progress_update", "UPDATE: "+current+" "+found), progress("progress_update", "UPDATE: Still working. Nearly done."),
			meanwhile.Report{Current: current, Found: scrubbed},
		},
		gemini: {
			"main", topic(object{"strategic_intent": current, "title": "Fixing starved workers", "summary": found}), topic(object{"strategic_intent": "Working."}),
			meanwhile.Report{Current: current, Why: "Fixing starved workers", Found: scrubbed},
		},
	}
	forEachHarnessWhere(t, func(h *harness) bool { return cases[h].who != "" }, func(t *testing.T, h *harness) {
		c := cases[h]
		script := scripted.Script{"main": h.parentOf(false, c.who)}
		script[c.who] = scripted.Part{Steps: []scripted.Step{scripted.Do(c.useful), scripted.Do(c.thin), h.echo("one")}}
		w := newWorld(t, h, script)
		w.env = append(w.env, "DEPLOY_TOKEN="+secret)
		w.start().finish()
		w.waitAllEnded()
		equal(t, "report", w.agent(c.who).Checkin.Report, &c.want)
		equal(t, "reports, ignored answers, calls and requests", []int{
			len(w.reasons(c.who, history.Report)), len(w.reasons(c.who, history.Ignored)), len(w.reasons(c.who, history.Tool)), len(w.model.Requests(c.who)),
		}, []int{1, 0, 3, 4})
	})
}
