package wire

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
)

// answerPatience outlasts the daemon's own, for a question that waits behind another.
const answerPatience = 4 * time.Minute

// AwaitAnswer waits for the answer to the question that asked, as Command has
// just returned it, was given. An error says why there is none.
func AwaitAnswer(ctx context.Context, source Source, asked meanwhile.Agent) (meanwhile.Command, error) {
	if len(asked.Commands) == 0 {
		return meanwhile.Command{}, errors.New("the question was not taken")
	}
	question := asked.Commands[len(asked.Commands)-1]
	ctx, cancel := context.WithTimeout(ctx, answerPatience)
	defer cancel()
	feed := Feed{Source: source, Query: Query{All: true, Agent: asked.ID}, Pace: 100 * time.Millisecond}
	for snapshot, err := range feed.Snapshots(ctx) {
		i := slices.IndexFunc(snapshot.Agents, func(a meanwhile.Agent) bool { return a.ID == asked.ID && a.Host == asked.Host })
		if err != nil || i < 0 {
			continue // the daemon may be restarting
		}
		for _, c := range snapshot.Agents[i].Commands {
			switch {
			case c.Kind != question.Kind || !c.RequestedAt.Equal(question.RequestedAt):
			case c.State == meanwhile.CommandAnswered:
				return c, nil
			case c.State == meanwhile.CommandExpired:
				return c, fmt.Errorf("no answer: %s", WhyUnanswered(c.Reason))
			}
		}
	}
	return question, errors.New("no answer came; `meanwhile show` will have it if one does")
}

// WhyUnanswered words the reason for which a question expired.
func WhyUnanswered(reason string) string {
	why, known := map[string]string{
		"error":      "the harness's request failed",
		"tool-call":  "the model replied with a tool call, which was not run",
		"empty":      "the model's reply was empty",
		"no-checkin": "the model's reply was empty",
		"timeout":    "the model did not reply in time",
		"no-aside":   "the part of meanwhile that asks is no longer running in the harness",
		"off":        "check-ins were switched off",
		"restart":    "the daemon restarted",
	}[reason]
	if !known {
		why = "the agent's run ended first"
	}
	return why
}
