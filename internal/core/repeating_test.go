package core_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/meanwhile/meanwhile"
)

type toolCall struct{ tool, input, result string }

// ordinaryRun invents the calls of an agent that is getting somewhere. It is
// synthetic: it holds the patterns that are known to fool loop detectors, in
// proportions that are our guess and not a sample of real agents. The rate
// depends on how often a poll finds nothing new: at one poll in two, a fifth of
// these runs hold five identical rounds and are flagged.
func ordinaryRun(r *rand.Rand) (calls []toolCall) {
	versions := map[int]int{}
	read := func(file int) toolCall { return toolCall{"Read", fmt.Sprint(file), fmt.Sprint(file, versions[file])} }
	for range 2 + r.IntN(10) {
		switch file := r.IntN(6); r.IntN(4) {
		case 0: // look around a few files, some of them more than once
			for range 1 + r.IntN(6) {
				calls = append(calls, read(r.IntN(6)))
			}
		case 1: // edit, then test: the failure stays the same until the last edit
			for left := r.IntN(8); left >= 0; left-- {
				versions[file]++
				calls = append(calls, toolCall{"Edit", read(file).result, "ok"}, toolCall{"Bash", "test", fmt.Sprint(left == 0)})
			}
		case 2: // poll a build, whose log has grown at nine polls in ten
			size := len(calls)
			for range 2 + r.IntN(12) {
				size += min(1, r.IntN(10))
				calls = append(calls, toolCall{"Bash", "sleep", ""}, toolCall{"Bash", "tail", fmt.Sprint(size)})
			}
		case 3: // retry a flaky command
			for left := r.IntN(3); left >= 0; left-- {
				calls = append(calls, toolCall{"Bash", "fetch", fmt.Sprint(left == 0)})
			}
		}
	}
	return calls
}

func flagged(t *testing.T, calls []toolCall) bool {
	w := newWorld(t)
	for i, c := range calls {
		w.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindToolStart, Call: fmt.Sprint(i), Tool: c.tool, Digest: c.input})
		w.send(meanwhile.Event{Agent: "a", Kind: meanwhile.KindToolEnd, Call: fmt.Sprint(i), Digest: "=" + c.result})
		for _, s := range w.agent("a").Signals {
			if s.Code == meanwhile.SignalRepeating {
				return true
			}
		}
	}
	return false
}

func TestRepeatingOnSyntheticRuns(t *testing.T) {
	const runs = 500
	r := rand.New(rand.NewPCG(1, 1))
	alarms, total := 0, 0
	for i := range runs {
		calls := ordinaryRun(r)
		total += len(calls)
		if flagged(t, calls) {
			alarms++
		}
		if i%10 != 0 {
			continue
		}
		cycle := calls[max(0, len(calls)-1-r.IntN(5)):]
		for range 4 {
			calls = append(calls, cycle...)
		}
		if !flagged(t, calls) {
			t.Errorf("five rounds of %v went unnoticed", cycle)
		}
	}
	t.Logf("flagged %d of %d ordinary runs (%d calls)", alarms, runs, total)
	if alarms*100 > runs*2 {
		t.Error("that is more than 2 in 100")
	}
}
