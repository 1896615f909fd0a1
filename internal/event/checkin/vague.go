package checkin

import (
	"slices"
	"strings"
	"unicode"
)

// Text is vague when all its words could be said of any task. Lists of such
// words fail safely: in a language that they lack, everything is specific.
const (
	// ongoingWords say that work goes on, or acknowledge the reminder.
	ongoingWords wordList = " acknowledged busy carry carrying checking continue continuing digging going got hang hold investigating " +
		"looking moment noted ongoing proceed proceeding processing progress progressing resuming thinking track " +
		"understood underway wait wip working " +
		"continuando continúo entendido progreso sigo trabajando " + // Spanish
		"arbeit arbeite dabei dran verstanden weiter " + // German
		"compris cours travaille " + // French
		"andamento continuo trabalhando " + // Portuguese
		"anlaşildi devam çalişiyorum " // Turkish

	fillerWords wordList = " a about ahead all along alright am an and are as assigned at away back be been before bit blockers but by check " +
		"code current currently do doing everything few fine for forward get getting good hard here i ill im in into is issue it its " +
		"ive job just keep let lets little make making me more moving my new next no not nothing now of ok okay on one " +
		"original planned please problem quick remaining report request requested right running same several shortly should so " +
		"some soon sorry status steadily steady step steps still stuff sure task tasks thank thanks that the there things this through " +
		"tight to up update updates usual various way we well were will with work yes yet you your " +
		"aún con el ello en eso esto estoy la tarea todavía trabajo " +
		"an aufgabe bin daran der die ich immer mache noch " +
		"dessus encore je jy sur toujours travail tâche y " +
		"ainda em estou na nisso tarefa trabalho " +
		"ediyor ediyorum göreve hala hâlâ çalişmaya üzerinde "

	// Dense phrases are matched as substrings, in this order.
	denseOngoing = "继续 繼續 仍在 还在 进行中 处理中 工作中 正在处理 正在工作 稍等 稍候 收到 明白 " +
		"引き続き 作業中 進行中 処理中 対応中 続行 継続 続け 了解 承知 お待ち 계속 작업중 진행중 처리중 알겠"
	denseFiller = "正在 工作 处理 任务 进行 努力 好的 目前 当前 执行 仍然 " +
		"しています しました ください します ています です ます まだ 作業 タスク 現在 少々 " +
		"하고있습니다 하겠습니다 입니다 습니다 합니다 아직 여전히 작업 진행 현재 " +
		"我 请 中 了 在 を は 을 중"

	// placeholders stand in for a value. They are written without spaces.
	placeholders wordList = " na none nil null nothing tbd todo unknown empty noneyet nothingyet nothingsofar nonesofar nothingnew " +
		"notyet nofindings nofindingsyet nothingtoreport notapplicable same sameasbefore " +
		"nada ninguno ninguna nenhum nichts keine nochnichts rien aucun yok 无 暂无 没有 なし 特になし 없음 "

	// resultSubjects begin a statement about the work's object: "It is still
	// working" answers a question, where "Still working" does not.
	resultSubjects wordList = " all code everything it its no not that the this yes "
)

// content returns the words of text that say something, and whether the others
// say that work goes on.
func content(text string) (rest []string, ongoing bool) {
	var run strings.Builder
	for _, word := range words(withoutMarks(text)) {
		switch {
		case dense([]rune(word)[0]):
			run.WriteString(word)
		case ongoingWords.has(word):
			ongoing = true
		case !fillerWords.has(word):
			rest = append(rest, word)
		}
	}
	if chars := run.String(); chars != "" {
		for phrase := range strings.SplitSeq(denseOngoing, " ") {
			chars = strings.ReplaceAll(chars, phrase, "")
		}
		ongoing = ongoing || len(chars) < run.Len()
		for phrase := range strings.SplitSeq(denseFiller, " ") {
			chars = strings.ReplaceAll(chars, phrase, "")
		}
		rest = append(rest, words(chars)...)
	}
	return rest, ongoing
}

func vague(text string) bool {
	rest, _ := content(text)
	return len(rest) == 0
}

// specific reports whether a value could tell one task from another. That
// takes more than one word: "Testing" does not, and "Running tests" does.
func specific(value string) bool {
	if vague(value) || placeholder(value) {
		return false
	}
	weight := 0
	for _, word := range words(value) {
		if dense([]rune(word)[0]) {
			weight++
		} else {
			weight += 2
		}
	}
	return weight >= 4 && strings.ContainsFunc(value, unicode.IsLetter)
}

func placeholder(value string) bool {
	joined := strings.Join(words(value), "")
	return joined == "" || placeholders.has(joined)
}

// heartbeat reports whether text says only that work goes on, or for how long.
func heartbeat(text string) bool {
	if weight(text) >= briefLength {
		return false
	}
	beats := false
	for sentence := range sentences(text) {
		rest, ongoing := content(sentence)
		list := words(sentence)
		switch {
		case len(rest) > 0:
			// "100% done" and a figure by itself are answers.
			if slices.Contains(list, "100") || len(list) == 1 || !forecasts(sentence) {
				return false
			}
			beats = true
		case slices.Contains(list, "working") && resultSubjects.has(list[0]):
			beats = beats || slices.Contains(list, "on")
		default:
			beats = beats || ongoing || phrases("on it|at it").in(list)
		}
	}
	return beats
}
