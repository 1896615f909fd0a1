// Package view turns agents into text for a terminal: rows, cards, status
// lines and trees. It does no I/O and reads no clock.
//
// Every string in its input is untrusted and is stripped of escapes, control
// characters and line breaks. meanwhile's observations are stated as facts,
// never as verdicts, and are kept apart from the agent's own words.
package view

import (
	"fmt"
	"math"
	"time"
)

// View is how and when to render. No line that it returns is wider than Width.
type View struct {
	// Language is a POSIX locale or a BCP 47 tag. An unknown one is English.
	Language string
	// Width is in terminal cells. Zero or less is unlimited.
	Width int
	// Lines is the most that a status line may take: three at least, or zero for six.
	Lines int
	// Color allows bold, dim and the basic ANSI colours.
	Color bool
	// Now is the moment that timers are read at.
	Now time.Time
	// Codes gives the reasons in a history by the codes that the docs list, and marks an inferred phase.
	Codes bool
}

// Duration formats d as a timer: 0s, 12s, 4m02s, 1h04m. Negative is 0s. The
// units are the same in every language, so that a timer always fits its row.
func (v View) Duration(d time.Duration) string {
	s := int64(max(d, 0) / time.Second)
	switch {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
}

// rough is Duration without the seconds after the first minute, so that only
// one figure in a row keeps ticking.
func (v View) rough(d time.Duration) string {
	if d >= time.Minute && d < time.Hour {
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return v.Duration(d)
}

// timer is the time since t, or "" when t is unknown.
func (v View) timer(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return v.Duration(v.Now.Sub(t))
}

// age is the rough time since t, or "" when t is unknown.
func (v View) age(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return v.rough(v.Now.Sub(t))
}

// room is the cells available to a line. Unlimited is a large number, so that
// layouts need no second case.
func (v View) room() int {
	if v.Width <= 0 {
		return math.MaxInt32
	}
	return min(v.Width, math.MaxInt32)
}

func (v View) within(width int) View {
	v.Width = width
	return v
}

func (v View) plain() View {
	v.Color = false
	return v
}

// style is the parameter of an SGR sequence.
type style string

// Yellow, white and the bright colours are left out: they vanish on a light
// background.
const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	magenta style = "35"
	cyan    style = "36"
)

func (v View) paint(st style, s string) string {
	if !v.Color || st == plain || s == "" {
		return s
	}
	return "\x1b[" + string(st) + "m" + s + "\x1b[0m"
}

// ago is like "4m02s ago".
func (v View) ago(at time.Time) string { return v.say("ago", "time", v.Duration(v.Now.Sub(at))) }

// roughlyAgo is like "4m ago", or "" when t is unknown.
func (v View) roughlyAgo(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return v.say("ago", "time", v.age(t))
}
