package checkin

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// The patterns see text as [lower] leaves it. A number alone is never a
// forecast: it needs a word that points at the future or at the whole task.
const (
	amount   = `(?:\d+(?:[.,]\d+)?(?: ?(?:-|–|to) ?\d+)?|an?|one|two|three|four|five|ten|fifteen|twenty|thirty|half an|a few|a couple(?: of)?|several|few)`
	unit     = `(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|moments?|[smh])\b`
	roughly  = `(?:(?:about|around|roughly|approximately|approx\.?|maybe|just|only|under|less than|another|the next) |~ ?)*`
	duration = roughly + amount + `(?: more)? ?` + unit
	percent  = roughly + `\d+(?:\.\d+)? ?(?:%|percent)`
	finished = `(?:done|finished|completed?|ready)`
	// clauseEnd keeps "almost there" from matching "almost there in size".
	clauseEnd = `(?: now| here)?(?: ?[.,;!)…—–]| - |\s*$)`
	// clauseStart is where a statement about the agent itself can begin.
	clauseStart = `(?:^|[,;(—–] ?|- |\b(?:and|but|so|i'm|i am|we're|we are|it's) )`
)

var forecastPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		// Shares of the whole.
		percent + ` (?:done|finished|completed?|there|through|of the way|of the (?:task|work|job)|remaining` + clauseEnd + `|left` + clauseEnd + `|to go)`,
		`\b(?:progress|completion)(?: is)?(?: at)?:? ` + percent, `\b(?:i'm|i am|we're|we are) (?:at )?` + percent + clauseEnd, `^` + percent + `\W*$`,
		`\b(?:almost|nearly|mostly|basically|practically|essentially|just about|pretty much|half|halfway|half-way|two[- ]thirds|three[- ]quarters) (?:done|finished|(?:complete|ready|there|through)(?:` + clauseEnd + `| with\b))`,
		clauseStart + roughly + `half-?way (?:through|there)`, `\b(?:close to|nearing|near) (?:done|finishing|completion|being done)`,
		`\b(?:home stretch|final stretch|finish line|not much longer|won't be long|(?:shouldn't|won't) take (?:much )?long)`,
		// Time that is left.
		`\beta(?::| is | of | ~| ?\d| about| unknown)(?: ?` + duration + `)?`, `\bestimated (?:time|completion|finish)`, `\btime (?:remaining|left):`,
		duration + ` (?:more|longer|left|remaining|to go)` + clauseEnd,
		clauseStart + roughly + amount + ` more ` + unit, `\b(?:in|needs?|for|takes?) ` + roughly + amount + ` more ` + unit,
		clauseStart + `(?:in )?(?:about |maybe )?another ` + duration,
		`(?:\b(?:should|will|might|may|ought to|going to|likely to|expected to)|'ll)(?: \w+ly| only)? (?:take|need) (?:me )?` + duration,
		`\b(?:give me|i need|i expect|i estimate) ` + duration,
		`(?:\b(?:should|will|expect(?:ing|ed)? to|hope to|going to)|'ll)(?: \w+ly)? (?:be ` + finished + `|finish|complete|wrap (?:\w+ )?up|have [^.,;]{1,40}?) (?:(?:in|within) ` + duration + `|soon|shortly|momentarily|by (?:\d|noon|tonight|tomorrow|the end|eod))`,
		clauseStart + `(?:done|ready|finishing(?: up)?|wrapping up) (?:(?:in|within) ` + duration + `|soon|shortly)`,
		// Spanish and Portuguese.
		`\bcasi (?:he |está )?(?:termin|list[oa]|complet|acab)\pL*`, `\bquase (?:pront|termin|conclu|acab|lá)\pL*`,
		`\d ?% (?:complet|hecho|termin|listo|conclu|pronto|feito)\pL*`,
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
		`^\W*(?:the |my |this |all )?(?:task|work|job|implementation|everything)s? (?:is |are |has been )?(?:now |fully |all )?(?:done|finished|completed?)(?:` + clauseEnd + `| and | successfully)`,
		`\b(?:i'm|i am|we're|we are) (?:all |now )?(?:done|finished)` + clauseEnd, `\b(?:finished|completed) (?:the|my) (?:task|work|job)` + clauseEnd,
		`^\W*(?:terminado|tarea completada|fertig|erledigt|aufgabe erledigt|terminé|concluído|tamamlandi|bitti)\W*$`,
		`^(?:任务|全部)?已?完成了?[。！]?$`, `^(?:タスク|作業)?[がは]?完了(?:しました|です)?。?$`, `^(?:작업 )?완료(?:했습니다)?\W*$`,
	}, "|"))
})

// forecastHints holds a part of every match of either pattern. Most fields have
// none, and spare their process the cost of compiling.
const forecastHints = "% ％ percent done finish complet ready there through way stretch long eta estimat time second sec min hour hr day moment " +
	"soon shortly momentarily wrap more left remaining another take need give expect should will 'll hope going go set " +
	"casi quase falta queda restam fertig erledigt abgeschlossen geschafft noch termin fini prêt encore reste conclu " +
	"neredeyse bit tamam dakika"

func mayForecast(text string) bool {
	for hint := range strings.SplitSeq(forecastHints, " ") {
		if strings.Contains(text, hint) {
			return true
		}
	}
	return strings.ContainsFunc(text, dense)
}

func claimsCompletion(sentence string) bool {
	return mayForecast(sentence) && completionPattern().MatchString(sentence)
}

// cutForecasts drops each sentence that forecasts or claims completion.
func cutForecasts(value string) string {
	var kept strings.Builder
	for sentence := range sentences(value) {
		text := strings.TrimSpace(lower(sentence))
		if !mayForecast(text) || !forecastPattern().MatchString(text) && !completionPattern().MatchString(text) {
			kept.WriteString(sentence)
		}
	}
	if kept.Len() == len(value) {
		return value
	}
	return strings.TrimRight(kept.String(), " ;；")
}

// stripForecasts removes only the forecasting words, to show what else text
// says. A claim of completion stays, since "Done." is a real answer.
func stripForecasts(text string) (rest string, found bool) {
	var kept strings.Builder
	for sentence := range sentences(lower(text)) {
		sentence = strings.TrimSpace(sentence)
		// So are "100% done", and a figure by itself.
		answer := strings.Contains(sentence, "100") || !strings.ContainsFunc(sentence, unicode.IsLetter)
		if !answer && mayForecast(sentence) {
			stripped := forecastPattern().ReplaceAllString(sentence, " ")
			sentence, found = stripped, found || stripped != sentence
		}
		kept.WriteString(sentence + " ")
	}
	return kept.String(), found
}
