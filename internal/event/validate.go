package event

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
)

func (e *Event) validate() error {
	switch {
	case e.Agent == "":
		return errors.New(`the event has no "agent"`)
	case e.Kind == "":
		return errors.New(`the event has no "kind"`)
	case !plainID(e.Agent):
		return fmt.Errorf(`"agent" must be one line of plain text, %d bytes at most`, maxID)
	case !plainID(e.Parent):
		return fmt.Errorf(`"parent" must be one line of plain text, %d bytes at most`, maxID)
	case e.Parent == e.Agent:
		return errors.New("an agent cannot be its own parent")
	case len(e.Project) > maxProject:
		return fmt.Errorf(`"project" is longer than %d bytes`, maxProject)
	case e.Policy != nil && len(e.Policy.Feature) > maxID:
		return fmt.Errorf(`the policy's "feature" is longer than %d bytes`, maxID)
	case len(e.Text) > MaxSize:
		return ErrTooLarge
	case !e.At.IsZero() && (e.At.Unix() < 0 || e.At.UTC().Year() > 9000):
		return errors.New(`"at" must lie between the years 1970 and 9000`)
	case max(e.InputTokens, e.CachedTokens, e.OutputTokens) > math.MaxInt32:
		return errors.New("a token count is too large for one model call")
	case !(e.CostUSD >= 0 && e.SessionCostUSD >= 0 && max(e.CostUSD, e.SessionCostUSD) < 1e9):
		return errors.New(`"costUsd" must be an amount from zero up`)
	case min(e.Added, e.Removed) < 0 || max(e.Added, e.Removed) > math.MaxInt32:
		return errors.New(`"added" and "removed" must be counts of lines`)
	case e.LimitResetsAt.UTC().Year() > 9000 || e.LimitResetsAt.Before(time.Time{}):
		return errors.New("a rate limit's reset is no date")
	case e.PID < 0 || e.PID > math.MaxInt32:
		return errors.New(`"pid" is not a process id`)
	case e.Attempt < 0 || e.RetryDelayMs < 0 || min(e.InputTokens, e.CachedTokens, e.OutputTokens) < 0:
		return errors.New("attempts, delays and token counts cannot be negative")
	}
	if e.Kind == meanwhile.KindEnd && e.Outcome != oneOf(e.Outcome, meanwhile.StateDone, meanwhile.StateFailed, meanwhile.StateCancelled) {
		return errors.New(`"outcome" must be done, failed or cancelled`)
	}
	if p := e.Policy; p != nil && p.Scope != oneOf(p.Scope, meanwhile.ScopeSubagents, meanwhile.ScopeAll) {
		return errors.New(`the policy's "scope" must be subagents or all`)
	}
	if p := e.Policy; p != nil && p.Via != oneOf(p.Via, meanwhile.ViaAuto, meanwhile.ViaReminder, meanwhile.ViaAside) {
		return errors.New(`the policy's "via" must be auto, reminder or aside`)
	}
	if p := e.Policy; p != nil && p.Detail != oneOf(p.Detail, meanwhile.DetailMinimal, meanwhile.DetailStandard, meanwhile.DetailFull) {
		return errors.New(`the policy's "detail" must be minimal, standard or full`)
	}
	return nil
}

func plainID(id string) bool {
	return len(id) <= maxID && !strings.ContainsAny(id, "\n\t") && redact.Plain(id) == id
}
