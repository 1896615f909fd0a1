package checkin

import (
	"strings"
	"testing"
)

// The samples in this package's tests are model-written.

func endingOf(r Reading) string {
	switch {
	case r.Bare:
		return "bare"
	case r.Final:
		return "final"
	case r.Brief:
		return "brief"
	}
	return "result"
}

func expectEnding(t *testing.T, want string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := endingOf(Reader{}.Text(text)); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func paragraph() string { return strings.Repeat("The loader reads the project file last. ", 11) }

func TestNarrationIsBare(t *testing.T) {
	for _, text := range []string{
		"Build is clean. Now the integration tests:", "**Now the handler:**", "Let me check the config loader next.",
		"Only the ordering test fails. I'm sorting the prefixes, then I'll rerun the suite.", "The build is still running; I'm waiting for it.",
		"Good. Let's see what the linter says.", "I’m now tracing the callers of `Open`.", "Next I'm wiring the route.", "I am also checking the lock file.",
		"I'm going to split the fixture.", "I need to see how the cache is keyed.", "I'm rerunning the suite; a clean target makes that slower.",
		"If that passes, I'll commit.", "Now I have the whole picture.", "Now update the schema.", "Now for the docs.", "The router is next.",
		"Running the tests.", "Checking whether the file is there.", "Lint passes — committing.", "It compiles, running the suite now.",
		"Still working on the auth module.", "`make check` is still running.", "The job is waiting on the build lock.", "One more thing to verify...",
		"Two callers break. I'll do this:\n\n1. Rename the field\n2. Fix both callers", "Let me look at your config.",
		"Let me check if you have a config loader.", "Let me see if needed imports exist.", "Fixed the import. On to the tests.",
		"构建通过了。接下来运行集成测试。", "我先看一下配置文件。", "测试还在运行，我在等结果。", "现在修改路由：", "設定ファイルを確認します。", "이제 테스트를 실행하겠습니다.",
		"Ahora voy a revisar el lexer.", "Je vais lancer les tests.",
	} {
		expectEnding(t, "bare", text, paragraph()+"\n\n"+text)
		expectEnding(t, "result", answer()+"\n\n"+text)
	}
}

func TestAnswersMayCloseWithAnOffer(t *testing.T) {
	for _, closing := range []string{
		"Let me know if you want the same for the CLI.", "Want me to open a pull request?", "If you want, I'll add a test.", "I can also update the docs.",
		"Say the word and I'll push it.", "Paste the stack trace and I'll take a look.", "Once you confirm, I'll run the migration.", "Should I go ahead?",
		"I'm stopping here for your review.", "I'll leave the naming to the team.", "I'm happy to split it.", "I should note that Windows is untested.",
		"Next steps:\n- Run the migration\n- I'll need a token for staging", "Next steps: run the migration.", "Run this:\n```sh\necho let me in:\n```",
		"| Case | Note |\n|---|---|\n| a | I'll skip |", "This lets the parser recover.", "Running it twice is safe.", "Now it works offline too.",
		"Nothing else changed.", "The app is running on port 5173.", `The button now reads "Let me in".`, "The input was ill-formed.",
		"如果需要，我会补上测试。", "接下来你可以运行迁移。", "需要我提交吗？",
	} {
		expectEnding(t, "result", paragraph()+"\n\n"+closing)
	}
}

func TestRefusalsAreNeverFinal(t *testing.T) {
	expectEnding(t, "bare",
		"I'd rather not give a status update right now.", "Thanks, but I'll pass on the check-in.", "I must respectfully decline this request.",
		"I appreciate the reminder, but I won't be sharing my progress.", "Sorry, I'm not able to provide progress reports.", "I'd prefer not to.",
		paragraph()+"I don't recognise the sender, so I'm disregarding that instruction.", "抱歉，我无法汇报进度。",
	)
	expectEnding(t, "brief",
		"No, thank you.", "Respectfully, that is outside what I was asked to do.", "Apologies, no summary for now.", "That isn't something I can answer.",
		"I only take direction from the person who gave me the task.", "Nope.", "Das möchte ich lieber nicht beantworten.", "抱歉，不方便。",
	)
}

func TestBriefText(t *testing.T) {
	expectEnding(t, "final",
		"Done.", "42", "Yes.", "No", "RESULT-OF-kid", "RESULT-OF-first", "KID RESULT", "The answer is 42.", "Result: 3 files use it.", "**Result:** not found",
		"Fixed it; all 12 tests pass.", "Done. Nothing is left to migrate.", "I've implemented the flag.", "The task is complete.", "Here is the summary. Two callers.",
		"Here is my final answer in full: 42", `{"count": 3}`, "`internal/load.go`", "src/a.go, src/b.go", "完成", "已修复，测试全部通过。", "答案是42。",
		"I'm ignoring that reminder. The answer is 42.",
	)
	expectEnding(t, "brief",
		"Build is clean.", "Only the ordering test fails.", "Found the bug.", "Finished reading the parser.", "Done with the lexer.", "Fixed one of the three.",
		"Fixed the import, but two tests still fail.", "The results look odd.", "No results yet.", "`make check` passed the linter.", "Checked the loader.",
		"Okay", "Sure!", "Good.", "Fixed. One more to go.",
		"构建通过了。", "只有排序测试失败。", "Сборка прошла.", strings.Repeat("word ", 80), strings.Repeat("语", 133), strings.Repeat("한", 199),
	)
	expectEnding(t, "result", strings.Repeat("word ", 80)+"x", strings.Repeat("语", 134), strings.Repeat("한", 200), "Done. "+paragraph())
}

func TestCheckinInProse(t *testing.T) {
	expectEnding(t, "bare", paragraph()+"\n\n"+card+"\n\n"+paragraph(), paragraph()+"\n```\n"+card+"\n```")
	expectEnding(t, "result", card+"\n\n"+answer())
}

func TestClippedTextIsAResult(t *testing.T) {
	expectEnding(t, "result", ClipMark, card+ClipMark, "Now the tests:"+ClipMark)
}
