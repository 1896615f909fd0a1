package view

import (
	"math"
	"strconv"
	"time"

	"github.com/meanwhile/meanwhile"
)

// Activity is the row for a: what the agent is waiting for, and for how long.
// It has no timer if a does not say when the phase began.
func (v View) Activity(a meanwhile.Activity) string {
	return v.fit(v.activityRow(a), v.room())
}

func (v View) activityRow(a meanwhile.Activity) row {
	r := row{timer: v.timer(a.Since)}
	switch a.Phase {
	case meanwhile.PhaseStarting:
		r.forms = []string{v.say("starting")}
	case meanwhile.PhaseWaitingModel:
		r.forms = []string{v.say("waiting-model"), v.say("verb.waiting")}
	case meanwhile.PhaseThinking:
		r.forms = []string{v.say("thinking")}
	case meanwhile.PhaseTool:
		r.forms = v.callForms(a.Tool, a.About)
	case meanwhile.PhasePreparing:
		r.forms = []string{v.say("preparing"), v.say("preparing.brief")}
	case meanwhile.PhaseRetrying:
		r.forms = v.retryForms(a)
	case meanwhile.PhaseCompacting:
		r.forms = v.compactForms(a.Reason)
	case meanwhile.PhaseRecovering:
		r.forms = []string{v.say("recovering"), v.say("recovering.brief")}
	case meanwhile.PhaseWaitingSubagents:
		r.forms, r.style = v.subagentForms(a)
	case meanwhile.PhaseWaitingBackground:
		r.forms = v.backgroundForms(a.Tool, a.About)
	default:
		r.forms = []string{v.fallback(a.Mode)}
	}
	if left := a.LimitResetsAt.Sub(v.Now); left > 0 {
		r.facts = []fact{{v.say("limit", "time", v.rough(left)), v.say("limit.brief", "time", v.rough(left)), true}}
	}
	return r
}

func (v View) fallback(mode string) string {
	switch mode {
	case "plan":
		return v.say("planning")
	case "goal":
		return v.say("goal")
	default:
		return v.say("working")
	}
}

func (v View) compactForms(reason string) []string {
	long, brief := v.say("compacting"), v.say("compacting.brief")
	reason = cleanName(reason)
	switch reason {
	case "":
		return []string{long, brief}
	case "manual":
		reason = v.say("reason.manual")
	case "threshold":
		reason = v.say("reason.threshold")
	case "overflow":
		reason = v.say("reason.overflow")
	case "auto":
		reason = v.say("reason.auto")
	}
	return []string{
		v.bracketed(long, reason),
		v.bracketed(brief, reason),
		long,
		brief,
	}
}

func (v View) retryForms(a meanwhile.Activity) []string {
	head := v.say("retrying")
	if left := v.untilRetry(a); left > 0 {
		head = v.say("retrying.in", "time", v.Duration(left))
	}
	var attempt string
	if a.Attempt > 0 {
		attempt = v.say("attempt", "n", strconv.Itoa(a.Attempt))
	}
	var forms []string
	for _, cause := range v.causeForms(a.Error) {
		forms = append(forms, Join(head, attempt, cause))
	}
	return append(forms, Join(head, attempt), head, v.say("retrying"))
}

// untilRetry is rounded up, so that the countdown never reads 0s.
func (v View) untilRetry(a meanwhile.Activity) time.Duration {
	const longest = math.MaxInt64 / 2 // leaves room to round
	left := time.Duration(min(max(a.RetryDelayMs, 0), longest/int64(time.Millisecond))) * time.Millisecond
	switch {
	case !a.RetryAt.IsZero():
		left = min(a.RetryAt.Sub(v.Now), longest)
	case !a.Since.IsZero():
		left -= max(v.Now.Sub(a.Since), 0)
	}
	return (left + time.Second - 1).Truncate(time.Second)
}

func (v View) causeForms(e *meanwhile.RetryError) []string {
	if e == nil {
		return nil
	}
	var forms []string
	var status string
	if e.ProviderStatus > 0 {
		status = strconv.Itoa(e.ProviderStatus)
	}
	switch code, message := cleanName(e.Code), clean(e.Message); {
	case code != "" && status != "" && code != status:
		forms = []string{v.bracketed(code, status), code}
	case code != "":
		forms = shorter(code)
	case message != "":
		forms = shorter(message)
	}
	if status != "" {
		forms = append(forms, status)
	}
	return forms
}
