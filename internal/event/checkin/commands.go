package checkin

import "fmt"

// SteerPrefix marks a steer as the user's own words.
const SteerPrefix = "The user, who is following your progress through meanwhile, sends you this message:\n"

// StopText is the reason that a harness is given for a stop.
const StopText = "The user stopped this agent through meanwhile."

// StoppedNote tells a parent that one of its children did not finish.
func StoppedNote(name, label string) string {
	if label != "" {
		name = fmt.Sprintf("%s (%q)", name, label)
	}
	return "This is meanwhile, the user's progress monitor. The user has stopped your subagent " + name +
		" before it finished. Whatever it returned is incomplete, even if it is reported as completed."
}
