//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// speak gives Pi's model another API.
func (w *world) speak(api, path string) {
	w.write(piFile(w, "models.json"), object{"providers": object{"scripted": object{
		"baseUrl": w.model.URL + path, "api": api, "apiKey": dummyKey, "models": []object{{"id": "m1", "reasoning": true}},
	}}})
}

func TestPiAsidesOfEachKindOfChildAndAPI(t *testing.T) {
	t.Parallel()
	script := func(h *harness, children ...string) scripted.Script {
		return scripted.Script{"main": h.parentOf(false, children...), "kid": {Steps: []scripted.Step{h.echo("one"), h.blocked("long")}}}
	}
	speaking := func(api string) func(*testing.T) *world {
		return func(t *testing.T) *world {
			w := newWorld(t, pi, script(pi, "kid"))
			w.speak(api, "/v1")
			return w
		}
	}
	for name, create := range map[string]func(*testing.T) *world{
		"oldest": func(t *testing.T) *world { return newWorld(t, piOldest, script(piOldest, "kid")) },
		"gentle": func(t *testing.T) *world { return newWorld(t, withGentle(pi), script(withGentle(pi), "kid")) },
		"example": func(t *testing.T) *world {
			return newPiExampleWorld(t, object{"agent": "kid", "task": piTask("kid")}, script(pi, "kid"))
		},
		"chat completions": speaking("openai-completions"),
		"responses":        speaking("openai-responses"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := create(t)
			p := w.start()
			id := w.waitInCall("kid", "long")
			// The second must not build on the first.
			for _, question := range []string{"Why so slow?", "And now?"} {
				equal(t, "the answer", w.meanwhile("ask", id, question), scripted.Result(scripted.AsideOf("kid"))+"\n")
			}
			aside := w.last(scripted.AsideOf("kid"))
			w.wantPrefix(aside, w.last("kid"))
			equal(t, "questions", []int{aside.Count("Why so slow?"), aside.Count("And now?")}, []int{0, 1})
			equal(t, "open calls", strings.Count(strings.Join(aside.Blocks, "\n"), "sh wait.sh long"), 1)
			w.release("long")
			p.finish()
			equal(t, "requests", len(w.model.Requests("kid")), 3)
			w.wantRealResult("main", "kid")
			w.wantUntouched("main", "kid")
		})
	}
}

func TestPiHasNoAsidesInAnAPIThatItCannotSplice(t *testing.T) {
	t.Parallel()
	w := newWorld(t, pi, scripted.Script{"main": {Steps: []scripted.Step{pi.blocked("long")}}})
	w.speak("google-generative-ai", "/v1beta")
	w.start()
	w.waitBlocked("long")
	w.waitPhase("main", meanwhile.PhaseTool)
	if out, err := w.command("meanwhile", "ask", w.agent("main").ID, "Why?").CombinedOutput(); err == nil || w.agent("main").Asides {
		t.Errorf("got %v and %q", err, out)
	}
	equal(t, "requests", len(w.model.Requests()), 1)
}
