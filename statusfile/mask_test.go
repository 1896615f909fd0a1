package statusfile

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

// FuzzTextStaysText puts a text in every place that takes one.
func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		`<img src=x onerror="alert(1)">`, "![a](https://example.test/b) www.example.test", "a `<b>` c", `\<b>`,
		"&lt;b&gt; &amp;lt; &#60; a && b; FAIL&#69;D", "<!-- a | b -->",
	} {
		f.Add(seed)
	}
	live := regexp.MustCompile(`<|\]\(|://|www\.|\\&#?\w+;`)
	f.Fuzz(func(t *testing.T, text string) {
		text = cleanName("a " + text + " z")
		var file File
		must(t, file.Start(Plan{Agent: text, Feature: text, Steps: []Step{{ID: text, Name: text}}}, later()))
		must(t, file.Begin("1", "", later()))
		must(t, file.Sub(text, Complete, text, later()))
		must(t, file.Retry(text, text, later()))
		must(t, file.Output(text, Complete, text, later()))
		must(t, file.Decide(text, text, later()))
		must(t, file.Done(text, later()))
		if found := live.Find(file.Bytes()); found != nil {
			t.Errorf("%q is live in %s", found, file.Bytes())
		}
		s := mustParse(t, string(file.Bytes())).State()
		step := s.Steps[0]
		for i, got := range []string{
			s.Agent, s.Feature, step.ID, step.Name, step.Notes, step.SubSteps[0].Name, step.SubSteps[0].Detail,
			s.Errors[0].Error, s.Outputs[0].File, s.Decisions[0].Reasoning, file.Transitions()[0].SubStep,
		} {
			if got != text {
				t.Errorf("text %d is read back as %q, not %q", i, got, text)
			}
		}
		// Markdown, unlike HTML, knows no reference without a semicolon.
		rendered := regexp.MustCompile(`&#?\w+;`).ReplaceAllStringFunc(mask(text), html.UnescapeString)
		if rendered != text || mask(text) != text && strings.Contains(mask(text), "`") {
			t.Errorf("%q does not render as %q", mask(text), text)
		}
	})
}
