package probe

import (
	"time"

	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// waitOf returns what all of a call's processes come down to waiting on, if that is one thing.
func waitOf(roots []proc.Info, waits map[int]proc.Wait) (found proc.Wait) {
	for _, p := range proc.Flatten(roots...) {
		switch wait := waits[p.PID]; {
		case p.Unread:
			return proc.Wait{}
		case wait.On == proc.Relative, wait.On == "" && len(p.Children) > 0: // as npm waits for its script
		case wait.On == "", found.On != "" && found.On != wait.On:
			return proc.Wait{}
		case found.On == "":
			found = wait
		}
	}
	return found
}

// wait returns what two of the last three samples agree on, since one may catch a loop between two sleeps.
func (c *Call) wait() proc.Wait {
	seen := map[proc.Wait]bool{}
	for _, s := range c.samples[max(0, len(c.samples)-minSamples):] {
		if s.wait.On != "" && seen[s.wait] {
			return s.wait
		}
		seen[s.wait] = true
	}
	return proc.Wait{}
}

// noteOutput goes by the dates of the files that the processes print to, and
// without any by the bytes that they have written anywhere.
func (c *Call) noteOutput(roots []proc.Info, outputs map[int]proc.Output) {
	var latest time.Time
	last := c.samples[len(c.samples)-1]
	for _, root := range roots {
		for _, p := range proc.Flatten(root) {
			if o := outputs[p.PID]; o.Size > 0 && o.WrittenAt.After(latest) && o.WrittenAt.After(root.Born.Add(-birthSlack)) {
				latest = o.WrittenAt
			}
		}
		if _, toFile := outputs[root.PID]; toFile || len(c.samples) < 2 {
			continue
		}
		if before, ok := c.samples[len(c.samples)-2].roots[root.PID]; ok && last.roots[root.PID].wrote > before.wrote {
			latest = last.at
		}
	}
	if latest.After(c.outputAt) {
		c.outputAt = latest
	}
}
