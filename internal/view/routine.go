package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

const (
	// minRoutine is the fewest calls that are worth one line.
	minRoutine = 5
	// slowCallMs is the time from which a call is no longer routine.
	slowCallMs = 10_000
)

// Routine words the run of quick, successful calls and ordinary phases that entries
// begin with, and says how many entries that is. A short run is none.
func (v View) Routine(entries []history.Entry) (line string, n int) {
	byTool, calls := map[string]int{}, 0
	for ; n < len(entries) && isRoutine(entries[n]); n++ {
		if e := entries[n]; e.Kind == history.Tool {
			byTool[cmp.Or(cleanName(e.Tool), "tool")]++
			calls++
		}
	}
	if calls < minRoutine {
		return "", 0
	}
	tools := slices.SortedFunc(maps.Keys(byTool), func(a, b string) int { return cmp.Or(byTool[b]-byTool[a], cmp.Compare(a, b)) })
	for i, tool := range tools {
		tools[i] = fmt.Sprintf("%s ×%d", tool, byTool[tool])
	}
	last := entries[n-1]
	took := v.span(last.At.Sub(entries[0].At).Milliseconds() + last.DurationMs)
	return cut(Join(fmt.Sprintf("%d calls in %s", calls, took), strings.Join(tools, ", ")), v.room()), n
}

func isRoutine(e history.Entry) bool {
	if e.Kind == history.Tool {
		return !e.Failed && e.DurationMs < slowCallMs
	}
	ordinary := []meanwhile.Phase{meanwhile.PhaseWaitingModel, meanwhile.PhaseThinking, meanwhile.PhaseTool, meanwhile.PhasePreparing}
	return e.Kind == history.State && e.State == meanwhile.StateRunning && (e.Phase == "" || slices.Contains(ordinary, e.Phase))
}
