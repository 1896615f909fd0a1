package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"
)

// Tokens are joined at run time, so that no scanner finds one in this file.
const (
	mixed = "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
	hex32 = "0123456789abcdef" + "fedcba9876543210"

	keyHeader = "-----BEGIN RSA " + "PRIVATE KEY-----"
	keyFooter = "-----END RSA " + "PRIVATE KEY-----"
	keyBody   = "MIIEowIBAAKCAQEA" + "xxxxxxxxxxxxxxxxxxxxxxxx\nshort=="
)

func knownTokens() []string {
	dull := strings.Repeat("x", 36) // too dull for the test of randomness
	list := []string{
		"AKIA" + "IOSFODNN7EXAMPLE", "ASIA" + "IOSFODNN7EXAMPLE",
		"wJalrXUtnFEMI/K7MDENG" + "/bPxRfiCYEXAMPLEKEY",
		"xoxb" + "-1234-5678-abcdefgh", "xapp" + "-1-A012-345-abcdef",
		"eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0" + ".c2ln-_bmF0dXJl",
		"SG" + "." + dull[:22] + "." + dull, "SK" + hex32, "dop_v1" + "_" + hex32, "shpat" + "_" + hex32,
		"AGE-SECRET" + "-KEY-1" + strings.ToUpper(dull), "sk-ant" + "-api03-planted-value", mixed,
	}
	for prefix := range strings.FieldsSeq("ghp_ gho_ ghs_ github_pat_ glpat- glrt- sk- sk-proj- sk-ant-api03- sk_live_ rk_test_ " +
		"whsec_ AIza ya29. GOCSPX- npm_ pypi-AgE hf_ hvs. gsk_ xai- dckr_pat_ lin_api_ tskey-auth- dp.st.") {
		list = append(list, prefix+dull, prefix+mixed)
	}
	return list
}

func TestTokensGo(t *testing.T) {
	var s *Scrubber
	for _, token := range knownTokens() {
		for _, frame := range []string{"@", "saw @ in the log", "saw @.", "(@)", `"@"`, "`@`", "令牌@无效", "x=@"} {
			in, want := strings.Replace(frame, "@", token, 1), strings.Replace(frame, "@", secretMark, 1)
			if got := s.Line(in, 0); got != want {
				t.Errorf("Line(%q) = %q, want %q", in, got, want)
			}
		}
		for _, split := range []string{"\x1b[0m", "\u200b", "\u200d", "\u200c", "\u00ad", "\u202e", "\ufe0f", "\x00", "\xff", "\x1b]0;t\a"} {
			if got := s.Line(token[:6]+split+token[6:], 0); got != secretMark {
				t.Errorf("%q split by %q became %q", token, split, got)
			}
		}
		if got := s.Line("used "+token, 16); got != "used "+secretMark {
			t.Errorf("%q was cut before it was redacted: %q", token, got)
		}
	}
}

// A key with no prefix and no name is known only by its looks.
func TestBareKeysMostlyGo(t *testing.T) {
	source, key, missed := rand.NewChaCha8([32]byte{}), make([]byte, 30), 0
	for range 10000 {
		_, _ = source.Read(key)
		if new(Scrubber).Line(base64.StdEncoding.EncodeToString(key), 0) != secretMark {
			missed++
		}
	}
	t.Logf("missed %d of 10000", missed)
	if missed > 100 {
		t.Fail()
	}
}

// In each case the text between « and » goes and all else stays.
func TestSecretsGo(t *testing.T) {
	for _, marked := range []string{
		"postgres://«app:hunter2»@db:5432/app", "redis://«:hunter2»@cache", "https://«me:p@ss»@example.com/x",
		"postgres://«app:hun/ter2»@db/app", "https://«" + hex32 + "»@example.com", "«root:hunter2»@tcp(db:3306)/app",
		"https://example.com/a?token=«abc»&page=2", "https://example.com/a?x=1&api_key=«abc»#top",
		"https://b.example/o?X-Amz-Signature=«" + hex32 + "»&x=1", "https://b.example/o?sv=1&sig=«abc%3D»",
		"https://«hooks.slack.com/" + "services/T000/B000/XXXXXXXXXXXX»",
		"Authorization: Bearer «abc»", "authorization: Basic «dTpw»", "Authorization: «abc123def»", "Authorization: token «letmein»",
		`-H "Authorization: Bearer «abc.def»" next`, `{"Authorization": "«Bearer abc»"}`,
		`Authorization: Digest «username="a", nonce="b", response="c»" failed`, "sent Bearer «abc123def» twice", "sent Basic «dXNlcjpwYXNz»",
		"Cookie: «a=1; session=xyz» was sent", "Set-Cookie: «sid=xyz; Path=/»", "X-Api-Key: «abc»", "PRIVATE-TOKEN: «abc»",
		"curl -u «admin:hunter» https://example.com", "curl -s --user «admin:hunter»", "curl -u«admin:hunter»", "curl -su '«admin:two words»'",
		"curl https://example.com/login -u «a:b»",
		"mysql -u root -p«hunter» app", "mysqldump -p'«a b»' app", "sshpass -p «hunter» ssh x", "docker login -u me -p «hunter»", "redis-cli -a «hunter» ping",
		"DB_PASSWORD=«hunter»", "export PGPASSWORD='«two words»'; psql", "GITHUB_TOKEN=«x» go test", "STRIPE_KEY=«abc»", "DB_PASS=«abc»",
		"SECRET_KEY_BASE=«abc»", "API_KEY_2=«abc»", "MYSQL_PWD=«abc»", "WHATEVER=«" + hex32 + "»", "apiKey = \"«abc»\"", "password := \"«a\\\"b»\"",
		"aws_secret_access_key = «abc»", "_authToken=«abc»", "spring.datasource.password=«abc»", "Uid=sa;Pwd=«hunter»", "password=«a&b;c»",
		`"password": "«x»"`, `{\"password\":\"«x y»\"}`, `'client_secret' => '«x»'`, "password: «x»", "password: «hunter» was accepted", "**Password:** «hunter»",
		"token: «abcdef»", "API key: «abcdef»", "<password>«hunter»</password>", `password="«never closed»`, "password=«hunter»，然后",
		"--password «x»", "--password=«x» -v", "--api-key «abc» -v", "--token '«a b»'",
		"the password is «hunter2»", "The password is «hunter2».", "password was set to «S3cr3t!x»", `the passphrase is "«correct horse»"`,
		"with password «hunter2» and", "the API key is «abc123def456»", "the token is `«abc123def456»`", "the password is «123456»", "the secret is: «p@ssword»",
		"the key is «" + hex32 + "»", "密码是«hunter2»。", "la contraseña es «hunter2»", "das Passwort ist «hunter2»",
		"key «" + keyHeader + "\n" + keyBody + "\n" + keyFooter + "» found", "key «" + keyHeader + "\n" + keyBody + "»",
		"key «" + keyHeader + ` MIIE\nabc»`, "«" + keyHeader + "\nProc-Type: 4,ENCRYPTED\n\n" + keyBody + "» \nand so on",
	} {
		before, rest, _ := strings.Cut(marked, "«")
		secret, after, _ := strings.Cut(rest, "»")
		check(t, nil, before+secret+after, oneLine(before+secretMark+after))
	}
}

func TestOrdinaryTextSurvives(t *testing.T) {
	s := New(nil, "/home/ann/proj")
	for _, text := range []string{
		"Bisected to 6f41fb0 and da39a3ee5e6b4b0d3255bfef95601890afd80709", "COMMIT=da39a3ee5e6b4b0d3255bfef95601890afd80709",
		"image sha256:" + hex32 + hex32, "request 123e4567-e89b-12d3-a456-426614174000 failed", "the session is 123e4567-e89b-12d3-a456-426614174000",
		"TestParseHTTP2Frames/WithTLS13AndALPN_case_12 fails", "TestResetPassword: panics", "test_refresh_token_expiry_2 passes", "--- PASS: TestLogin2",
		"internal/auth/token.go:42: undefined: x", "internal/token: 3 tests fail", "auth: 3 tests fail", "pass=12 fail=0", "secret.go:12",
		"src/components/UserProfile2/AvatarUploadV3/index.tsx", "./cmd/x and ../y/z.go", "go test ./...", "src/**/*.go", "**/testdata/x.json", "@scope/pkg/dist/x.js",
		"GET /api/v1/users returns 500", "/healthz is slow", "POST /orders/42/items", "the /users/:id route", "/api/openapi.json", "/orders/{id}/items", "GET /app/settings",
		"/auth/callback and /home", "run /compact, then /gentle:agents", "2>/dev/null", "</div> and <br/>", "// a comment", "s/foo/bar/g", "3 / 4", "输入/输出",
		"https://example.com/home/ann/x.html?page=2&sort=key", "ssh://git@example.com/a/b.git", "git@example.com:a/b.git", "http://localhost:8080/u/@ann", "http://[::1]:80/a@b",
		"and/or", "read/write on 12/25/2026", "GOOS=linux GOARCH=arm64", "retries=3", "max_tokens=4096", "MAX_TOKENS=4096", "token_count=12", "key=value", "sort_key=name",
		"TOKEN_FILE=config/token.txt", "password_min_length: 12", "GITHUB_TOKEN=$GITHUB_TOKEN", "token == nil", "auth=true", "secret: false",
		"token refresh fails", "Basic authentication is off", "Bearer tokens expire", "the password is wrong", "the password is hashed with bcrypt", "the token is base64-encoded",
		"the secret is 32-byte", "the token is `nil`", "invalid token: signature mismatch", "password: required", "the --password flag is ignored", "the token TestRefresh2 uses",
		"Authorization: header is missing", "Authorization: Bearer token is missing", "the cookie: it expires", "Refreshing the token. Step2of3 follows", "the primary key: user_id",
		"docker run -u 1000:1000 -p 80:80", "mkdir -p build", "mysql -p", "mysql is up, so go test -parallel 4", "login fails under go test -p 1", "curl works; git push -u origin",
		"task-runner-configuration-loader", "sk-learn-pipeline-configuration", "npm_config_registry", "hf_hub_download", "key-value-store-implementation-notes", "ASIA_PACIFIC",
		"~5 files and ~3/4 of them", "-----BEGIN CERTIFICATE-----", "a ``` fence is mishandled", "use `go vet`", `matches \\d+`,
		"👩\u200d💻 ❤️\u200d🔥 1️⃣", "می\u200cخواهم", "运行认证测试", "Prüfe die Größe",
	} {
		check(t, s, text, text)
	}
}

func TestEnvironment(t *testing.T) {
	s := New([]string{
		"TERM=xterm-256color", "LANG=en_US.UTF-8", "NODE_ENV=production", "ANTHROPIC_MODEL=claude-opus-5-6", "USER=alexander",
		"GITHUB_HEAD_REF=ann/fix-login-2", "GITHUB_SHA=da39a3ee5e6b4b0d3255bfef95601890afd80709", "PWD=/home/ann", "SHORT=abc12", "USE_TOKEN=true", "broken",
		"DB_PASSWORD=swordfish", "APP_SECRET=tiny", "WHATEVER=k3j4h5g6f7d8s9", "BUILD_TAG=q1w2e3r4t5y6u7", "DEPLOY_HOST=db.corp.example", "MY_AGENT=code-reviewer",
		"DATABASE_URL=postgres://app:hunter22@db/app", "NOTE=first private line\r\nsecond private line", "SIGNING_KEY=line-one-of-it\nline-two-of-it",
		"AWS_SECRET=/a1B2c3D4e5F6g7H8", "ODD_TOKEN=redacted",
	}, "")
	for _, text := range []string{
		"xterm-256color in en_US.UTF-8", "the production build", "claude-opus-5-6 on ann/fix-login-2", "alexander said abc12 is true",
		"at da39a3ee5e6b4b0d3255bfef95601890afd80709", "destiny",
	} {
		check(t, s, text, text)
	}
	for _, value := range []string{
		"swordfish", "sword\u200bfish", "tiny", "k3j4h5g6f7d8s9", "q1w2e3r4t5y6u7", "db.corp.example", "postgres://app:hunter22@db/app", "hunter22",
		"first private line\nsecond private line", "first private line second private line", "line-two-of-it", "/a1B2c3D4e5F6g7H8",
	} {
		check(t, s, "saw "+value+".", "saw [redacted].")
	}
	for name, want := range map[string]string{
		"Bash": "Bash", "claude-opus-5-6": "claude-opus-5-6", "code-reviewer": "code-reviewer", "plugin:token-checker": "plugin:token-checker",
		"mcp__github__create_pull_request": "mcp__github__create_pull_request", "us.anthropic.claude-opus-5-6-v1:0": "us.anthropic.claude-opus-5-6-v1:0",
		"run-swordfish": "run-[redacted]", "k3j4h5g6f7d8s9": "[redacted]", "ghp" + "_" + mixed: "[redacted]", "\x1b[31ma\nb": "a b",
		strings.Repeat("é", 81): strings.Repeat("é", 79) + "…",
	} {
		if got := s.Name(name); got != want {
			t.Errorf("Name(%q) = %q, want %q", name, got, want)
		}
	}
}
