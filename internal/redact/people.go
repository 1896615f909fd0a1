package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// dashedRoots begin the paths that hold a user's name or a private folder's.
const dashedRoots wordList = " Users Volumes data home media mnt opt private root srv tmp var workspace workspaces "

// dashedPaths finds absolute paths that were made into one name, with dashes for
// separators: -home-ann-shop and C--Users-ann-shop from Claude Code, and
// --home-ann-shop-- from Pi.
func (p places) dashedPaths(line string) []Span {
	var spans []Span
	for run := range runs(line, isDotted) {
		name := strings.TrimRight(line[run.Start:run.End], ".")
		if p.dashed(name) {
			spans = append(spans, Span{run.Start, run.Start + len(name)})
		}
	}
	return spans
}

func (p places) dashed(name string) bool {
	if at(name, 0) != '-' {
		return isUpper(at(name, 0)) && strings.HasPrefix(name[1:], "--") && isLetter(at(name, 3)) && strings.Contains(name[3:], "-") ||
			hasPrefixFold(name, "c--users-")
	}
	// Two dashes begin a flag such as --home-dir, unless two end the name too.
	if strings.HasPrefix(name, "--") && strings.HasSuffix(name, "--") {
		name = name[1:]
	}
	root, rest, _ := strings.Cut(name[1:], "-")
	if rest == "" || flagEndings.has(rest) {
		return false
	}
	return dashedRoots.has(root) || strings.Contains(rest, "-") && root != "" &&
		(strings.HasPrefix(p.project, "/"+root+"/") || strings.HasPrefix(p.home, "/"+root+"/"))
}

// flagEndings follow a root in flags with one dash, such as -var-file and -data-dir.
const flagEndings wordList = " ca cert dir directory file folder key level path root url "

// addresses finds e-mail addresses, and with them logins such as ann@host.example.
// A URL's user, Git's own login and a version such as react@18.2.0 are none.
func addresses(line string) []Span {
	var spans []Span
	done := 0
	for sign := range indexes(line, "@") {
		if sign < done {
			continue
		}
		start := done + len(strings.TrimRightFunc(line[done:sign], inMailbox))
		start = skip(line[:sign], start, func(c byte) bool { return c == '.' || c == '\'' })
		domain := line[sign+1:]
		domain = strings.TrimRight(domain[:len(domain)-len(strings.TrimLeftFunc(domain, inDomain))], ".-")
		done = sign + 1
		if start < sign && !notMailboxes.has(line[start:sign]) && !strings.HasSuffix(line[:start], "://") && isDomain(domain) {
			done += len(domain)
			spans = append(spans, Span{start, done})
		}
	}
	return spans
}

// notMailboxes are Git's login, and the words that take a label in Kotlin, as in this@Main.finish().
const notMailboxes wordList = " git return super this "

// inDomain leaves out the scripts in which no space ends a word.
func inDomain(r rune) bool {
	if r < utf8.RuneSelf {
		return isDotted(byte(r))
	}
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}

func inMailbox(r rune) bool { return inDomain(r) || r == '+' || r == '%' || r == '\'' }

// fileEndings are not top-level domains, as in logo@2x.png and getty@tty1.service.
const fileEndings wordList = " css gif jpeg jpg js json mjs patch pdf png service socket svg tgz timer ts txt webp yaml yml "

func isDomain(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	ending := name[dot+1:]
	first, rest, _ := strings.Cut(strings.TrimPrefix(name, "v"), ".")
	version := all(first, isDigit) && isDigit(at(rest, 0))
	return dot > 0 && len(ending) >= 2 && !version && !fileEndings.has(ending) && !strings.ContainsAny(ending, "0123456789_")
}
