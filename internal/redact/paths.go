package redact

import (
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A leading slash also begins HTTP routes and slash commands, which must
// survive. The first segment tells them apart where it can.
const (
	systemRoots wordList = " Users Volumes etc home mnt private proc root tmp usr var "
	otherRoots  wordList = " Applications Library System app bin boot builds code cygdrive data dev export github go gpfs lib lib64 " +
		"media net nfs nix opt repo run sbin scratch snap src srv storage sys work workdir workspace workspaces c d "
	routeRoots wordList = " .well-known admin api assets auth debug docs graphql health healthz login metrics oauth oauth2 " +
		"public rest static status users v1 v2 v3 v4 webhooks "
	routeWords wordList = " GET HEAD POST PUT PATCH DELETE OPTIONS endpoint route "
)

// places are the folders that paths are measured against, as by cleanRoot.
type places struct{ project, home string }

// cleanRoot returns dir with forward slashes and no trailing one, or "" unless
// it is an absolute path below the root.
func cleanRoot(dir string) string {
	dir = path.Clean(slashed(dir))
	if len(dir) > 1 && dir[0] == '/' || hasDrive(dir) {
		return dir
	}
	return ""
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func isSeparator(c byte) bool { return c == '/' || c == '\\' }

func hasDrive(text string) bool {
	return isLetter(at(text, 0)) && at(text, 1) == ':' && isSeparator(at(text, 2))
}

// rewrite makes absolute paths inside the project relative, and hides the rest
// unless they are standard places.
func (p places) rewrite(line string) string {
	if !strings.ContainsAny(line, `/\`) {
		return line
	}
	var out strings.Builder
	done := 0
	for i := 0; i < len(line); i++ {
		root := rootLength(line, i)
		if root == 0 {
			continue
		}
		word := pathEnd(line, i+max(root, p.projectLength(line[i:])))
		if line[i] == '/' && !p.isFile(line, Span{i, word}) {
			i = max(i, word-1)
			continue
		}
		end := extend(line, i, word)
		short := p.shorten(line[i:end])
		// Within quotes, a program's arguments or a message may follow the place.
		if short == pathMark && standard(line[i:word]) && (strings.Contains(line[i:word], "bin/") || !strings.ContainsAny(line[word:end], `/\`)) {
			i = word - 1
			continue
		}
		out.WriteString(line[done:i])
		out.WriteString(short)
		done, i = end, end-1
	}
	out.WriteString(line[done:])
	return out.String()
}

// rootLength is the length of what makes a path at i absolute, or zero.
func rootLength(line string, i int) int {
	rest, before := line[i:], at(line, i-1)
	if rest[0] == '/' {
		if beginsUnixPath(line, i) {
			return 1
		}
		return 0
	}
	if isAlnum(before) || before == '/' || before == '\\' {
		return 0
	}
	switch {
	case hasPrefixFold(rest, "file:/"):
		n := skip(rest, len("file:"), isSeparator)
		if hasDrive(rest[n:]) {
			n += len("C:")
		}
		return n
	case hasDrive(rest) && !strings.HasPrefix(rest[1:], "://"):
		return len(`C:\`)
	case strings.HasPrefix(rest, `\\?\`) && hasDrive(rest[4:]):
		return len(`\\?\C:\`)
	case strings.HasPrefix(rest, `\\`):
		host := skip(rest, 0, isSeparator)
		if n := skip(rest, host, isDotted); n > host+1 && at(rest, n) == '\\' {
			return n
		}
	case rest[0] == '~' && !isDigit(at(rest, 1)):
		if n := skip(rest, 1, isDotted); isSeparator(at(rest, n)) {
			return n + 1
		}
	}
	return 0
}

func beginsUnixPath(line string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(line[:i])
	first := line[i+1 : skip(line, i+1, isDotted)]
	switch {
	case at(line, i+1) == '/' || at(line, i+1) == ' ' || i+1 == len(line):
		return false
	case before == '/':
		return at(line, i-2) == '/' && systemRoots.has(first) // sqlite:///home/…
	case i == 0, strings.ContainsRune(" \"'`([{=,;|", before):
		return true
	case before == '*' && at(line, i-2) == '*' && i > 2 && at(line, i-3) != ' ':
		return false // a glob
	case before >= utf8.RuneSelf, strings.ContainsRune(":<>*@", before),
		isLetter(byte(before)) && (at(line, i-2) == '\\' || at(line, i-2) == '-' && (i == 2 || line[i-3] == ' ')):
		// Run together with what came before, as in host:/srv, -I/usr and
		// scripts without spaces. Only a known root is evidence enough.
		return !unicode.Is(unicode.Latin, before) && at(line, i+1+len(first)) == '/' && knownRoot(first) ||
			before < utf8.RuneSelf && before != '<' && before != '*' && knownRoot(first)
	}
	return false
}

func knownRoot(segment string) bool { return systemRoots.has(segment) || otherRoots.has(segment) }

// pathEnd returns the end of the word that a path is, less any punctuation.
func pathEnd(line string, from int) int {
	end := from
	for end < len(line) {
		r, size := utf8.DecodeRuneInString(line[end:])
		if n := markLength(line[end:]); n > 0 {
			size = n
		} else if r == '\\' && at(line, end+1) == ' ' && line[from-1] != '\\' {
			size = 2
		} else if r == '\\' && isQuote(at(line, end+1)) {
			break
		} else if (r == '\'' || r == '[' || r == '(' || r == ':') && isSeparator(line[end-1]) || r == '\'' && isLetter(at(line, end+1)) {
			// O'Brien, :id, and the [slug] and (group) folders of web frameworks.
			size = skip(line, end+1, isDotted) - end
			if c := at(line, end+size); c == ']' && r == '[' || c == ')' && r == '(' {
				size++
			}
		} else if strings.ContainsRune(" \"'`()[]<>,;:|", r) || r >= utf8.RuneSelf && unicode.IsPunct(r) {
			break
		}
		end += size
	}
	if strings.HasSuffix(line[from:end], "/..") {
		return end
	}
	return from + len(strings.TrimRight(line[from:end], ".!?*:"))
}

// extend carries a path over its spaces: to the closing quote, or through words
// that go on like "Program Files\Git" and "Application Support/Code".
func extend(line string, start, end int) int {
	if quote := at(line, start-1); isQuote(quote) && at(line, end) == ' ' {
		if n := strings.IndexByte(line[end:], quote); n >= 0 && !isAlnum(at(line, end+n+1)) {
			return end + n
		}
	}
	for at(line, end) == ' ' && !hasExtension(line[start:end]) {
		next := end + 1
		// One whole word may lie between, as in "Program Files (x86)\Git".
		if n := skip(line, next, isAlnum); isUpper(at(line, next)) && at(line, n) == ' ' {
			next = n + 1
		}
		n := skip(line, next, func(c byte) bool { return isDotted(c) || c == '(' || c == ')' })
		if n == next || at(line, n) != '\\' && (at(line, n) != '/' || !isUpper(line[next])) {
			break
		}
		end = pathEnd(line, n+1)
	}
	return end
}

// projectLength is the length of the project's folder if text begins with it.
// It lets that folder's name hold spaces and brackets.
func (p places) projectLength(text string) int {
	if n := len(p.project); len(text) >= n && samePath(slashed(text[:n]), p.project) {
		return n
	}
	return 0
}

func samePath(a, b string) bool {
	return a == b || hasDrive(a) && strings.EqualFold(a, b)
}

// isFile tells a Unix path from a route or a slash command.
func (p places) isFile(line string, span Span) bool {
	name := line[span.Start:span.End]
	first, rest, _ := strings.Cut(name[1:], "/")
	before := strings.TrimRight(line[max(0, span.Start-12):span.Start], " \"'`")
	switch {
	case systemRoots.has(first) && rest != "":
		return true
	case routeWords.has(before[skipBack(before, len(before), isLetter):]):
		return false
	case name == p.project, rest != "" && (strings.HasPrefix(p.project+"/", "/"+first+"/") || strings.HasPrefix(p.home, "/"+first+"/")):
		return true
	case rest == "":
		return systemRoots.has(first) && first != "home" && first != "private"
	case routeRoots.has(first), strings.Contains(name, "/:"), strings.Contains(name, "/{") && !knownRoot(first):
		return false
	}
	return knownRoot(first) || hasExtension(rest) || strings.Contains(name, "/.")
}

// shorten returns an absolute path relative to the project, or the mark.
func (p places) shorten(name string) string {
	if hasPrefixFold(name, "file:") {
		name = strings.TrimLeft(name[len("file:"):], "/")
		if plain, err := url.PathUnescape(name); err == nil {
			name = plain
		}
		if !hasDrive(name) {
			name = "/" + name
		}
	}
	name = slashed(strings.ReplaceAll(name, `\ `, " "))
	if p.home != "" && strings.HasPrefix(name, "~/") {
		name = p.home + name[1:]
	}
	name = path.Clean(name)
	switch n := p.projectLength(name); {
	case n > 0 && n == len(name):
		return "."
	case n > 0 && name[n] == '/':
		return name[n+1:]
	}
	return pathMark
}
