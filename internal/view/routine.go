package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

const (
	// minRoutine is the fewest calls that are worth one line.
	minRoutine = 5
	// slowCallMs is the time from which a call is no longer routine.
	slowCallMs = 10_000
)

// Routine is a run of quick, successful calls and ordinary phases.
type Routine struct {
	Start time.Time
	// Short is its entries, for as long as it has too few calls to be worth one line.
	Short []history.Entry

	byTool map[string]int
	calls  int
	ms     int64
}

// Add takes the next entry in time, and reports false if that is not routine or is from before the run.
func (r *Routine) Add(e history.Entry) bool {
	if !isRoutine(e) || e.At.Before(r.Start) {
		return false
	}
	if r.byTool == nil {
		r.Start, r.byTool = e.At, map[string]int{}
	}
	if e.Kind == history.Tool {
		r.byTool[pastCall(e.Tool, "")]++
		r.calls++
	}
	r.ms = e.At.Sub(r.Start).Milliseconds() + e.DurationMs
	if r.calls < minRoutine {
		r.Short = append(r.Short, e)
	} else {
		r.Short = nil
	}
	return true
}

// RoutineLine words r, unless it is short.
func (v View) RoutineLine(r Routine) string {
	if r.calls < minRoutine {
		return ""
	}
	tools := slices.SortedFunc(maps.Keys(r.byTool), func(a, b string) int { return cmp.Or(r.byTool[b]-r.byTool[a], cmp.Compare(a, b)) })
	for i, tool := range tools {
		tools[i] = fmt.Sprintf("%s ×%d", tool, r.byTool[tool])
	}
	return cut(Join(fmt.Sprintf("%d calls in %s", r.calls, v.span(r.ms)), strings.Join(tools, ", ")), v.room())
}

func isRoutine(e history.Entry) bool {
	if e.Kind == history.Tool {
		return !e.Failed && e.DurationMs < slowCallMs
	}
	ordinary := []meanwhile.Phase{meanwhile.PhaseWaitingModel, meanwhile.PhaseThinking, meanwhile.PhaseTool, meanwhile.PhasePreparing}
	return e.Kind == history.State && e.State == meanwhile.StateRunning && (e.Phase == "" || slices.Contains(ordinary, e.Phase))
}
