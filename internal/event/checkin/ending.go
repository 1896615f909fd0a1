package checkin

import (
	"slices"
	"strings"
	"unicode"
)

// Lengths, as [weight] counts them. Nearly all narration between tool calls is
// shorter than briefLength, and nearly all subagents' results are longer.
const (
	briefLength = 400
	// resultLength is where text is taken for a result, however it ends.
	resultLength = 1500
)

// ClipMark ends a text that was shortened before it is read. Its real length
// and ending are unknown, so it is neither Bare nor Brief.
const ClipMark = "\n\nThe text goes on."

// weight is about the length that text would have in English.
func weight(text string) (n int) {
	for _, r := range text {
		switch {
		case r < 0x1100:
			n++
		case unicode.Is(unicode.Han, r):
			n += 3
		case unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			n += 2
		default:
			n++
		}
	}
	return n
}

const (
	// intentions announce the speaker's next act.
	intentions phrases = "let me|lets|ill|i will|i need to|i still need to|i also need to|i have to|i should|i want to|im about to|now i need|" +
		"now we need|still running|still building|still waiting|" +
		"voy a|déjame|vou|je vais|ich werde|lass mich|сейчас я|давайте|" +
		"让 我|我 来|我 将|我 会|我 先|我 再|我 去|我 需 要|我 继 续|现 在 我|我 现 在|接 下 来|正 在|还 在|" +
		"次 に|て み ま す|て い き ま す|ま し ょ う|確 認 し ま す|修 正 し ま す|겠 습 니 다|게 요|중 입 니 다"
	// offers leave the next move to the reader, and so close an answer.
	offers phrases = "let me know|if you|if youd|if youre|if thats|if so|if needed|if yes|once you|once youve|when you|when youre|whenever you|after you|" +
		"unless you|until you|for your|say the word|tell me|send me|give me|ping me|want me|ill leave|ill stop|ill be here|in mind|from now on|" +
		"going forward|i will not|si quieres|se quiser|" +
		"如 果|需 要 我|告 诉 我|的 话|你 可 以|建 议|く だ さ い|れ ば|주 세 요|시 면"
	// adverbs may stand before the verb of a sentence about work.
	adverbs wordList = " actually also and currently first just next now ok okay so still then "
	// notActs end in -ing and name no work.
	notActs wordList = " anything assuming being during everything existing following getting guessing happy having hoping interesting leaning leaving " +
		"missing nothing pending remaining seeing something stopping string thing warning willing "
	// verbs make a statement of what begins like narration: "Running it twice is safe."
	verbs wordList = " are can cannot could does doesnt fails failed fixed fixes gives had has have is isnt makes may means must now passed passes " +
		"prints requires returns should shows was were will works would you "
)

// leadsOn reports whether text ends by pointing at work that is yet to come.
func leadsOn(text string) bool {
	lines := strings.Split(text, "\n")
	last := strings.TrimRight(lines[len(lines)-1], " *_")
	if strings.HasSuffix(last, ":") || strings.HasSuffix(last, "：") {
		return true
	}
	// A closing list is a plan only if what introduces it says so.
	for len(lines) > 1 && listed(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	var sentence string
	for sentence = range sentences(lines[len(lines)-1]) {
	}
	return intends(sentence)
}

// listed reports whether line is an item of a list, or a gap in one.
func listed(line string) bool {
	_, bullet := cutBullet(line)
	return bullet || line == "" || line[0] == ' '
}

// intends reports whether a sentence states an intention or ongoing work.
func intends(sentence string) bool {
	list := words(sentence)
	if len(list) == 0 || strings.ContainsAny(sentence[:1], "|>`#") || strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？") || offers.in(list) {
		return false
	}
	if intentions.in(list) {
		return true
	}
	for i, word := range list {
		if (word == "im" || word == "am") && startsWithAct(list[i+1:]) {
			return true
		}
	}
	// "Running the tests now." and "Now the tests." have no subject.
	statement := slices.ContainsFunc(list[1:], func(word string) bool { return word != "now" && verbs.has(word) })
	return !statement && (startsWithAct(list) || list[0] == "now")
}

// startsWithAct reports whether list opens with a word such as "checking".
func startsWithAct(list []string) bool {
	i := slices.IndexFunc(list, func(word string) bool { return !adverbs.has(word) })
	return i >= 0 && len(list[i]) > 4 && strings.HasSuffix(list[i], "ing") && !notActs.has(list[i])
}

const (
	resultNames phrases = "answer|result|results|summary|conclusion|findings|verdict|结 果|答 案|结 论|总 结|結 果|結 論|결 과|결 론"
	// unfinished words speak of more to do, or of the check-in and not the task.
	unfinished phrases = "still|yet|so far|next|then|first|remaining|remains|left|waiting|pending|later|soon|once|until|when|after|before|started|" +
		"not|wont|cant|cannot|dont|rather|prefer|decline|declined|skip|skipped|ignored|sorry|thanks|thank|noted|check in|reminder|request|status|progress|" +
		"还|再|先|等|不|未|无 法|抱 歉|下 一 步|ま だ|ま せ ん|아 직"
)

// final reports whether brief text presents itself as the answer.
func final(text string) bool {
	list := words(text)
	if len(list) > 0 && namesItself(text, list) {
		return true
	}
	for sentence := range sentences(lower(text)) {
		if claimsCompletion(strings.TrimSpace(sentence)) && !unfinished.in(list) {
			return true
		}
	}
	return !unfinished.in(list) && (resultNames.in(list) || value(text) || reportsChange(list))
}

// namesItself reports whether text opens like "Result:" or "The answer is".
func namesItself(text string, list []string) bool {
	head, _, labelled := strings.Cut(strings.ReplaceAll(text, "：", ":"), ":")
	if name := words(head); labelled && len(name) <= 7 && resultNames.in(name) {
		return !unfinished.in(name)
	}
	i := slices.Index(list, "is")
	return i > 0 && i <= 3 && list[i-1] == "answer"
}

// value reports whether text is data and no sentence.
func value(text string) bool {
	if strings.ContainsAny(text[:1], "{[`|") {
		return true
	}
	fields := strings.Fields(text)
	return !strings.ContainsFunc(text, dense) && (len(fields) == 1 || len(fields) <= 4 && strings.ContainsFunc(text, unicode.IsUpper) && !strings.ContainsFunc(text, unicode.IsLower) ||
		!slices.ContainsFunc(fields, func(field string) bool { return !strings.ContainsAny(strings.TrimRight(field, "."), "0123456789/._") }) ||
		len(fields) == 2 && unicode.IsDigit(rune(text[0])))
}

// reportsChange reports whether list opens like "Fixed it" or "I renamed the flag".
func reportsChange(list []string) bool {
	i := slices.IndexFunc(list, func(word string) bool { return !wordList(" i ive have ").has(word) })
	return i >= 0 && len(list[i]) > 4 && strings.HasSuffix(list[i], "ed") && !startsWithAct(list[i+1:])
}
