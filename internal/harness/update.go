package harness

import (
	"regexp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// Update adds what an agent has told a progress tool of the harness's own, if
// it passes as a report. One that does not is no bad answer, since nobody
// asked. The call is still a call, and is added like any other.
func (b Builder) Update(id string, r meanwhile.Report) {
	reading := b.readReport(r)
	if reading.Report != nil {
		b.Once(meanwhile.KindReport, id).Reading = &reading
	}
}

// UpdateText is Update for a tool that takes one text. Unless that has the
// labels of a check-in, its first sentence is Current, and the rest Found.
func (b Builder) UpdateText(id, text string) {
	text = Clip(text)
	if labelled := b.reader().Text(text); labelled.Report != nil {
		b.Update(id, *labelled.Report)
		return
	}
	// Scrubbing comes first: a secret cut in two would no longer be recognised.
	text = b.reader().Scrubber.Line(text, 8*redact.FieldLimit)
	if end := regexp.MustCompile(`[.!?] |[。！？]`).FindStringIndex(text); end != nil {
		b.Update(id, meanwhile.Report{Current: text[:end[1]], Found: text[end[1]:]})
	}
}
