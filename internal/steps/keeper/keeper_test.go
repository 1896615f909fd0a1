package keeper_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/steps/keeper"
)

func TestWhoGetsAFileAndUnderWhichFeature(t *testing.T) {
	for name, c := range map[string]struct {
		policy             meanwhile.Policy
		definition, prompt string
		head               string
		want               []string
	}{
		"no table":                {},
		"no table, a prompt":      {prompt: "see .claude/specs/pay/prd.md"},
		"off":                     {policy: meanwhile.Policy{Steps: "off", Feature: "pay"}, definition: table},
		"table":                   {definition: table, want: []string{"fix-login/coder"}},
		"check-ins off":           {policy: meanwhile.Policy{CheckinsOff: true}, definition: table, want: []string{"fix-login/coder"}},
		"detached head":           {definition: table, head: "0123abcd", want: []string{"default/coder"}},
		"prompt":                  {definition: table, prompt: "Glob .claude/specs/*/x, then read `.claude/specs/pay`.", want: []string{"pay/coder"}},
		"prompt that climbs":      {definition: table, prompt: ".claude/specs/../../x", want: []string{"fix-login/coder"}},
		"setting beats prompt":    {policy: meanwhile.Policy{Feature: "set"}, prompt: ".claude/specs/pay/", want: []string{"set/coder"}},
		"setting that climbs":     {policy: meanwhile.Policy{Feature: "../../x"}},
		"on covers the main, too": {policy: meanwhile.Policy{Steps: "on"}, want: []string{"fix-login/coder", "fix-login/main"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, c.policy)
			if c.head != "" {
				h.write(".git/HEAD", c.head)
			}
			h.send("main", `"kind":"start"`)
			note := h.start("a", c.definition, c.prompt)
			var got, want []string
			_ = filepath.WalkDir(h.project, func(path string, d os.DirEntry, _ error) error {
				if !d.IsDir() && d.Name() != "HEAD" {
					got = append(got, path)
				}
				return nil
			})
			for _, name := range c.want {
				want = append(want, h.path(name))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			h.contains("the note", note, len(want) > 0, keeper.NotePrefix)
		})
	}
}

func TestEndingsClaimOnlyWhatWasReported(t *testing.T) {
	for name, c := range map[string]struct {
		steps       []string
		end         string
		want, cause string
	}{
		"at the last step": {[]string{"plan", "build", "check"}, "done", "DONE plan=COMPLETE build=COMPLETE check=COMPLETE", ""},
		"midway":           {[]string{"plan", "build"}, "done", "DONE plan=COMPLETE build=PENDING check=PENDING", ""},
		"in silence":       {nil, "done", "DONE plan=PENDING build=PENDING check=PENDING", ""},
		"failed":           {[]string{"plan", "build"}, "failed", "FAILED plan=COMPLETE build=FAILED check=PENDING", "error"},
		"interrupted":      {[]string{"plan", "build"}, "cancelled", "FAILED plan=COMPLETE build=FAILED check=PENDING", "interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, meanwhile.Policy{Feature: "pay"})
			h.start("a", table, "")
			h.want("pay/coder", "IN_PROGRESS plan=PENDING build=PENDING check=PENDING")
			h.begin("a", c.steps...)
			h.send("a", `"kind":"end","outcome":"`+c.end+`"`)
			s := h.want("pay/coder", c.want)
			if c.cause != "" && (len(s.Errors) != 1 || !strings.Contains(s.Errors[0].Error, c.cause) || !strings.Contains(s.Errors[0].Recovery, "build")) {
				t.Errorf("errors = %+v", s.Errors)
			}
		})
	}
}

func TestARunIsResumedOnlyUnderANamedFeature(t *testing.T) {
	for prompt, c := range map[string]struct {
		file, want string
		resumed    bool
	}{
		".claude/specs/pay/": {"pay/coder", "IN_PROGRESS plan=COMPLETE build=PENDING check=PENDING", true},
		"":                   {"fix-login/coder", "IN_PROGRESS plan=PENDING build=PENDING check=PENDING", false},
	} {
		h := newHost(t, meanwhile.Policy{})
		h.contains("the first note", h.start("a", table, prompt), false, "resume")
		h.begin("a", "plan", "build")
		h.send("a", `"kind":"end","outcome":"cancelled"`)
		h.contains("the second note", h.start("b", table, prompt), c.resumed, "step 2 (build)")
		h.want(c.file, c.want)
		h.contains("the file", h.text(c.file), !c.resumed, "Earlier Runs")

		h.send("b", `"kind":"end"`)
		h.contains("the note after a finished run", h.start("c", table, prompt), false, "resume")
	}
}

func TestInstancesThatOverlapGetAFileEach(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.start("a", table, "")
	h.start("b", table, "")
	h.begin("b", "plan")
	h.send("a", `"kind":"end"`)
	h.start("c", table, "")
	h.want("pay/coder", "IN_PROGRESS plan=PENDING build=PENDING check=PENDING")
	h.want("pay/coder-2", "IN_PROGRESS plan=IN_PROGRESS build=PENDING check=PENDING")
	if b := h.agent("b"); b.StatusFile != h.path("pay/coder-2") || b.Step.ID != "plan" || b.Step.Number != 1 || b.StepCount != 3 {
		t.Errorf("b = %+v", b)
	}
}

func TestAChildThatMayComeFromEitherPromptWaitsForItsOwn(t *testing.T) {
	h := newHost(t, meanwhile.Policy{})
	for _, feature := range []string{"one", "two"} {
		h.send("main", `"kind":"tool-start","call":"`+feature+`","spawn":{"name":"coder","dispatch":{"feature":"`+feature+`"}}`)
	}
	for _, id := range []string{"a", "b"} {
		note := h.send(id, `"kind":"start","name":"coder","parent":"main","guess":true`, func(e *event.Event) { e.Plan = event.ReadPlan(table, "") })
		if note != "" || h.agent(id).StatusFile != "" {
			t.Fatalf("%s was given a file on a guess", id)
		}
	}
	h.send("a", `"kind":"describe","dispatch":{"feature":"two"}`)
	h.want("two/coder", "IN_PROGRESS plan=PENDING build=PENDING check=PENDING")
	h.contains("the first boundary", h.send("a", `"kind":"boundary"`), true, "`Step: ID`")
	h.contains("the second boundary", h.send("a", `"kind":"boundary"`), false, "note")
}

func TestWithoutATableStepsFollowTheTodoList(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.start("a", "", "")
	h.want("pay/coder", "IN_PROGRESS task=PENDING")
	h.send("a", `"kind":"tool-start","call":"1"`)
	h.want("pay/coder", "IN_PROGRESS task=IN_PROGRESS")
	h.send("a", `"kind":"step","steps":[{"id":"x","name":"Read","status":"COMPLETE"},{"id":"y","name":"Write","status":"IN_PROGRESS"}]`)
	h.send("a", `"kind":"step","someSteps":true,"steps":[{"id":"z","name":"Test"}]`)
	h.want("pay/coder", "IN_PROGRESS x=COMPLETE y=IN_PROGRESS z=PENDING")

	h.start("b", "", "")
	h.send("b", `"kind":"end"`)
	h.want("pay/coder-2", "DONE task=COMPLETE")
}

func TestStepLines(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.start("a", table+"\n**Repair mode**\n\n| # | Step ID | Name |\n|---|---|---|\n| 1 | triage | Triage |\n| 2 | patch | Patch |\n", "")
	h.send("a", `"kind":"text","text":"Step: check the logs first"`)
	h.want("pay/coder", "IN_PROGRESS plan=PENDING build=PENDING check=PENDING")
	h.send("a", `"kind":"text","text":"On it.\n**Step:** triage"`)
	h.contains("a bare step line", h.send("a", `"kind":"finishing","text":"Step: patch - two causes found"`), true, "resume: ")
	h.contains("the same again", h.send("a", `"kind":"finishing","text":"Step: patch"`), false, "resume")
	if s := h.want("pay/coder", "IN_PROGRESS triage=COMPLETE patch=IN_PROGRESS"); s.Steps[0].Notes != "two causes found" {
		t.Errorf("notes = %q", s.Steps[0].Notes)
	}
}

func TestOnlyARealNoteResetsTheQuietClock(t *testing.T) {
	for note, want := range map[string]meanwhile.CheckinState{
		"": "due", "still working": "due", "The schema has two owners, with GITHUB_TOKEN=abc123def456": "not-due",
	} {
		h := newHost(t, meanwhile.Policy{Feature: "pay"})
		h.start("a", table, "")
		h.begin("a", "plan")
		h.now = core.Stamp{Wall: h.now.Wall.Add(time.Hour), Awake: h.now.Awake + time.Hour}
		h.send("a", `"kind":"step","action":{"verb":"begin","step":"build","note":"`+note+`"}`)
		if got := h.agent("a").Checkin.State; got != want {
			t.Errorf("after the note %q the state is %s", note, got)
		}
		h.contains("the file", h.text("pay/coder"), false, "abc123def456")
	}
}

func TestMisuseIsExplainedAtTheNextBoundary(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.start("a", table, "")
	before := h.text("pay/coder")
	h.send("a", `"kind":"step","action":{"verb":"skip","step":"plan"}`)
	if h.text("pay/coder") != before {
		t.Error("misuse changed the file")
	}
	h.contains("the boundary", h.send("a", `"kind":"boundary"`), true, "reason")
}

const byHand = `# Agent Status — coder
## Summary
- **Status**: in progress
## Steps
| # | Step ID | Name | Status |
|---|---|---|---|
| 1 | plan | Plan | ✅ |
| 2 | build | Build | IN_PROGRESS |
| 3 | check | Check | pending |
`

func TestAFileKeptByHandIsOnlyReadUntilItsAgentEnds(t *testing.T) {
	const definition = table + "\nWrite to agent-status/coder.md as you go."
	t.Run("under a feature of its own choice", func(t *testing.T) {
		h := newHost(t, meanwhile.Policy{})
		if note := h.start("a", definition, ""); note != "" || h.text("fix-login/coder") != "" {
			t.Fatalf("the host wrote or spoke: %q", note)
		}
		h.write(".claude/specs/own/agent-status/coder.md", byHand)
		h.begin("a", "check")
		h.send("a", `"kind":"boundary"`)
		if h.text("own/coder") != byHand || h.agent("a").Step.ID != "build" {
			t.Errorf("step %+v, file:\n%s", h.agent("a").Step, h.text("own/coder"))
		}
		h.send("a", `"kind":"end","outcome":"cancelled"`)
		h.want("own/coder", "FAILED plan=COMPLETE build=FAILED check=PENDING")
		h.contains("the branch's file", h.text("fix-login/coder"), false, "Status")
	})
	t.Run("never written", func(t *testing.T) {
		h := newHost(t, meanwhile.Policy{Feature: "pay"})
		h.start("a", definition, "")
		h.send("a", `"kind":"end"`)
		h.want("pay/coder", "DONE plan=PENDING build=PENDING check=PENDING")
	})
	t.Run("shared by two instances", func(t *testing.T) {
		h := newHost(t, meanwhile.Policy{Feature: "pay"})
		h.start("a", definition, "")
		h.start("b", definition, "")
		h.write(".claude/specs/pay/agent-status/coder.md", byHand)
		h.send("a", `"kind":"end"`)
		h.want("pay/coder", "IN_PROGRESS plan=COMPLETE build=IN_PROGRESS check=PENDING")
		h.send("b", `"kind":"end"`)
		h.want("pay/coder", "DONE plan=COMPLETE build=PENDING check=PENDING")
	})
	t.Run("taken over midway", func(t *testing.T) {
		h := newHost(t, meanwhile.Policy{Feature: "pay"})
		h.start("a", table, "")
		h.write(".claude/specs/pay/agent-status/coder.md", byHand)
		h.begin("a", "check", "plan")
		if h.text("pay/coder") != byHand {
			t.Errorf("the host wrote over the agent:\n%s", h.text("pay/coder"))
		}
		h.send("a", `"kind":"end"`)
		h.want("pay/coder", "DONE plan=COMPLETE build=PENDING check=PENDING")
	})
}

func TestAnAgentThatCannotBeResumedIsNeitherAskedForTextNorResumed(t *testing.T) {
	const start = `"kind":"start","name":"coder","parent":"main","steps":[{"id":"plan"}]`
	const bare = `"kind":"finishing","text":"Step: plan"`
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.contains("an ordinary child", h.send("plain", start), true, "`Step: ID`")
	h.contains("canResume false", h.send("a", start+`,"canResume":false`)+h.send("a", bare), false, ":")
	h.contains("two turns in all", h.send("b", start+`,"turnLimit":2`), false, ":")

	if _, err := h.engine.Command("plain", time.Time{}, meanwhile.CommandStop, "", ""); err != nil {
		t.Fatal(err)
	}
	h.send("plain", `"kind":"boundary"`)
	h.contains("a stopped child", h.send("plain", bare), false, "resume")

	h.send("main", `"kind":"start","mode":"auto","childrenUnguarded":true`)
	h.contains("a mode that overrides resumes", h.send("c", start), false, ":")
}

func TestAPluginsAgentAndItsNamesakeGetAFileEach(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.start("a", table, "")
	h.send("b", `"kind":"start","name":"coder","parent":"main"`)
	h.want("pay/coder-2", "IN_PROGRESS task=PENDING")
}
