package statusfile

import (
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/markdown"
)

// A Status is in its canonical spelling, however the file spells it.
type Status string

// The statuses. A step or sub-step has one of the first seven. A whole run is
// InProgress, Done, Failed or Blocked. An output file is NotStarted, Partial or
// Complete.
const (
	Pending    Status = "PENDING"
	InProgress Status = "IN_PROGRESS"
	Complete   Status = "COMPLETE"
	Skipped    Status = "SKIPPED"
	Failed     Status = "FAILED"
	Blocked    Status = "BLOCKED"
	Retrying   Status = "RETRYING"
	Done       Status = "DONE"
	NotStarted Status = "NOT_STARTED"
	Partial    Status = "PARTIAL"
	Unknown    Status = "UNKNOWN" // unreadable; never written
)

func (s Status) running() bool  { return s == InProgress || s == Retrying }
func (s Status) halted() bool   { return s == Failed || s == Blocked }
func (s Status) finished() bool { return s == Complete || s == Skipped }

const stepStatuses = "PENDING, IN_PROGRESS, COMPLETE, SKIPPED, FAILED, BLOCKED or RETRYING"

func stepStatus(text string) Status {
	if s, _ := readStatus(text); s != Partial {
		return s
	}
	return Unknown
}

func runStatus(text string) Status {
	switch s := stepStatus(text); s {
	case Complete:
		return Done
	case Retrying:
		return InProgress
	default:
		return s
	}
}

func outputStatus(text string) Status {
	switch markdown.Key(text) {
	case "written", "created", "updated":
		return Complete
	}
	switch s, _ := readStatus(text); s {
	case Pending:
		return NotStarted
	case InProgress:
		return Partial
	default:
		return s
	}
}

// readStatus reads the status that opens text, and returns any prose after it.
func readStatus(text string) (Status, string) {
	if s := Status(text); s == Pending || s.running() || s.halted() || s.finished() {
		return s, ""
	}
	if before, rest, ok := strings.Cut(text, "~~"); ok {
		_, after, _ := strings.Cut(rest, "~~")
		text = before + after
	}
	symbol := symbolStatus(text)
	words := strings.Fields(markdown.Key(strings.TrimPrefix(strings.ToLower(text), "[x]")))
	status, rest := leadingStatus(words)
	switch {
	case status == Unknown:
		// Beside a symbol, only prose in brackets or after a dash is an aside:
		// "✅ not yet" is not COMPLETE.
		aside := strings.IndexAny(text, "(—–-:")
		if len(words) == 0 || aside > 0 && markdown.Key(text[:aside]) == "" {
			return symbol, strings.Join(words, " ")
		}
	case status == Complete && (symbol == Failed || symbol == Pending),
		len(rest) == 0 && strings.Contains(text, "?"),
		contradicts(status, rest, text):
		return Unknown, ""
	}
	return status, strings.Join(rest, " ")
}

// contradicts spots a second status, as in "FAILED (retrying)" or a template's
// "IN_PROGRESS / DONE". "COMPLETE: failed tests fixed" is only prose.
func contradicts(first Status, rest []string, text string) bool {
	if len(rest) > 0 && slices.Contains([]string{"or", "then", "now"}, rest[0]) {
		rest = rest[1:]
	}
	second, prose := leadingStatus(rest)
	return second != Unknown && second != first && (len(prose) == 0 || strings.ContainsAny(text, "/|→>"))
}

func leadingStatus(words []string) (Status, []string) {
	for n := min(len(words), 3); n > 0; n-- {
		if s := phraseStatus(strings.Join(words[:n], " ")); s != Unknown {
			return s, words[n:]
		}
	}
	return Unknown, words
}

func phraseStatus(phrase string) Status {
	switch phrase {
	case "pending", "not started", "not yet started", "notstarted", "todo", "to do", "queued", "planned":
		return Pending
	case "in progress", "inprogress", "running", "active", "wip", "ongoing", "working", "started":
		return InProgress
	case "complete", "completed", "done", "finished", "success", "successful", "succeeded", "passed", "pass", "ok":
		return Complete
	case "skipped", "skip":
		return Skipped
	case "failed", "fail", "failure", "error", "errored":
		return Failed
	case "blocked":
		return Blocked
	case "retrying", "retry":
		return Retrying
	case "partial", "partially complete", "partially completed", "partially done":
		return Partial
	}
	return Unknown
}

// symbolStatus leaves out the hourglass, pause and roadworks signs: each is in
// use for more than one status.
func symbolStatus(text string) Status {
	switch strings.ToLower(text) {
	case "[x]":
		return Complete
	case "[ ]":
		return Pending
	}
	found := Unknown
	for _, r := range text {
		var s Status
		switch r {
		case '✅', '✔', '✓', '☑':
			s = Complete
		case '❌', '✖', '✗', '✘':
			s = Failed
		case '🔄', '▶', '🏃':
			s = InProgress
		case '⬜', '☐', '⚪', '○', '🔲':
			s = Pending
		case '⏭', '⏩':
			s = Skipped
		case '🚫', '⛔', '🛑':
			s = Blocked
		case '🔁':
			s = Retrying
		default:
			continue
		}
		if found != Unknown && found != s {
			return Unknown
		}
		found = s
	}
	return found
}
