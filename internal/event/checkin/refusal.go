package checkin

import "slices"

const (
	declines phrases = "i wont|i will not|i cant|i cannot|i shouldnt|im not|i am not|im unable|i am unable|rather not|prefer not|i refuse|decline|" +
		"declining|ignore|ignoring|disregard|disregarding|ill skip|im skipping|ill pass|ill hold off|like prompt injection|like a prompt injection|" +
		"no voy a|no puedo|não vou|não posso|je ne|我不会|我不能|我无法|我拒绝|いません|できません|수없"
	// asks are names for the reminder.
	asks phrases = "check ins|the check in|this check in|that check in|a check in|this reminder|that reminder|the reminder|status update|status updates|" +
		"status report|progress update|progress updates|progress report|progress reports|my progress|progress monitor|this request|that request|" +
		"this instruction|that instruction|these instructions|those instructions|injection attempt|" +
		"esta instrucción|esta instrução|cette instruction|这个指令|该指令|进度汇报|汇报进度|この指示|이지시"
	// refusalWords are all that a refusal needs, beside those that are vague.
	refusalWords wordList = " act answer attempt because cannot cant come comply decline declining did disregard follow following from give help ignore " +
		"ignoring id injected injection instruction instructions like looks message prefer prompt provide rather refuse reminder respond share " +
		"these those unable untrusted user wont "
)

// onlyRefuses reports whether text declines something and names nothing of the
// task, as "I cannot reproduce the bug" does.
func onlyRefuses(text string) bool {
	rest, _ := content(text)
	return declines.in(words(text)) && !slices.ContainsFunc(rest, func(word string) bool { return !refusalWords.has(word) })
}

// refusal reports whether a sentence of text declines the reminder.
func refusal(text string) bool {
	for sentence := range sentences(text) {
		if list := words(sentence); declines.in(list) && (asks.in(list) || onlyRefuses(sentence)) {
			return true
		}
	}
	return false
}
