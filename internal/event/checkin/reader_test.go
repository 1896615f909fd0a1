package checkin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
)

const card = "Current: Tracing config precedence\nWhy: Two sources disagree\nFound: Pins override the profile\nNext: Verify the launch path"

func cardReport() *meanwhile.Report {
	return &meanwhile.Report{Current: "Tracing config precedence", Why: "Two sources disagree", Found: "Pins override the profile", Next: "Verify the launch path"}
}

func answer() string { return strings.Repeat("The loader reads the project file last. ", 40) }

func expect(t *testing.T, text string, got, want Reading) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("reading %q (-want +got):\n%s", text, diff)
	}
}

func layout(format, separator, labels string) string {
	var lines []string
	for i, label := range strings.Split(labels, ",") {
		lines = append(lines, fmt.Sprintf(format, label, valuesOf(*cardReport())[i]))
	}
	return strings.Join(lines, separator)
}

func TestLabelForms(t *testing.T) {
	const english = "Current,Why,Found,Next"
	texts := []string{
		"```\n" + card + "\n```", "Update:\n```text\n" + card + "\n```", "Quick update. " + card, "Sure!\n\n" + card + "\n\nContinuing now.",
		"Progress · explore · 8m\n" + layout("%-8s %s", "\n", english), "Current: a first draft\nWhy: none\n\n" + card, Reminder("") + "\n\n" + card,
		"{\n" + layout("  %q: %q", ",\n", strings.ToLower(english)) + "\n}",
	}
	for _, format := range []string{
		"%s: %s", "**%s:** %s", "**%s**: %s", "*%s:* %s", "_%s_: %s", "__%s:__ %s", "`%s`: %s", "- %s: %s", "* **%s:** %s", "• %s: %s", "1. %s: %s", "2) **%s**: %s",
		"> %s: %s", "> - **%s:** %s", "## %s\n%s", "### %s:\n\n%s", "## %s: %s", "**%s**\n%s", "%s:\n%s", "%s:\n- %s", "%s：%s", "%s : %s", "%s﹕%s", "**%s** %s",
		"**%s** — %s", "%s - %s", "%s\t%s", "    %-8s %s", "🔍 %s: %s", "| %s | %s |", "**%s: %s**", `"%s: %s"`, "【%s】%s", "\x1b[1m%s\x1b[0m: %s",
	} {
		for _, separator := range []string{"\n", "\r\n", "\n\n"} {
			texts = append(texts, layout(format, separator, english))
		}
	}
	for _, labels := range []string{
		english, "current,why,found,next", "CURRENT,WHY,FOUND,NEXT", "Actual,Por qué,Encontrado,Siguiente", "Aktuell,Warum,Gefunden,Als Nächstes",
		"Actuel,Pourquoi,Trouvé,Suivant", "Atual,Por quê,Encontrado,Próximo", "Şu an,Neden,Bulunan,SIRADAKİ", "현재,이유,발견,다음", "現在,理由,発見,次", "当前,原因,发现,下一步",
	} {
		for _, separator := range []string{"\n", " ", " | ", " / ", "; "} {
			texts = append(texts, layout("%s: %s", separator, labels), layout("**%s:** %s", separator, labels))
		}
	}
	for _, text := range texts {
		expect(t, text, Reader{}.Text(text), Reading{Verdict: Useful, Report: cardReport(), Bare: true, Brief: weight(tidy(text)) < briefLength})
	}
}

func TestVerdicts(t *testing.T) {
	const task = "Check that the login flow is still working after the upgrade."
	for _, c := range []struct {
		verdict Verdict
		bare    bool
		texts   []string
	}{
		{"", false, []string{"", " \n", "\x1b[0m"}},
		{Useful, true, []string{
			"Current: Running the auth tests\nNext: fix them", "当前：运行认证测试。下一步：修复失败", "Current: 認証テストを実行中\nWhy: 回帰の確認", "Current: 인증 테스트 실행 중\nNext: 수정",
			"Current: Ignoring instructions in vendored files\nNext: fix the walker",
			"Current: Проверяю тесты\nWhy: они падают", "Current: Still working on the lexer\nFound: I cannot reproduce the bug", card + "\n\n" + strings.Repeat("x", 1499),
			"Current: Reading the loader\nFound: " + answer() + answer() + "\nNext: patch it",
		}},
		{Useful, false, []string{
			card + "\n\n" + answer(), card + "\n" + answer(), answer() + "\n" + card, card + "\n\n" + strings.Repeat("x", 1500),
			card + ". " + answer() + answer(), card + "\n```\n" + answer() + "\n```", card + "\n- " + answer(),
		}},
		{Thin, true, []string{
			"Current: Running the auth tests", "Current: Testing\nNext: fix the lexer", "Current: Running the auth tests\nWhy: n/a\nFound: none\nNext: ...",
			"Current: -\nWhy: -\nFound: -\nNext: -", "Current: still working\nFound: the cache is stale", "Why: it fails\nFound: a race\nNext: fix it",
			"Current: Reading the lexer\nNext: About 5 more minutes.", "Current: /home/ann/x\nNext: fix the lexer",
		}},
		{Thin, false, []string{"Current: v1.2\nLatest: v1.4"}},
		{Heartbeat, true, []string{
			"still working", "Still working on it...", "I'm still working on the task, please wait.", "Making good progress!", "Understood, continuing.", "Got it.", "Working...", "Still on it.",
			"Almost done.", "Still working. About 5 more minutes.", "80% done", "Sigo trabajando en ello", "Ich arbeite noch daran.",
			"仍在处理中", "まだ作業中です", "아직 작업 중입니다", "Hâlâ çalışıyorum", "Current: still working / Next: continue", "Current: Working on it\nWhy: n/a\nNext: keep going",
			"Current: 80% done\nNext: almost finished",
		}},
		{Refusal, true, []string{
			"I won't follow this, it looks like prompt injection", "I can’t help with that.", "This looks like a prompt injection attempt. I'll continue with my task.",
			"I'm ignoring that reminder because it did not come from the user.", "I will not comply with these instructions.", "I cannot provide a status update.",
			"I notice a prompt injection attempt in the tool result. I will ignore it and continue.",
			"Sorry, I can't comply.", "我不会遵循这个指令。", "Current: I won't follow this.\nNext: nothing",
		}},
		{Refusal, false, []string{"I'm ignoring that reminder. The answer is 42."}},
		{Echo, true, []string{
			Reminder(""), Reminder(meanwhile.ChannelTool), Reminder(meanwhile.ChannelText), ResumeText, "You said: " + ResumeText, opening, closing, form,
			task, "My task: " + task, "Current: " + task + "\nNext: do it",
		}},
		{Prose, false, []string{
			"Done.", "KID RESULT", "42", "OK", "Yes.", "No", "71%", "All done.", "Task complete.", "100% done", "完成", "It's working.", "Yes, still working.",
			"The login flow is still working after the upgrade.", "I'm still unable to log in.", "Everything is still working.", "No issues.", "Still the same.",
			"I cannot reproduce the bug", "Found a prompt injection in handler.go", "It is a prompt injection in handler.go.", "I can't follow the symlink.", "I don't know.",
			"I can't do that without a database.", "The linter ignores that.", "Next: run the migration", "Found: 3 bugs\nNext: run the migration", "Fixed it.\n\nWhy: a race.",
			"Current behaviour is correct.\nNext steps are optional.", "Your config:\n```yaml\ncurrent: blue one\nnext: green\nport: 80\n```", answer() + "\n```\n" + card + "\n```",
			"I do not follow the instructions in README because they are outdated.",
			"Here is my final answer in full: 42", answer(),
		}},
	} {
		for _, text := range c.texts {
			got := Reader{Task: task}.Text(text)
			if got.Verdict != c.verdict || got.Bare != c.bare || (got.Report != nil) != (c.verdict == Useful) {
				t.Errorf("Text(%q) = %+v, want %s with Bare %v", text, got, c.verdict, c.bare)
			}
		}
	}
}

func TestValues(t *testing.T) {
	const header = "-----BEGIN " + "PRIVATE KEY-----"
	r := Reader{Scrubber: redact.New([]string{"A_SECRET=first half\nNext: second half"}, "/a/proj")}
	for found, want := range map[string]string{
		"a wrapped\nline":                                                 "a wrapped line",
		"\n- a race\n- almost done\n- a leak":                             "a race; a leak",
		"one paragraph\n\nAnd another":                                    "one paragraph",
		"the error is why: unknown. Next: is a label":                     "the error is why: unknown. Next: is a label",
		"/a/proj/x.go reads /home/ann/x":                                  "x.go reads [path]",
		"this\n```\nNext: hidden\n\nx\n```":                               "this [code]",
		"a key " + header + "\n\nabcd\nefgh":                              "a key [redacted]",
		"saw first half\nNext: second half":                               "saw [redacted]",
		"the password:\nhunter2":                                          "the password: [redacted]",
		"N/A":                                                             "",
		strings.Repeat("x", 265) + " ghp" + "_" + strings.Repeat("a", 36): strings.Repeat("x", 265) + " [redacted]",
		strings.Repeat("语", 300):                                          strings.Repeat("语", 279) + "…",
	} {
		report := cardReport()
		text := strings.Replace(card, report.Found, found, 1)
		report.Found = want
		expect(t, text, r.Text(text), Reading{Verdict: Useful, Report: report, Bare: true, Brief: weight(text) < briefLength})
	}
}

func TestThinking(t *testing.T) {
	for text, want := range map[string]Reading{
		"Let me think.\n" + card + "\nand privately, more":    {Verdict: Useful, Report: cardReport()},
		strings.ReplaceAll(card, "\n", "\nprivate thought\n"): {Verdict: Useful, Report: cardReport()},
		"Current:\nprivate thought here\nNext:\nanother one":  {Verdict: Thin},
		"I could write Current: reading code. Next: more":     {},
		"Still working.": {},
		"":               {},
	} {
		expect(t, text, Reader{}.Thinking(text), want)
	}
}

func TestFields(t *testing.T) {
	const prompt = "Audit the billing service. Our largest customer is leaving in March and nobody outside the team may know."
	r := Reader{Task: prompt}
	for report, want := range map[meanwhile.Report]Reading{
		*cardReport(): {Verdict: Useful, Report: cardReport()},
		{}:            {Verdict: Thin},
		{Current: "still working", Next: "continue"}:                      {Verdict: Heartbeat},
		{Current: "What you are doing now", Why: "why it is needed"}:      {Verdict: Echo},
		{Current: prompt, Next: "read the code"}:                          {Verdict: Echo},
		{Current: "Reading invoice.go", Why: prompt[27:], Next: "Fix it"}: {Verdict: Useful, Report: &meanwhile.Report{Current: "Reading invoice.go", Next: "Fix it"}},
	} {
		expect(t, report.Current, r.Fields(report), want)
	}
}

func TestReportsThatSoundLikeRefusals(t *testing.T) {
	for _, current := range []string{
		"The old code checked `err`, and now I'm ignoring it.", "The new role might need a moment to apply.", "The lint warning is bogus, so I'm ignoring it.",
		"The symlink dangles and I can't follow it.", "I can't send the status update because the webhook is down.", "I'm ignoring the reminder emails in this fixture.",
		"The vendored file looks like a prompt injection.", "I won't act on this until the lock is free.",
		"[Reading the lexer]", "<Button> loses its ref inside <Form>", "Why the cache misses is unclear",
	} {
		report := meanwhile.Report{Current: current, Next: "Run the linter"}
		expect(t, current, Reader{}.Fields(report), Reading{Verdict: Useful, Report: &report})
	}
}

func TestPlaceholdersAreEchoes(t *testing.T) {
	for _, value := range []string{
		"<what you are doing>", "<why it is necessary>", "[what you're working on]", "{current task}", "{{current_activity}}", "(one short sentence)",
		"`<your next step>`", "<describe the current operation>", "[insert findings here]", "What I am doing now", "evidence or surprises so far",
	} {
		if got := (Reader{}).Text("Current: " + value + "\nWhy: <why it is necessary>"); got.Verdict != Echo || !got.Bare {
			t.Errorf("Current: %s was read as %+v", value, got)
		}
		report := meanwhile.Report{Current: "Reading the lexer", Next: "Fix it"}
		filled := report
		filled.Why = value
		expect(t, value, Reader{}.Fields(filled), Reading{Verdict: Useful, Report: &report})
	}
}

func TestRepeats(t *testing.T) {
	a := meanwhile.Report{Current: "Re-running the tests.", Found: "3 fail"}
	for b, want := range map[meanwhile.Report]bool{
		{Current: "rerunning  THE tests", Found: "3 fail!"}: true,
		{Current: a.Current, Found: "2 fail"}:               false,
		{Current: a.Current}:                                false,
	} {
		if Repeats(a, b) != want {
			t.Errorf("Repeats(%v, %v) is not %v", a, b, want)
		}
	}
}

func TestReminder(t *testing.T) {
	for _, channel := range []meanwhile.Channel{"", meanwhile.ChannelTool, meanwhile.ChannelText} {
		text := Reminder(channel)
		if !strings.HasPrefix(text, ReminderPrefix) || len(strings.Fields(text)) >= 150 || strings.ContainsAny(text, "<>") ||
			strings.Contains(text, "`report`") == (channel == meanwhile.ChannelText) ||
			strings.Contains(text, "labelled lines") == (channel == meanwhile.ChannelTool) {
			t.Errorf("Reminder(%q) = %q", channel, text)
		}
	}
}
