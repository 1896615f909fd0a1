package keeper_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/steps/keeper"
)

func TestAClosingThatACrashInterruptedIsMadeUp(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.send("a", `"kind":"start","name":"coder","parent":"main","pid":7,"steps":[{"id":"plan"},{"id":"build"}]`)
	h.begin("a", "plan")
	var stored []byte
	var header core.Header
	_ = h.engine.Do(func(m *core.Machine, now core.Stamp) {
		m.Lose(now, core.Process{PID: 7})
		changes := m.TakeChanges()
		header = changes.Header
		stored, _ = json.Marshal(changes.Agents)
	})
	h.want("pay/coder", "IN_PROGRESS plan=IN_PROGRESS build=PENDING")

	var agents []*core.Agent
	if err := json.Unmarshal(stored, &agents); err != nil {
		t.Fatal(err)
	}
	h.boot(header, agents)
	h.engine.Keep()
	h.want("pay/coder", "FAILED plan=FAILED build=PENDING")
}

func TestAFileThatCannotBeWrittenCostsTheAgentNothing(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.write(".claude/specs", "a file where the folder should be")
	if note := h.start("a", table, ""); note != "" {
		t.Errorf("the agent was told of a file that is not there: %s", note)
	}
	h.begin("a", "plan")
	h.send("a", `"kind":"end"`)
	if len(h.log) != 1 {
		t.Errorf("log = %q", h.log)
	}
}

func TestAnEndingThatDidNotHappenIsTakenBack(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.start("a", table, "")
	h.begin("a", "plan", "build")
	h.send("a", `"kind":"finishing","then":"end"`)
	h.send("a", `"kind":"tool-start"`)
	h.want("pay/coder", "IN_PROGRESS plan=COMPLETE build=IN_PROGRESS check=PENDING")
	h.send("a", `"kind":"end","outcome":"failed"`)
	h.want("pay/coder", "FAILED plan=COMPLETE build=FAILED check=PENDING")
}

func TestARemovedProjectStaysRemoved(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	h.start("a", table, "")
	if err := os.RemoveAll(h.project); err != nil {
		t.Fatal(err)
	}
	h.send("a", `"kind":"end"`)
	if _, err := os.Stat(h.project); err == nil {
		t.Error("the project is back")
	}
}

func TestALargeFileIsSetAsideWhole(t *testing.T) {
	h := newHost(t, meanwhile.Policy{})
	old := byHand + strings.Repeat("> an earlier run\n", 10_000)
	h.write(".claude/specs/fix-login/agent-status/coder.md", old)
	h.start("a", table, "")
	h.contains("the new file", h.text("fix-login/coder"), false, "an earlier run")
	aside, _ := filepath.Glob(h.path("fix-login/coder") + ".*")
	if data, _ := os.ReadFile(strings.Join(aside, "")); string(data) != old {
		t.Errorf("set aside: %q", aside)
	}
}

func TestANoteWaitsForASenderThatIsStillThere(t *testing.T) {
	h := newHost(t, meanwhile.Policy{Feature: "pay"})
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	start := event.Event{Event: meanwhile.Event{Agent: "a", Kind: meanwhile.KindStart, Project: h.project, Steps: []meanwhile.Step{{ID: "plan"}}}}
	if _, err := h.engine.HandleContext(gone, []event.Event{start}); err != nil {
		t.Fatal(err)
	}
	h.contains("the next boundary", h.send("a", `"kind":"boundary"`), true, keeper.NotePrefix)
}
