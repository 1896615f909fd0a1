package redact

import (
	"slices"
	"strings"
	"unicode"
)

// secrecy is how strongly a name says that its value is a secret.
type secrecy int

const (
	public   secrecy = iota
	doubtful         // if the value looks like a credential: auth, key, token_v2
	certain          // whatever the value: password, api_key, GITHUB_TOKEN
)

const (
	// secretEndings also match run-together names such as PGPASSWORD.
	secretEndings = "password passwd passphrase passcode passwort secret token apikey accesskey secretkey privatekey credential credentials"

	doubtfulWords wordList = " auth authorization bearer cookie creds dsn jwt key keys otp pass passwords pat pin pw pwd salt " +
		"secrets session sessionid jsessionid phpsessid sid sig signature tokens webhook "
	// secretWhenQualified are certain after another word, as in DB_PASS.
	secretWhenQualified wordList = " pass pat pw pwd "
	keyKinds            wordList = " access account admin api app auth client consumer deploy encryption hmac " +
		"licence license master private secret service session shared signing ssh subscription "
	// aboutSecrets end names that describe a secret without holding it.
	aboutSecrets wordList = " age at budget cmd command count dir disabled enabled endpoint env expires expiry field file " +
		"format header helper id len length lifetime limit method mode ms name path policy provider required " +
		"seconds size sock source stdin store timeout ttl type uri url usage user username var version " +
		"c cpp go java js json jsx md py rb rs sh test toml ts tsx txt yaml yml "
	// publicIDs end names whose opaque values people need to read.
	publicIDs wordList = " base checksum commit digest hash head id ref rev revision sha sha1 sha256 uuid version "

	// proseWords follow "password:" or "--token" in a sentence, not a command.
	proseWords wordList = " a an and any are arg argument as at await bcrypt be because before but by can cannot correct denied does empty " +
		"error expected expired expires failed fails false field flag flags for found from got has hashed i if in incorrect instead " +
		"invalid is it its label minimum missing must needs never new nil no nobody none not nothing now null of off ok on only option optional or " +
		"parameter permission please present prompt rejected required revoked rotated set should so still stored str string than that the then " +
		"there they this to too true undefined unexpected unknown unset valid value was we when which will with without works wrong yes "
	// jargon mixes letters and digits as passwords do. Digits are left out.
	jargon wordList = " aes argon argond argoni argonid base bit bits byte bytes char chars character days digit ed es h hour hours " +
		"hs int ipv ks md min minute minutes ms oauth pbkdf pkcs ps rfc rs rsa s sha tls uint utf uuid uuidv v x "
)

// nameWords splits a name in snake, kebab, dotted or camel case into words in
// lower case.
func nameWords(name string) []string {
	var words []string
	for run := range runs(name, isAlnum) {
		start := run.Start
		for i := start + 1; i < run.End; i++ {
			if isUpper(name[i]) && (isLower(name[i-1]) || isLower(at(name, i+1))) {
				words = append(words, strings.ToLower(name[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(name[start:run.End]))
	}
	return words
}

func secrecyOf(name string) secrecy {
	words := nameWords(name)
	for len(words) > 0 && all(words[len(words)-1], isDigit) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || strings.HasPrefix(name, "Test") {
		return public
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch {
	case secretWord(strings.TrimRight(last, "0123456789")),
		last == "key" && (keyKinds.has(before) || before != "" && constantCase(name)),
		before != "" && secretWhenQualified.has(last) && !strings.HasPrefix(before, "test"):
		return certain
	case !slices.ContainsFunc(words, func(w string) bool { return secretWord(w) || doubtfulWords.has(w) }),
		aboutSecrets.has(last) && before != "secret":
		return public
	case constantCase(name) && slices.ContainsFunc(words, secretWord):
		return certain
	}
	return doubtful
}

func secretWord(word string) bool {
	if len(word) < len("token") {
		return false
	}
	for ending := range strings.SplitSeq(secretEndings, " ") {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}

// constantCase reports whether name is written as environment variables are.
func constantCase(name string) bool {
	return all(name, func(c byte) bool { return isUpperOrDigit(c) || c == '_' })
}

func namesPublicID(name string) bool {
	words := nameWords(name)
	return len(words) > 0 && publicIDs.has(words[len(words)-1])
}

// credentialLike reports whether a word in a sentence is more likely a
// credential than a word, a number, a file or a piece of code.
func credentialLike(value string) bool {
	if len(value) < 6 || strings.HasPrefix(value, "Test") || strings.Contains(value, "://") || strings.Contains(value, "(") {
		return false
	}
	if opaque(value) {
		return true
	}
	if strings.ContainsAny(value, "/:") || hasExtension(value) {
		return false
	}
	if count(value, isLetter) > 0 && strings.ContainsAny(value[1:len(value)-1], "!@#$%^&") {
		return true
	}
	return count(value, isLetter) > 0 && count(value, isDigit) > 0 && !technical(value) ||
		len(value) >= 20 && all(value, isLower)
}

// holdsCredential judges the words of a quotation one by one, since letters and
// digits also meet in "401 token has expired".
func holdsCredential(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), credentialLike)
}

// technical reports whether the digits in value belong to terms such as
// "sha256", "base64-encoded" and "32-byte".
func technical(value string) (found bool) {
	for run := range runs(value, isAlnum) {
		part := strings.ToLower(value[run.Start:run.End])
		letters := strings.Join(strings.FieldsFunc(part, unicode.IsDigit), "")
		switch digits := len(part) - len(letters); {
		case digits <= 5 && jargon.has(letters):
			found = true
		case digits > 4, digits > 0 && letters != "":
			return false
		}
	}
	return found
}

// hasExtension reports whether name ends as a file's name does.
func hasExtension(name string) bool {
	start := skipBack(name, len(name), isAlnum)
	return at(name, start-1) == '.' && len(name)-start <= 6 && isLetter(at(name, start))
}
