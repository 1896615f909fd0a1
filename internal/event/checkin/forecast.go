package checkin

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The patterns see a sentence as [lower] leaves it. A number alone is never a
// forecast: it needs a word that points at the future or at the whole task.
const (
	amount   = `(?:\d+(?:[.,]\d+)?(?: ?(?:-|–|to) ?\d+)?|an?|one|two|three|four|five|ten|fifteen|twenty|thirty|half an|a few|a couple(?: of)?|several|few)`
	unit     = `(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|moments?)\b`
	roughly  = `(?:(?:about|around|roughly|approximately|approx\.?|maybe|just|only|under|less than|another|the next) |~ ?)*`
	duration = roughly + `(?:\b` + amount + `(?: more)? ?` + unit + `|\d+[smh]\b|(?:another|the next|the) (?:minute|hour))`
	percent  = roughly + `\d+(?:\.\d+)? ?(?:%|percent)`
	future   = `(?:\b(?:should|will|ought to|going to|likely to|due to|on track to|expect(?:ing|ed)?|hope to)|'ll)`
	// clauseEnd keeps "almost there" from matching "almost there in size".
	clauseEnd = `(?: now| here| or so| at most)?(?: ?[.,;:!()…—–]| - | and | but | so |\s*$)`
	// clauseStart is where a statement about the agent itself can begin.
	clauseStart = `(?:^\W*|[,;:(—–] ?|- |\b(?:and|but|so|i'm|i am|we're|we are|it's) )`
)

var forecastPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		// Shares of the whole.
		percent + ` (?:done|finished|completed?|through|of the way|to go|(?:there|remaining|left|of the (?:task|work)(?: is \w+)?)` + clauseEnd + `)`,
		`\b(?:progress|completion)(?: is)?(?: at)?:? ` + percent, `\b(?:i'm|i am|we're|we are) (?:at )?` + percent + clauseEnd, `^` + percent + `\W*$`,
		`\b(?:almost|nearly|mostly|largely|basically|practically|essentially|about|pretty much|all but|half|half-?way|two[- ]thirds|three[- ]quarters|[123]/[34]) ` +
			`(?:done|finished|complete|ready|there|through|over|wrapped up|at the (?:end|finish))(?:` + clauseEnd + `| with | \w+ing\b)`,
		`\b(?:almost|nearly) (?:finished|through) (?:the|my) `, `\b(?:most|bulk|half) of the (?:task|work) is (?:done|finished|complete|behind \w+)` + clauseEnd,
		`(?:` + clauseStart + `|\b(?:is|are) )` + roughly + `(?:half-?way|(?:most|a third|two[- ]thirds|three[- ]quarters) of the way)(?: through| there| done|` + clauseEnd + `)`,
		`(?:` + clauseStart + `|\b(?:is|are|getting) )(?:now |very )?(?:near|nearing|close to|approaching|not far from|about to) (?:being )?` +
			`(?:done|finish\w*|complet\w+|wrap\w* up|(?:the|its|their) (?:end|finish))(?:` + clauseEnd + `| with | of (?:the|my|this|its) (?:task|work|run|review|list|suite|build))`,
		`\b(?:close to|about to) (?:finishing|finish|wrapping up) (?:the|my) `,
		clauseStart + `(?:getting (?:very )?close|not far off|(?:only |just )?a (?:little|bit) (?:left|longer|more to go))` + clauseEnd,
		`\b(?:(?:home|final|last) stretch|finish line|end is (?:near|in sight)|not much (?:longer|left to do)|not long (?:now|to go)|on its last leg|is imminent|any (?:minute|moment|second) now)`,
		`\b(?:shouldn't|won't|should not|will not) (?:be|take) (?:much |too )?long`,
		// Time that is left.
		`\beta(?::| (?:is |of )?(?:` + duration + `|\d|noon|unknown))`, `\bestimated (?:time|completion|finish)(?::| is | of | to | time| remaining| left)`, `\btime (?:remaining|left):`,
		duration + ` (?:more|longer|left|remaining|remain|to go|away)` + clauseEnd, amount + ` more ` + unit + clauseEnd, clauseStart + `(?:maybe )?another ` + duration + clauseEnd,
		`(?:` + future + `|\bmight|\bmay)(?: \w+ly| only| to)? (?:take|need) (?:me )?` + duration + `(?:` + clauseEnd + `| to (?:finish|complete|run|build|compile))`,
		`\b(?:give me|i need|i'll need|i will need|i expect|i estimate) ` + duration + `(?:` + clauseEnd + `| to | for )`,
		future + ` (?:[^,]* )?(?:(?:in|within) ` + duration + `|soon|shortly|momentarily|before long|in a bit|any time now|(?:in|within) (?:minutes|moments)|by (?:\d+(?::\d+| ?[ap]m)|noon|tonight|tomorrow|(?:the )?end of (?:the )?(?:day|hour)|eod))(?:` + clauseEnd + `| once )`,
		future + ` (?:soon|shortly) `,
		`(?:` + clauseStart + `(?:done|ready|results)|\b(?:finishing(?: up)?|wrapping up|coming|due)) (?:(?:in|within) ` + duration + `|soon|shortly)` + clauseEnd,
	}, "|"))
})

// behaviour marks a clause about how a system acts or acted, in which a time or
// a share is a finding: "The token will expire soon".
const behaviour phrases = "took|takes|waited|had|each|stalls|stops|hangs|freezes|fails|crashes|dies|asserts|spec|expire|expires|deprecated|be removed|be released|be full|" +
	"run out|should retry|will retry|time out|token has|certificate has|cert has|lease has|disk has|quota has|may take a few seconds|might need a moment|may need a moment"

var otherForecastPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		// Spanish and Portuguese.
		`\bcasi (?:he |está )?(?:termin|list[oa]|complet|acab)\pL*`, `\bquase (?:pront|termin|conclu|acab|lá)\pL*`,
		`\d ?% (?:complet[ao]|hecho|termin|listo|conclu|pronto|feito)\pL*`,
		`\b(?:faltan?|faltam|quedan?|restam) (?:unos |uns |cerca de )?\d+ (?:minut|hora|segund)\pL*`, `\d+ minutos (?:más|restantes)`, `\bmais (?:uns )?\d+ minutos`,
		// German.
		`\b(?:fast|gleich|bald|beinahe) (?:fertig|abgeschlossen|geschafft)`, `\d ?% (?:fertig|erledigt|abgeschlossen)`,
		`\bnoch (?:etwa |ca\.? |ungefähr )?(?:\d+|ein paar|wenige) (?:minuten|stunden|sekunden)`, `\bin (?:etwa )?\d+ minuten fertig`,
		// French.
		`\b(?:presque|bientôt|quasiment) (?:termin|fini|prêt)\pL*`, `\d ?% (?:termin|fait|achev|effectu)\pL*`, `(?:terminé|fini)e? à \d+ ?%`,
		`\b(?:encore|il reste) (?:environ )?(?:\d+|quelques) (?:minutes|heures)`,
		// Turkish.
		`neredeyse (?:bit|tamam|hazir)\pL*`, `bitmek üzere`, `%\d+\S* (?:tamam|bit)\pL*`, `\d+ dakika (?:daha|kaldi|içinde bit)\pL*`,
		// Chinese, Japanese and Korean.
		`(?:即将|马上|快要?|就快|几乎|差不多|基本)就?(?:完成|好|做完|结束)了?`, `(?:完成了?|进度[:：]?) ?(?:大?约)? ?\d+ ?[%％]`, `\d ?[%％] ?(?:已?完成|完了|완료|진행)`,
		`(?:还需要?|还要|还剩|预计)[^，。]{0,6}?[\d几一两三五十]+ ?(?:分钟|小时|秒)`,
		`(?:ほぼ|もうすぐ|まもなく|間もなく)(?:完了|終わ|終了|完成)`, `(?:あと|残り)約? ?[\d数]+ ?(?:分|時間|秒)`, `あと少し`, `進捗[は:：]? ?\d+ ?[%％]`,
		`(?:거의|곧) (?:다 )?(?:완료|끝|됐)`, `\d+ ?(?:분|시간) ?(?:정도 )?(?:남|더 걸|후 완료)`,
	}, "|"))
})

// completionPattern matches claims that the whole task is over. Finishing one
// part ("finished reading the parser") is a fact, and stays.
var completionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`^\W*(?:(?:i'm|i am|we're|we are|i have|i've|it's|it is) )?(?:all |now )?(?:done|finished|completed?|all set)\W*$`,
		`^\W*(?:the |my |this |all )?(?:task|work|implementation|everything)s? (?:is |are |has been )?(?:now |fully |all )?(?:done|finished|completed?)(?:` + clauseEnd + `| and | successfully)`,
		`\b(?:i'm|i am|we're|we are) (?:all |now )?(?:done|finished)` + clauseEnd, `\b(?:finished|completed) (?:the|my) (?:task|work|job)` + clauseEnd,
		`^\W*(?:terminado|tarea completada|fertig|erledigt|aufgabe erledigt|terminé|concluído|tamamlandi|bitti)\W*$`,
		`^(?:任务|全部)?已?完成了?[。！]?$`, `^(?:タスク|作業)?[がは]?完了(?:しました|です)?。?$`, `^(?:작업 )?완료(?:했습니다)?\W*$`,
	}, "|"))
})

// Each list of hints holds a part of every match of its pattern, apart from
// dense scripts and times such as "5m". Most sentences have none, and spare
// their process the cost of compiling.
const (
	forecastHints = "%|percent|done|finish|complet|ready| there|through| over|way|wrap|behind| end|close|far off|stretch|long|left|eta|estimat|remaining|" +
		"sec|min|hour|hr|day|moment|soon|shortly|a bit|noon|tonight|tomorrow|eod| by |time now|leg|imminent"
	otherHints      = "%|casi|quase|minut|hora|segund|stunden|sekunden|heures|fertig|abgeschlossen|geschafft|presque|bientôt|quasiment|neredeyse|bitmek|dakika"
	completionHints = "done|finished|complet|all set|termin|fertig|erledigt|conclu|tamamlandi|bitti|完|완료"
)

func hinted(sentence, hints string) bool {
	for hint := range strings.SplitSeq(hints, "|") {
		if strings.Contains(sentence, hint) {
			return true
		}
	}
	return false
}

// forecasts reports whether a sentence says how far the work is, or when it will end.
func forecasts(sentence string) bool {
	sentence = strings.TrimSpace(lower(unquoted(sentence)))
	list := words(sentence)
	if (hinted(sentence, otherHints) || strings.ContainsFunc(sentence, dense)) && otherForecastPattern().MatchString(sentence) {
		return true
	}
	timed := slices.ContainsFunc(list, func(word string) bool { return word[0] <= '9' && strings.ContainsAny(word[len(word)-1:], "smh") })
	if !timed && !hinted(sentence, forecastHints) {
		return false
	}
	for _, match := range forecastPattern().FindAllStringIndex(sentence, -1) {
		start := 0
		for _, joint := range [...]string{",", " and ", " but ", " so "} {
			start = max(start, strings.LastIndex(sentence[:min(len(sentence), match[0]+len(joint))], joint))
		}
		if !behaviour.in(words(sentence[start:match[1]])) {
			return true
		}
	}
	return false
}

func claimsCompletion(sentence string) bool {
	sentence = strings.TrimSpace(lower(sentence))
	return hinted(sentence, completionHints) && completionPattern().MatchString(sentence)
}

// cutForecasts drops each sentence that forecasts or claims completion.
func cutForecasts(value string) string {
	var kept strings.Builder
	for sentence := range sentences(value) {
		if !forecasts(sentence) && !claimsCompletion(sentence) {
			kept.WriteString(sentence)
		}
	}
	if kept.Len() == len(value) {
		return value
	}
	return strings.TrimRight(kept.String(), " ;；")
}
