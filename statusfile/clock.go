package statusfile

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

const (
	day = 24 * time.Hour
	// slack is how far before Started a time of day may be and still count as
	// the same day. Agents often note the first step's time before Started.
	slack = time.Hour
)

// bareTime strips decoration from a time, and returns "" for a placeholder.
func bareTime(text string) string {
	text = strings.ToUpper(strings.Trim(text, "*_`~ "))
	if markdown.Empty(text) || text == "N/A" || text == "TBD" {
		return ""
	}
	text, _, _ = strings.Cut(text, " (")
	return strings.Join(strings.Fields(text), " ")
}

// parseDate reads a time with its date. One without a zone is in zone. Forms
// such as 01/02/2026 are refused: they name two days.
func parseDate(text string, zone *time.Location) (time.Time, bool) {
	if len(text) < len(time.DateOnly) {
		return time.Time{}, false
	}
	text = strings.ReplaceAll(text, "/", "-")
	if len(text) > 10 && text[10] == ' ' {
		text = text[:10] + "T" + text[11:]
	}
	text = strings.ReplaceAll(text, " ", "")
	for _, name := range [...]string{"UTC", "GMT"} {
		if before, ok := strings.CutSuffix(text, name); ok {
			text = before + "Z"
		}
	}
	for _, layout := range [...]string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T3:04:05PM", "2006-01-02T3:04PM", time.DateOnly} {
		for _, offset := range [...]string{"Z07:00", "Z0700", "Z07"} {
			// Parsing in UTC keeps the offset fixed; Parse would adopt the
			// reader's zone, and its daylight saving, when the offsets agree.
			if t, err := time.ParseInLocation(layout+offset, text, time.UTC); err == nil {
				return t, true
			}
		}
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseClock(text string) (time.Time, bool) {
	for _, layout := range [...]string{time.TimeOnly, "15:04", "3:04:05 PM", "3:04 PM", "3:04:05PM", "3:04PM"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// readTime reads a full timestamp, or a time of day that it dates from the run.
func (v *view) readTime(text string, line int) time.Time {
	bare := bareTime(text)
	if bare == "" {
		return time.Time{}
	}
	anchor := v.startedAt
	if end := cmp.Or(v.updatedAt, v.written); anchor.IsZero() && !end.IsZero() {
		anchor = end.Add(2*slack - day)
	}
	zone := time.Local
	if !anchor.IsZero() {
		zone = anchor.Location()
	}
	if t, ok := parseDate(bare, zone); ok {
		return t
	}
	if before, utc := strings.CutSuffix(strings.Replace(bare, " UTC", "Z", 1), "Z"); utc {
		bare, anchor = before, anchor.UTC()
	}
	clock, ok := parseClock(bare)
	switch {
	case !ok:
		v.warn(line, codeTimestamp, "cannot read the time %q; write 2026-01-31T14:30:00Z, or 14:30:00 in a table", text)
		return time.Time{}
	case v.startedAt.IsZero() && v.updatedAt.IsZero() && !v.undated:
		v.undated = true
		v.warn(line, codeTimestamp, "the day of %q and later times is not known; write Started as 2026-01-31T14:30:00Z", text)
	}
	if anchor.IsZero() {
		return time.Time{}
	}
	t := dated(clock, anchor)
	if next := t.AddDate(0, 0, 1); t.Before(anchor.Truncate(time.Minute)) && !next.After(v.updatedAt) {
		return next
	}
	return t
}

// dated returns the first moment from slack before anchor that shows clock.
func dated(clock, anchor time.Time) time.Time {
	from := anchor.Add(-slack)
	y, m, d := from.Date()
	t := time.Date(y, m, d, clock.Hour(), clock.Minute(), clock.Second(), 0, from.Location())
	if t.Before(from) {
		return t.AddDate(0, 0, 1)
	}
	return t
}

// stamp formats a table time. It adds the date only when the time of day
// would be read back as another moment, as in a run resumed two days later.
func (v *view) stamp(now time.Time) string {
	if v.startedAt.IsZero() {
		return now.Format(time.RFC3339)
	}
	now = now.Truncate(time.Second).In(v.startedAt.Location())
	if now.Before(v.startedAt.Truncate(time.Second)) || !dated(now, v.startedAt).Equal(now) {
		return now.Format(time.RFC3339)
	}
	return now.Format(time.TimeOnly)
}

func formatDuration(d time.Duration) string {
	s := int(max(d, 0) / time.Second)
	switch {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	}
	return fmt.Sprintf("%dh%02dm%02ds", s/3600, s/60%60, s%60)
}
