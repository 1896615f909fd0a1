package redact

import (
	"encoding/base64"
	"strings"
)

const authSchemes wordList = " apikey aws4-hmac-sha256 basic bearer bot digest key negotiate ntlm oauth token "

// header finds the credentials in authorization and cookie headers.
func header(line string, span Span) (value, bool) {
	name := strings.ToLower(line[span.Start:span.End])
	switch name {
	case "bearer", "basic":
		if at(line, span.End) != ' ' {
			return value{}, false
		}
		v := readValue(line, span.End+1, "")
		return v, name == "bearer" && credentialLike(v.text) || encodesLogin(v.text)
	case "authorization", "proxy-authorization", "http_authorization", "cookie", "set-cookie":
	default:
		return value{}, false
	}
	operator, next := readOperator(line, skip(line, span.End, func(c byte) bool { return isQuote(c) || c == '\\' }))
	if operator == "" || closesQuote(line, next) {
		return value{}, false
	}
	v := readValue(line, next, "")
	if v.quote != "" {
		return v, quotedCredentials(v)
	}
	scheme := authSchemes.has(strings.ToLower(v.text)) && at(line, next+len(v.text)) == ' '
	if scheme {
		v = readValue(line, next+len(v.text)+1, "")
	}
	if v.quote == "" && strings.Contains(strings.TrimRight(v.text, "="), "=") {
		return pairs(line, v), true
	}
	return v, !v.blank() && (v.quote != "" || credentialLike(v.text) ||
		scheme && !v.prose() && !authWords.has(v.text))
}

// quotedCredentials tells a header's value from a message or a name in code.
func quotedCredentials(v value) bool {
	first, rest, spaced := strings.Cut(v.text, " ")
	if authSchemes.has(strings.ToLower(first)) {
		return !value{text: rest}.blank()
	}
	return !v.blank() && (strings.Contains(v.text, "=") || holdsCredential(v.text) || !spaced && v.quote != "`")
}

const authWords wordList = " auth authentication credentials header headers prefix scheme token tokens "

// encodesLogin reports whether text is "user:password" in base64.
func encodesLogin(text string) bool {
	login, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	return err == nil && len(login) >= 3 && strings.Contains(string(login), ":") &&
		all(string(login), func(c byte) bool { return ' ' <= c && c <= '~' })
}

// pairs extends v over a list such as "a=1; b=2".
func pairs(line string, v value) value {
	for i := v.start; ; {
		i += wordLength(line[i:], "")
		key := skip(line, min(i+1, len(line)), isDotted)
		if c := at(line, i-1); c != ';' && c != ',' || at(line, i) != ' ' || at(line, key) != '=' {
			return v
		}
		i++
		v.last = i
	}
}

// command is the last program named in a line. A short flag such as -p holds a
// password for a few programs and something harmless for all others.
type command struct {
	name string
	end  int
}

const (
	programs wordList = " curl login mariadb mongo mongosh mysql mysqladmin mysqldump redis-cli sshpass " +
		"cp find git go mkdir psql ssh "
	// longFlags start as "-pPASSWORD" does.
	longFlags wordList = " -parallel -path -perm -port -print -print0 -prune "
	// commandReach is how far after a program's name its flags are expected.
	commandReach = 400
)

func (c *command) observe(line string, word Span) {
	if name := line[word.Start:word.End]; programs.has(name) && (c.name != "curl" || line[word.Start-1] == ' ') {
		*c = command{name, word.End}
	}
}

// password reads the value of flag if the command takes a password there.
func (c *command) password(line string, span Span) (value, bool) {
	flag := line[span.Start:span.End]
	if flag[0] != '-' || c.name == "" || c.name != "curl" && span.Start-c.end > commandReach {
		return value{}, false
	}
	next := span.End
	if at(line, next) == ' ' || at(line, next) == '=' {
		next++
	}
	var v value
	switch c.name {
	case "curl":
		if strings.HasPrefix(flag, "-u") && len(flag) > 2 {
			next = span.Start + 2
		} else if flag != "--user" && flag != "--proxy-user" && flag != "-U" && flag != "-b" &&
			(at(flag, 1) == '-' || !strings.HasSuffix(flag, "u")) {
			return v, false
		}
		v = readValue(line, next, "")
		return v, strings.ContainsAny(v.text, ":=") || credentialLike(v.text)
	case "mariadb", "mysql", "mysqladmin", "mysqldump":
		if strings.HasPrefix(flag, "-p") && !longFlags.has(flag) {
			v = readValue(line, span.Start+2, "")
		}
	case "login", "mongo", "mongosh", "sshpass":
		if flag == "-p" {
			v = readValue(line, next, "")
		} else if c.name == "sshpass" && strings.HasPrefix(flag, "-p") {
			v = readValue(line, span.Start+2, "")
		}
	case "redis-cli":
		if flag == "-a" {
			v = readValue(line, next, "")
		}
	}
	return v, !v.blank() && !v.prose()
}
