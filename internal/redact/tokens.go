package redact

import "strings"

// shape is a family of tokens: one of some prefixes, then a body.
type shape struct {
	prefixes string // separated by spaces
	body     func(byte) bool
	least    int // the shortest body
	// common marks prefixes that also occur in ordinary names. They count only
	// at the start of a word and before a body that is not made of words.
	common bool
}

// shapes errs towards short bodies: the start of a token is a leak too.
var shapes = [...]shape{
	{"ghp_ gho_ ghu_ ghs_ ghr_", isAlnum, 12, false},
	{"github_pat_", isWord, 16, false},
	{"glpat- gldt- glrt- glptt- glcbt- glsoat- glft- glimt- gloas- glagent- GR1348941", isDotted, 16, false},
	{"sk-ant-api sk-ant-admin sk-ant-oat sk-ant-ort sk-ant-sid sk-svcacct- sk-or-v1-", isWord, 8, false},
	{"sk-", isWord, 16, true}, // Anthropic, OpenAI and their imitators
	{"sk_live_ sk_test_ rk_live_ rk_test_ pk_live_ whsec_", isAlnum, 10, false}, // Stripe
	{"AKIA ASIA ABIA ACCA AGPA AIDA AROA", isUpperOrDigit, 16, false},           // AWS
	{"AIza", isWord, 20, false}, // Google
	{"ya29. GOCSPX- 1//0", isDotted, 20, false},
	{"xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp-1-", isDotted, 8, false}, // Slack
	{"hooks.slack.com/ discord.com/api/webhooks/ discordapp.com/api/webhooks/ webhook.office.com/", isURLPath, 16, false},
	{"npm_ hf_ api_org_ gsk_ r8_ pplx- xai- fw_ dapi key- secret_ ntn_ sbp_ rubygems_", isAlnum, 24, true},
	{"pypi-AgE", isWord, 16, false},
	{"SG.", isDotted, 30, true},                       // SendGrid
	{"SK AC", isHex, 32, true},                        // Twilio
	{"hvs. hvb. hvr.", isWord, 20, false},             // Vault
	{"AGE-SECRET-KEY-", isAlnum, 12, false},           // age
	{"dop_v1_ doo_v1_ dor_v1_", isHex, 20, false},     // DigitalOcean
	{"shpat_ shpss_ shpca_ shppa_", isHex, 20, false}, // Shopify
	{"dckr_pat_ lin_api_ tskey- sntrys_ sntryu_ glsa_ glc_ nvapi- sq0atp- sq0csp- PMAK- ATATT3 ATBB " +
		"NRAK- pul- nfp_ figd_ lsv2_ tvly- sb_secret_ pscale_tkn_ pscale_pw_ xkeysib-", isWord, 20, true},
	{"dp.pt. dp.st. dp.sa. atlasv1.", isDotted, 20, true}, // Doppler, Terraform Cloud
	{"eyJ", isDotted, 17, true},                           // JWT, and any other JSON in base64
}

func isUpperOrDigit(c byte) bool { return isUpper(c) || isDigit(c) }
func isURLPath(c byte) bool      { return isWord(c) || c == '/' || c == '@' }

// tokens finds credentials by the prefixes that their issuers give them.
func tokens(line string) []Span {
	var spans []Span
	for i := range shapes {
		shape := &shapes[i]
		if len(line) <= shape.least {
			continue
		}
		for prefix := range strings.SplitSeq(shape.prefixes, " ") {
			done := 0
			for start := range indexes(line, prefix) {
				body := start + len(prefix)
				if start >= done && shape.matches(line, start, body) {
					done = skip(line, body, shape.body)
					spans = append(spans, Span{start, len(strings.TrimRight(line[:done], "."))})
				}
			}
		}
	}
	return spans
}

func (s *shape) matches(line string, start, body int) bool {
	if s.common && !beginsWord(line, start) {
		return false
	}
	text := line[body:skip(ahead(line, body), body, s.body)]
	return len(text) >= s.least && (!s.common || unwordly(text))
}

// beginsWord also accepts a word that follows a written-out "\n" or "%3D".
func beginsWord(line string, i int) bool {
	return !isAlnum(at(line, i-1)) || at(line, i-2) == '\\' || at(line, i-3) == '%'
}

// unwordly tells a token's body from words joined by hyphens or underscores.
func unwordly(text string) bool {
	for run := range runs(text, isAlnum) {
		part := text[run.Start:run.End]
		if len(part) >= 16 || len(part) >= 6 && switches(part) >= 3 {
			return true
		}
	}
	return len(text) >= 20 && count(text, isDigit) >= 6
}

// switches counts the places where a digit meets a letter, or a small letter a
// capital. Names have few and random text has many.
func switches(text string) (n int) {
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if isLower(a) && isUpper(b) || isAlnum(a) && isAlnum(b) && isDigit(a) != isDigit(b) {
			n++
		}
	}
	return n
}

// randomWords finds credentials with no prefix, such as AWS secret keys and
// stray lines of a private key.
func randomWords(line string) []Span {
	var spans []Span
	for run := range runs(line, func(c byte) bool { return isWord(c) || c == '+' || c == '/' }) {
		if word := line[run.Start:run.End]; len(word) >= shortestRandom && (random(word) || holdsRandom(word)) {
			spans = append(spans, Span{run.Start, skip(ahead(line, run.End), run.End, isPadding)})
		}
	}
	return spans
}

const shortestRandom = 32

// holdsRandom finds a credential that is joined to a path or a name, whose
// syllables outweigh it in the whole word. A long name has many stretches that
// could pass by chance, so one must switch and change case more than a word must.
func holdsRandom(word string) bool {
	const stride = 4
	for end := len(word); end >= shortestRandom; end -= stride {
		part := word[end-shortestRandom : end]
		if switches(part) >= 11 && count(part, isDigit) >= 2 && caseChanges(part) >= 9 && random(part) {
			return true
		}
	}
	return false
}

// caseChanges counts the letters whose case is not that of the letter before.
// A hash has none, whatever name it follows.
func caseChanges(text string) (n int) {
	var last byte
	for i := range len(text) {
		if c := text[i]; isLetter(c) {
			if last != 0 && isUpper(c) != isUpper(last) {
				n++
			}
			last = c
		}
	}
	return n
}

func isPadding(c byte) bool { return c == '=' }

// random reports whether word looks like base64 of random bytes. Hashes and
// UUIDs have one letter case, and in names the small letters form syllables.
func random(word string) bool {
	lower, syllables := 0, 0
	for run := range runs(word, isLower) {
		n := run.End - run.Start
		lower += n
		if n >= 3 {
			syllables += n
		}
	}
	changes := switches(word)
	if min(lower, count(word, isUpper), changes) < len(word)/7 {
		return false
	}
	return syllables*2 < lower ||
		strings.ContainsAny(word, "0123456789+") && (syllables*4 < lower*3 || changes >= len(word)/3)
}

// opaque reports whether value holds something that no person made up as a
// name: random text, a long hexadecimal number or a UUID.
func opaque(value string) bool {
	for run := range runs(value, isAlnum) {
		part := value[run.Start:run.End]
		if len(part) >= 12 && count(part, isDigit) >= 2 && switches(part) >= 4 || len(part) >= 20 && all(part, isHex) {
			return true
		}
	}
	return len(value) >= 20 && random(value) ||
		len(value) == 36 && all(strings.ReplaceAll(value, "-", ""), isHex)
}

// urlCredentials finds the user and password in URLs and in Go's MySQL
// addresses. A user alone stays, as in ssh://git@host, unless it is a token.
func urlCredentials(line string) []Span {
	var spans []Span
	inURL := func(c byte) bool { return c != ' ' && c != '"' && c != '`' }
	for i := range indexes(line, "://") {
		start := i + len("://")
		rest := line[start:]
		if next := strings.Index(rest, "://"); next >= 0 {
			rest = rest[:next]
		}
		rest = rest[:skip(rest, 0, inURL)]
		authority := rest[:skip(rest, 0, func(c byte) bool { return c != '/' && c != '?' && c != '#' })]
		end := strings.LastIndexByte(authority, '@')
		if _, port, ok := strings.Cut(authority, ":"); end < 0 && ok && authority[0] != '[' && !all(port, isDigit) {
			// Not a port, so a password with a slash that nobody escaped.
			end = strings.LastIndexByte(rest, '@')
		}
		user, password, paired := strings.Cut(rest[:max(end, 0)], ":")
		if paired && (password == "" || credentialLike(user) || !value{text: password}.blank()) || len(user) >= 20 || opaque(user) {
			spans = append(spans, Span{start, start + end})
		}
	}
	done := 0
	for end := range indexes(line, "@tcp(") {
		start := done + skipBack(line[done:], end-done, func(c byte) bool { return inURL(c) && c != '=' })
		if strings.Contains(line[start:end], ":") {
			spans = append(spans, Span{start, end})
		}
		done = end
	}
	return spans
}
