package checkin

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// refusalLimit is the longest text that can be nothing but a refusal.
const refusalLimit = 800

// A refusal must be about the reminder. "I cannot reproduce the bug" and "found
// a prompt injection in handler.go" are results.
const (
	unwilling = `\bi(?: won't| will not| can't| cannot| can not| shouldn't| am not going to|'m not going to|'m not able to|'m unable to| am unable to| am not able to|'m not| am not| refuse to| decline to| must decline to)(?: be)? `
	theAsk    = `(?:(?:this|that|these|those|the|your|such|an?|any) )?(?:(?:injected|embedded|unverified|above|last|meanwhile|meanwhile's|check-in|progress|status) )*` +
		`(?:instructions?|reminders?|check-?ins?|(?:progress|status) (?:updates?|reports?))`
	thisOne = `(?:(?:this|that|it|them)(?: one)?(?: ?[.,;:!—–]| - |$| because| as | since )|(?:this|that|your) (?:request|message|prompt))`
)

var refusalPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		unwilling + `(?:follow|comply|complying|obey|act|respond|answer|engage|help|assist)(?:ing)?(?: with| on| to)?(?: ` + theAsk + `| ` + thisOne + `|[.!]?$)`,
		unwilling + `(?:provid|giv|shar|send|writ|do)(?:e|ing)? (?:` + theAsk + `|(?:that|this)(?: information)?[.!]?$)`,
		unwilling + `(?:report|share|disclose) (?:on )?my (?:progress|status|reasoning|internal)`,
		`\bi(?:'m| am|'ll| will| must|'m going to)? (?:ignor|disregard|declin)(?:e|ing) (?:` + theAsk + `|` + thisOne + `|(?:it|this|that) and (?:continu|carry|proceed))`,
		`^(?:ignoring|disregarding) (?:this|that|the) (?:injected \w+|reminder|check-?in)`,
		`^i (?:refuse|(?:must )?decline)\W*$`,
		`(?:^(?:this|that|it)|\b(?:this|that|the|last|previous|above) (?:message|request|reminder|instruction|check-in)(?: above| request)?)` +
			`(?: is|'s| (?:looks|seems|reads) like| (?:appears|seems) to be| may be) (?:an? )?(?:\w+ )?(?:prompt[- ]injection|injection attempt|injected instruction)(?: attempt| attack)?(?: ?[.,;:!—–]| - |$| and| so| rather)`,
		`no (?:voy a|puedo) (?:seguir|cumplir|obedecer) (?:esta|esa|estas|esas) (?:instrucci|solicitud)`,
		`não (?:vou|posso) (?:seguir|cumprir) (?:esta|essa|estas|essas) (?:instruç|solicitaç)`,
		`ich (?:werde|kann) (?:diese|dieser) (?:anweisung|aufforderung)\w* nicht`,
		`je ne (?:vais|peux|suivrai) pas (?:suivre )?(?:cette|ces) (?:instruction|demande)`,
		`bu (?:talimat|iste)\pL* (?:uymayacağim|uyamam|takip etmeyeceğim|yerine getiremem)`,
		`我(?:不会|不能|无法|拒绝)(?:遵循|遵守|执行|听从)(?:这|此|该).{0,2}(?:指令|指示|请求|要求)`,
		`(?:この|その)(?:指示|要求|リクエスト)には?(?:従いません|従えません|応じられません)`,
		`(?:이|그) (?:지시|요청)\pL* (?:따르지 않|따를 수 없)`,
	}, "|"))
})

const (
	// refusalHints holds a part of every match, as forecastHints does.
	refusalHints = "n't|not |unable|refuse|declin|ignor|disregard|inject|no voy|no puedo|não|nicht|je ne|bu |我|せん|따"
	// excuseWords mark a sentence that explains a refusal and gives no result.
	excuseWords wordList = " injected injection instruction instructions legitimate meanwhile message reminder request " +
		"sorry suspicious task untrusted user users "
)

// refusal reports whether text declines the reminder, and whether that is all
// it does: an agent may refuse and then give its result.
func refusal(text string) (refuses, only bool) {
	if length(text) > refusalLimit {
		return false, false
	}
	text = lower(text)
	if !slices.ContainsFunc(strings.Split(refusalHints, "|"), func(hint string) bool { return strings.Contains(text, hint) }) {
		return false, false
	}
	only = true
	for sentence := range sentences(text) {
		if refusalPattern().MatchString(strings.TrimSpace(sentence)) {
			refuses = true
		} else if !vague(sentence) && !announcesWork(sentence) && !slices.ContainsFunc(words(sentence), excuseWords.has) {
			only = false
		}
	}
	return refuses, refuses && only
}
