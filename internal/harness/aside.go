package harness

import (
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
)

// AsideReply is what came of an aside, as a shim tells it.
type AsideReply struct {
	Text string `json:"text,omitempty"`
	// Called says that the model called a tool, which was not run.
	Called bool `json:"called,omitempty"`
	Failed bool `json:"failed,omitempty"`
	// InputTokens includes CachedTokens.
	InputTokens  int64 `json:"inputTokens,omitempty"`
	CachedTokens int64 `json:"cachedTokens,omitempty"`
	OutputTokens int64 `json:"outputTokens,omitempty"`
}

// Answered adds the end of an aside. Of one for a check-in only that is kept.
func (b Builder) Answered(id string, question bool, r AsideReply) {
	e := b.Inferred(time.Time{}).Add(event.KindAsideEnd)
	e.Call = id
	e.InputTokens, e.CachedTokens, e.OutputTokens = max(r.InputTokens, 0), max(r.CachedTokens, 0), max(r.OutputTokens, 0)
	switch {
	case r.Failed:
		e.Reason = "error"
	case r.Called:
		e.Reason = "tool-call"
	case strings.TrimSpace(r.Text) == "":
		e.Reason = "empty"
	case question:
		e.Answer = Clip(r.Text)
	default:
		e.Reading = new(b.reader().Text(Clip(r.Text)))
	}
}
