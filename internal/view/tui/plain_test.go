package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func TestPlainTellsEachChangeOnce(t *testing.T) {
	source := &fake{agents: team(), history: entries()}
	n := narrator{Options: Options{Source: source}, now: func() time.Time { return noon }}
	var transcript []string
	step := func(what string, err error) {
		u := update{meanwhile.Snapshot{Agents: slices.Clone(source.agents)}, err}
		transcript = append(append(transcript, "# "+what), n.tell(t.Context(), u)...)
		if again := n.tell(t.Context(), u); len(again) > 0 {
			t.Errorf("%s is told twice: %q", what, again)
		}
	}
	explore, docs := &source.agents[3], &source.agents[4]
	step("how things stand", nil)

	explore.InputTokens++
	step("token counts alone", nil)

	next := inTool("Grep", 0)
	explore.Activity, explore.Step = &next, &meanwhile.Step{Number: 3, Name: "Verify", Status: "IN_PROGRESS"}
	step("another call of the same tool, in another step", nil)

	for i, current := range []string{"Reading the launcher.", "Writing it up."} {
		explore.Checkin.Report = &meanwhile.Report{Current: current, At: ago(2 - i)}
		source.history = append(source.history, history.Entry{Seq: int64(100 + i), Kind: history.Report, Report: explore.Checkin.Report})
	}
	step("two reports between snapshots", nil)

	step("an outage", wire.ErrNotRunning)
	docs.Commands = []meanwhile.Command{{Kind: meanwhile.CommandStop, State: meanwhile.CommandDelivered, SettledAt: noon}}
	docs.State, docs.Activity = meanwhile.StateCancelled, nil
	step("its end, and what happened during it", nil)

	source.refusal = errors.New("no history")
	explore.Checkin.Report = &meanwhile.Report{Current: "Checking the wording.", At: noon}
	step("a report without history", nil)
	golden(t, "plain", strings.Join(transcript, "\n"))
}

func TestPlainTextStaysText(t *testing.T) {
	agents, entries := hostile()
	n := narrator{Options: Options{Source: &fake{agents: agents, history: entries}}, now: time.Now}
	for _, u := range []update{{}, {snapshot: meanwhile.Snapshot{Agents: agents}}, {err: errors.New(agents[0].Label)}} {
		for _, line := range n.tell(t.Context(), u) {
			wantInert(t, line)
		}
	}
}

func TestFollowNoticesASourceThatHangsAndItsReturn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, hung := time.Now(), false
		source := &fake{snapshot: func(ctx context.Context, q wire.Query) (meanwhile.Snapshot, error) {
			if hung || q.After != nil {
				<-ctx.Done()
				return meanwhile.Snapshot{}, ctx.Err()
			}
			return meanwhile.Snapshot{}, nil
		}}
		var got []string
		for _, err := range (Options{Source: source}).feed().Snapshots(t.Context()) {
			got = append(got, fmt.Sprint(time.Since(start).Truncate(time.Second), " ", err == nil))
			hung = len(got) == 2
			if len(got) == 4 {
				break
			}
		}
		// Quiet is not stale; no answer is.
		if want := []string{"0s true", "3s true", "9s false", "9s true"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
