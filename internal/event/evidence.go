package event

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/redact"
)

const (
	aboutLimit = 160
	liveLimit  = 240
	// maxFiles bounds the files of one call; the rest are not counted.
	maxFiles = 1000
)

// Live is the text that may be shown and must never reach a disk or another machine.
type Live struct {
	// Said, on text and finishing, is the end of what the agent said.
	Said string `json:"said,omitempty"`
	// LastLine is for KindOutput.
	LastLine string `json:"lastLine,omitempty"`
	// Command, on input-needed, is the one that the user is asked about.
	Command string `json:"command,omitempty"`
}

// File is one that a call has changed.
type File struct {
	// Key is a hash of its absolute path, so that the same name in two worktrees is two files.
	Key string `json:"key"`
	// Path is within the project, and empty for a file outside it.
	Path string `json:"path,omitempty"`
}

// Locate returns a path as an absolute one and, unless it lies outside the project, as one within that.
func Locate(project, path string) (absolute, within string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(project, path)
	}
	path = filepath.Clean(path)
	if within, err := filepath.Rel(project, path); err == nil && filepath.IsLocal(within) {
		return path, filepath.ToSlash(within)
	}
	return path, ""
}

// LastWords returns the last paragraph of text, scrubbed, unless the reading
// shows a check-in, which has its card, or an echo, which may be of the prompt.
func LastWords(text string, reading checkin.Reading, s *redact.Scrubber) string {
	if reading.Verdict == checkin.Useful || reading.Verdict == checkin.Echo || strings.HasSuffix(text, checkin.ClipMark) {
		return ""
	}
	return lastPart(text, "\n\n", s)
}

// LastLine returns the last line of a call's output that is not blank, scrubbed.
// The output must be whole lines. Each redrawing of a progress bar counts as one.
func LastLine(output string, s *redact.Scrubber) string {
	return lastPart(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(output), "\n", s)
}

// lastPart returns what follows the last separator, and as much before it as the scrubber needs.
func lastPart(text, separator string, s *redact.Scrubber) string {
	text = strings.TrimSpace(redact.Plain(text))
	start := max(0, strings.LastIndex(text, separator))
	for _, block := range s.Blocks(text) {
		if block.Start < start && start < block.End {
			start = block.Start
		}
	}
	// A secret may be known only by the name that ends the part before.
	if before := strings.TrimSpace(text[:start]); strings.HasSuffix(before, ":") || strings.HasSuffix(before, "=") {
		start = max(0, strings.LastIndex(before, "\n"))
	}
	return s.Line(text[start:], liveLimit)
}

func (e *Event) prepareEvidence(s *redact.Scrubber) {
	e.About, e.Branch = s.Line(e.About, aboutLimit), s.Name(e.Branch)
	e.Title, e.Repository = s.Line(e.Title, labelLimit), redact.Plain(e.Repository[:min(len(e.Repository), maxProject)])
	if e.Terminal != nil {
		t := *e.Terminal
		t.Place, t.Pane, t.Socket = s.Name(t.Place), s.Name(t.Pane), redact.Plain(t.Socket[:min(len(t.Socket), maxProject)])
		e.Terminal = &t
	}
	e.Changed = slices.Clone(e.Changed)
	for _, path := range e.Files[:min(len(e.Files), maxFiles)] {
		if path != "" {
			absolute, within := Locate(s.Project(), path)
			e.Changed = append(e.Changed, File{absolute, within})
		}
	}
	e.Files, e.Changed = nil, e.Changed[:min(len(e.Changed), maxFiles)]
	for i, f := range e.Changed {
		e.Changed[i] = File{token(f.Key), s.Line(f.Path, liveLimit)}
	}
	if e.Policy != nil {
		e.Limit(e.Policy.Detail)
	}
	e.Live = Live{s.Line(e.Said, liveLimit), s.Line(e.LastLine, liveLimit), s.Line(e.Command, liveLimit)}
}

// Limit takes out of e what a level of detail does not allow.
func (e *Event) Limit(level meanwhile.Detail) {
	if level != meanwhile.DetailFull {
		e.LastLine, e.Command = "", ""
	}
	if level != meanwhile.DetailMinimal {
		return
	}
	e.About, e.Branch, e.Title, e.Said, e.Changed = "", "", "", "", slices.Clone(e.Changed)
	for i := range e.Changed {
		e.Changed[i].Path = ""
	}
}
