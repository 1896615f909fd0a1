package checkin

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type field int

const (
	current field = iota
	why
	found
	next
	fieldCount
)

type values [fieldCount]string

// labelNames are in lower case, with the English name first.
var labelNames = [fieldCount][]string{
	current: {"current", "currently", "actual", "actualmente", "ahora", "aktuell", "derzeit", "actuel", "actuellement", "en cours",
		"atual", "atualmente", "şu an", "şu anda", "mevcut", "güncel", "현재", "현재 작업", "現在", "現在の作業", "現状", "当前", "當前", "目前", "现在"},
	why: {"why", "por qué", "por que", "porqué", "motivo", "warum", "grund", "pourquoi", "por quê", "porquê", "porque",
		"neden", "이유", "왜", "理由", "なぜ", "原因", "为什么", "為什麼"},
	found: {"found", "encontrado", "hallazgos", "hallazgo", "gefunden", "erkenntnisse", "trouvé", "constat", "constats", "achados", "descoberto",
		"bulunan", "bulunanlar", "bulgu", "bulgular", "발견", "발견 사항", "発見", "判明", "判明したこと", "发现", "已发现", "發現"},
	next: {"next", "siguiente", "próximo", "próximo paso", "siguiente paso", "nächstes", "als nächstes", "nächster schritt", "weiter",
		"suivant", "ensuite", "prochaine étape", "próximo passo", "a seguir", "sonraki", "sıradaki", "sonraki adım",
		"다음", "다음 단계", "次", "次へ", "次に", "次のステップ", "下一步", "接下来"},
}

const (
	colons   = ":：﹕︓꞉∶"
	emphasis = "*_`"
	closers  = emphasis + `"]】」`
)

// label is a field's name and its punctuation, from start up to the value.
type label struct {
	field      field
	start, end int
	lower      bool // it begins with a small letter
}

// leadingLabel reads the label that line begins with, behind any bullet,
// number, quote mark, heading mark or emoji.
func leadingLabel(line string) (label, bool) {
	i := strings.IndexFunc(line, unicode.IsLetter)
	if i < 0 || i > 24 {
		return label{}, false
	}
	l, ok := labelAt(line, i, true)
	l.start = 0
	return l, ok
}

// labelAt reads a label whose name begins at i. Only a leading label can do
// without a colon, and then its layout must set it apart from a sentence.
func labelAt(line string, i int, leading bool) (label, bool) {
	f, n := labelName(line[i:])
	if n == 0 {
		return label{}, false
	}
	first, _ := utf8.DecodeRuneInString(line[i:])
	l := label{field: f, start: len(strings.TrimRight(line[:i], emphasis+"【")), lower: unicode.IsLower(first)}
	after := strings.TrimLeft(line[i+n:], "?？")
	rest := strings.TrimLeft(after, closers)
	closed := len(rest) < len(after)
	spaced := strings.TrimLeftFunc(rest, unicode.IsSpace)
	r, size := utf8.DecodeRuneInString(spaced)
	switch {
	case strings.ContainsRune(colons, r):
		rest = spaced[size:]
		if strings.HasPrefix(rest, ":") {
			return label{}, false
		}
		if !closed && l.start < i {
			// The emphasis closes after the colon. It may not close at all.
			rest = strings.TrimPrefix(rest, line[l.start:i])
		}
	case !leading:
		return label{}, false
	case spaced == "":
	case strings.ContainsRune("-–—|", r) && strings.HasPrefix(spaced[size:], " "):
		rest = spaced[size:]
	case closed && l.start < i && (spaced != rest || r >= utf8.RuneSelf), strings.HasPrefix(after, "】"), strings.HasPrefix(rest, "  "):
	default:
		return label{}, false
	}
	l.end = len(line) - len(rest)
	return l, true
}

// labelName returns the field with the longest name that text begins with, and
// that name's length in text.
func labelName(text string) (f field, length int) {
	first, _ := utf8.DecodeRuneInString(text)
	first = lowerRune(first)
	for candidate, names := range &labelNames {
		for _, name := range names {
			if first < utf8.RuneSelf && rune(name[0]) != first {
				continue
			}
			if n := prefixLength(text, name); n > length {
				f, length = field(candidate), n
			}
		}
	}
	return f, length
}

func prefixLength(text, name string) (n int) {
	for _, want := range name {
		r, size := utf8.DecodeRuneInString(text[n:])
		if lowerRune(r) != lowerRune(want) {
			return 0
		}
		n += size
	}
	return n
}

// lowerRune lowers r, and joins the two Turkish forms of i as capitals do.
func lowerRune(r rune) rune {
	if r == 'ı' {
		return 'i'
	}
	return unicode.ToLower(r)
}

// inlineLabels finds further labels in a line, from the given index on, for the
// fields that are not taken. Inside a sentence a label must be written like the
// one before it, or "not found: x" would be one.
func inlineLabels(ln line, from int, lower bool, taken [fieldCount]bool) []label {
	if !strings.ContainsAny(ln.text[from:], colons) {
		return nil
	}
	var labels []label
	var before, mark rune // the last rune, and the last that was not a space
	blocks := ln.blocks
	for i, r := range ln.text {
		for len(blocks) > 0 && blocks[0].End <= i {
			blocks = blocks[1:]
		}
		hidden := len(blocks) > 0 && blocks[0].Start <= i
		if i >= from && !hidden && unicode.IsLetter(r) && (unicode.IsSpace(before) || strings.ContainsRune("*_|。；，、！【", before)) {
			l, ok := labelAt(ln.text, i, false)
			if ok && !taken[l.field] && l.start >= from && (l.start == i || before != '_' || ln.text[max(0, l.start-1)] == ' ') &&
				(!l.lower || lower || strings.ContainsRune(".;|/", mark)) {
				labels, from = append(labels, l), l.end
				taken[l.field] = true
			}
		}
		before = r
		if r != ' ' {
			mark = r
		}
	}
	return labels
}
