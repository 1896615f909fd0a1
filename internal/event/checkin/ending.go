package checkin

import (
	"slices"
	"strings"
)

const (
	// intentions announce the speaker's next act, or work that goes on.
	intentions phrases = "let me|i will|i need to|i still need|i also need|i have to|i should check|i should also|i want to|im about to|" +
		"now i|next i|now we need|next up|is next|are next|is waiting|are waiting|underway|still running|still building|still compiling|" +
		"still waiting|still active|still queued|still in progress|voy a|déjame|vou|je vais|ich werde|lass mich|" +
		"让我|我来|我将|我会|我先|我再|我去|我在|我需要|我继续|现在我|我现在|接下来|下一步|正在|还在|" +
		"次に|てみます|ていきます|ましょう|確認します|修正します|겠습니다|게요|중입니다"
	// offers leave the next move to the reader, and so close an answer.
	offers phrases = "let me know|if you|if youd|if youre|if so|if needed|once you|once youve|when you|when youre|whenever you|after you|" +
		"unless you|until you|from you|for your|on your go|say the word|tell me|want me|ill leave|ill stop here|in mind|from now on|going forward|" +
		"i will not|如果|需要我|告诉我|的话|可以|建议|ください|れば|주세요|시면"
	// requests open an offer such as "Paste the log and I'll look."
	requests  wordList = " approve choose confirm give paste pick ping point reply say send share "
	enquiries wordList = " check checking confirm see seeing test verify "

	// adverbs may stand before the verb of a sentence about work.
	adverbs wordList = " actually also and currently first just next now ok okay so still then "
	// notActs end in -ing and name no work.
	notActs wordList = " anything assuming awaiting being during everything existing following guessing having hoping interesting leaning " +
		"leaving missing nothing pending remaining seeing something stopping string thing warning willing "
	// statements show that a clause has a subject: "Running it twice is safe", "Now it works".
	statements wordList = " are can cannot could does doesnt fails fixed fixes gives has have is isnt makes may means must only passed passes " +
		"prints requires returns should shows takes was were will works would you "
	subordinators wordList = " because before how if since so that to until what where whether which while why "
)

// leadsOn reports whether text ends by pointing at work that is yet to come.
func leadsOn(text string) bool {
	lines := strings.Split(text, "\n")
	end := len(lines) - 1
	if hasSuffix(lines[end], ":", "：", "...", "…") {
		return true
	}
	for end > 0 && listed(lines[end]) {
		end--
	}
	// A closing list is a plan only if what introduces it says so.
	if end < len(lines)-1 && !hasSuffix(lines[end], ":", "：") || strings.ContainsAny(lines[end][:1], "|>#") {
		return false
	}
	var last string
	for clause := range sentences(lines[end]) {
		if !hasSuffix(last, ";", "；") {
			last = ""
		}
		last += clause
	}
	return intends(lower(unquoted(last)))
}

// hasSuffix looks behind any closing emphasis.
func hasSuffix(text string, suffixes ...string) bool {
	text = strings.TrimRight(text, " *_")
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// listed reports whether line is an item of a list, or a gap in one.
func listed(line string) bool {
	_, bullet := cutBullet(line)
	return bullet || line == "" || line[0] == ' '
}

// intends reports whether a sentence in lower case states an intention or
// ongoing work.
func intends(sentence string) bool {
	list := words(sentence)
	// In "Let me check if you have one" the condition is what is checked.
	for i := 1; i < len(list); i++ {
		if list[i] == "if" && enquiries.has(list[i-1]) {
			list[i] = "whether"
		}
	}
	if len(list) == 0 || hasSuffix(sentence, "?", "？") || offers.in(list) || requests.has(list[0]) {
		return false
	}
	if intentions.in(list) || strings.Contains(sentence, "i'll ") || strings.Contains(sentence, "let's ") {
		return true
	}
	for i, word := range list {
		if (word == "im" || word == "am") && opensWithAct(list[i+1:]) {
			return true
		}
	}
	// "Now the tests." and "It builds; running the tests." leave the speaker out.
	breaks := ";—–"
	if list[len(list)-1] == "now" {
		breaks += ","
	}
	for clause := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return strings.ContainsRune(breaks, r) }) {
		list := words(clause)
		if len(list) > 1 && (list[0] == "onto" || list[0] == "on" && list[1] == "to") {
			return true
		}
		if i := slices.IndexFunc(list, subordinators.has); i > 0 {
			list = list[:i]
		}
		if len(list) > 0 && (opensWithAct(list) || list[0] == "now") && !slices.ContainsFunc(list, statements.has) {
			return true
		}
	}
	return false
}

// opensWithAct reports whether list opens with a word such as "checking".
func opensWithAct(list []string) bool {
	i := slices.IndexFunc(list, func(word string) bool { return !adverbs.has(word) })
	return i >= 0 && len(list[i]) > 4 && strings.HasSuffix(list[i], "ing") && !notActs.has(list[i])
}

const (
	resultNames phrases = "answer|result|results|summary|conclusion|findings|verdict|结果|答案|结论|总结|結果|結論|결과|결론"
	// successes claim completion when they open a text.
	successes wordList = " completed done finished fixed implemented resolved "
	// acknowledgements answer the reminder, where any other lone word may answer the task.
	acknowledgements wordList = " absolutely alright certainly cool excellent good great okay perfect right roger sure "
	// unfinished words speak of more to do, or of the check-in and not the task.
	unfinished phrases = "still|yet|so far|next|then|first|remain|remains|remaining|left|later|to go|but|one of|no|not|nope|wont|cant|cannot|dont|" +
		"rather|decline|declined|skip|skipped|sorry|thanks|hmm|check in|reminder|还|再|先|等|不|未|无法|抱歉|まだ|ません|아직"
)

// final reports whether brief text presents itself as the answer.
func final(text string) bool {
	if value(text) || namesAnswer(text) {
		return true
	}
	for sentence := range sentences(text) {
		if claimsCompletion(sentence) {
			return true
		}
	}
	list := words(text)
	if len(list) == 0 || unfinished.in(list) {
		return len(list) == 1 && list[0] == "no"
	}
	if i := slices.IndexFunc(list, func(word string) bool { return word != "i" && word != "ive" }); i >= 0 && successes.has(list[i]) {
		// "Finished reading it" and "Done with the lexer" are about a part.
		return !opensWithAct(list[i+1:]) && !slices.Contains(list[i:min(i+2, len(list))], "with")
	}
	return len(list) == 1 && !nonASCII(text) && !acknowledgements.has(list[0]) || strings.HasPrefix(text, "已完成") || strings.HasPrefix(text, "已修复")
}

// namesAnswer reports whether a sentence opens like "Result: …" or "The answer is …".
func namesAnswer(text string) bool {
	for sentence := range sentences(lower(text)) {
		head, _, _ := strings.Cut(strings.ReplaceAll(sentence, "：", ":"), ":")
		name := words(head)
		if phrases("answer is|result is|答案是|结果是").in(name[:min(len(name), 4)]) {
			return true
		}
		rest := slices.DeleteFunc(name, wordList(" final full here heres in is my the ").has)
		if len(rest) <= 2 && resultNames.in(rest) && !unfinished.in(rest) {
			return true
		}
	}
	return false
}

// value reports whether text is data and no sentence: JSON, code, or nothing
// but numbers, names of files and capitals.
func value(text string) bool {
	switch text[:1] + text[len(text)-1:] {
	case "{}", "[]", "``":
		return true
	}
	return !nonASCII(text) && !slices.ContainsFunc(strings.Fields(text), func(field string) bool {
		return field != strings.ToUpper(field) && !strings.ContainsAny(strings.TrimRight(field, "."), "0123456789/._-=")
	})
}
