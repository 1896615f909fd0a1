package redact

import (
	"flag"
	"os"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// TestMain fixes the seed of the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

// check also requires that the daemon's second scrub changes nothing.
func check(t *testing.T, s *Scrubber, text, want string) {
	t.Helper()
	if got := s.Line(text, 0); got != want {
		t.Errorf("Line(%q)\n got %q\nwant %q", text, got, want)
	} else if again := new(Scrubber).Line(got, 0); again != got {
		t.Errorf("a second scrub made %q into %q", got, again)
	}
}

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[1;31mb\x1b[0m":                      "ab",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\": "link",
		"a\x1b]0;never ends\nb":                    "a\nb",
		"a\x1bPdata\x1b\\b\x1b(Bc\x1b7":            "abc",
		"a\u009b2Jb\x1b":                           "ab",
		"a\r\nb\tc\u2028d\x07\x7f":                 "a\nb c\nd",
		"\ufeffa\u202eb\u2066c\u200f\U000e0041":    "abc",
		"a\xffb\ufffd":                             "ab\ufffd",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFences(t *testing.T) {
	for text, want := range map[string]string{
		"a\n```go\nx := 1\n```\nb":      "a [code] b",
		"a\n~~~\nx\n~~~\nb":             "a [code] b",
		"a\n````\n```\nx\n```\n````\nb": "a [code] b",
		"a ```x``` b ```y``` c":         "a [code] b [code] c",
		"a ```sh\nnever closed":         "a [code]",
		"a `\x1b[0m``\nx\n```":          "a [code]",
	} {
		check(t, nil, text, want)
	}
}

func TestBlocks(t *testing.T) {
	want := []string{"```\nx\n```", keyHeader + "\n" + keyBody, "line one\nline two"}
	text := strings.Join(want, "\nsome prose\n")
	var got []string
	for _, span := range New([]string{"A_SECRET=line one\nline two"}, "").Blocks(text) {
		got = append(got, text[span.Start:span.End])
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPaths(t *testing.T) {
	for project, cases := range map[string]map[string]string{
		"/a/proj/": {
			"read /a/proj/src/x.go:12:3.":                          "read src/x.go:12:3.",
			"in /a/proj.":                                          "in ..",
			"(/a/proj/x.go)":                                       "(x.go)",
			"/a/project2/x":                                        "[path]",
			"/a/proj/../other/x":                                   "[path]",
			"/a/proj/..":                                           "[path]",
			"/a/proj/src/../x.go":                                  "x.go",
			"/a/proj/app/[id]/(web)/x.ts":                          "app/[id]/(web)/x.ts",
			`"/a/proj/my docs/x.md"`:                               `"my docs/x.md"`,
			"file:///a/proj/my%20x.go":                             "my x.go",
			"~/proj/x.go and ~/.ssh/id_rsa":                        "x.go and [path]",
			"~bob/notes":                                           "[path]",
			"open /etc/acme: denied":                               "open [path]: denied",
			"GET /home/bob/x":                                      "GET [path]",
			"in /tmp, /opt/x and /odd/place/x.db":                  "in /tmp, [path] and [path]",
			"PATH=/usr/bin:/home/bob/bin":                          "PATH=/usr/bin:[path]",
			"cc -I/usr/acme >/tmp/out":                             "cc -I[path] >[path]",
			"host:/srv/app sqlite:///home/b/x":                     "host:[path] sqlite://[path]",
			"**/home/bob/x**":                                      "**[path]**",
			"读取/home/bob/x，然后":                                     "读取[path]，然后",
			"“/home/bob/x” →/home/bob/y":                           "“[path]” →[path]",
			"'/Users/Bob Jones/my notes.txt' is":                   "'[path]' is",
			`/Users/bob/my\ notes/x is`:                            "[path] is",
			"/Users/o'brien/Application Support/x is":              "[path] is",
			"/tmp/x and/or y":                                      "[path] and/or y",
			`C:\Users\bob\x.txt, D:/data/y`:                        "[path], [path]",
			`C:\Program Files (x86)\Git\bin is`:                    "[path] is",
			`"C:\\Users\\Bob Jones\\my x"`:                         `"[path]"`,
			`\\server\share\x \\?\C:\x`:                            "[path] [path]",
			"file:///C:/Users/bob file://host/x":                   "[path] [path]",
			"/home/bob/ghp" + "_" + strings.Repeat("x", 36) + "/x": "[path]",
		},
		"/home/ann/my proj (1)": {"see /home/ann/my proj (1)/x.go now": "see x.go now"},
		`C:\Work\proj`:          {`c:\work\proj\src\x.go C:\Work\proj2\y`: "src/x.go [path]"},
		"/":                     {"/etc/acme": "[path]"},
	} {
		s := New([]string{"HOME=/a"}, project)
		for text, want := range cases {
			check(t, s, text, want)
		}
	}
}

func TestCut(t *testing.T) {
	for _, c := range []struct {
		text  string
		limit int
		want  string
	}{
		{" a \n b ", 3, "a b"},
		{"abcd", 3, "ab…"},
		{"ab cd", 4, "ab…"},
		{"运行认证测试", 4, "运行认…"},
		{"abcd", 1, "…"},
		{"abcd", -1, "abcd"},
		{"password=hunter2 again", 14, "password=…"},
		{`password="hunter2" again`, 21, `password="[redacted]…`},
	} {
		if got := new(Scrubber).Line(c.text, c.limit); got != c.want {
			t.Errorf("Line(%q, %d) = %q, want %q", c.text, c.limit, got, c.want)
		}
	}
}

func pieces() []string {
	return append(strings.Split("password|token|Authorization|Cookie: a=b;|Bearer |curl |mysql |-u|-p|--token| is |=|:| | |\n|\"|'|`|```|~~~|\\|/|..|"+
		"/home/ann/proj|/etc|~/|C:\\|file://|https://|a:b|@|@tcp(|?|&|[|]|[redacted]|…|$|x|A_B|hunter2|sk-|eyJ|密码|\x1b|\x1b[|\x1b]|\u200d|\xff|swordfish|/usr/bin|-home-ann|ann@x.io|&str|<|>|(|invalid ", "|"),
		keyHeader, keyFooter, mixed)
}

func checkInvariants(t interface{ Fatalf(string, ...any) }, text string, limit int) {
	s := New([]string{"HOME=/home/ann", "A_TOKEN=swordfish"}, "/home/ann/proj")
	got := s.Line(text, limit)
	if got != oneLine(Plain(got)) || !utf8.ValidString(got) || limit > 0 && utf8.RuneCountInString(got) > limit || strings.Contains(got, "swordfish") {
		t.Fatalf("Line(%q, %d) = %q", text, limit, got)
	}
	for _, second := range []*Scrubber{s, nil} {
		if again := second.Line(got, limit); again != got {
			t.Fatalf("Line(%q, %d) = %q, and then %q", text, limit, got, again)
		}
	}
	plain := Plain(text)
	unsafe := func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if Plain(plain) != plain || strings.ContainsFunc(plain, unsafe) {
		t.Fatalf("Plain(%q) = %q", text, plain)
	}
	done := 0
	for _, block := range s.Blocks(plain) {
		if block.Start < done || block.End <= block.Start || block.End > len(plain) {
			t.Fatalf("Blocks(%q) has %v", plain, block)
		}
		done = block.End
	}
	if name := s.Name(text); strings.Contains(name, "swordfish") || new(Scrubber).Name(name) != name {
		t.Fatalf("Name(%q) = %q", text, name)
	}
}

func TestProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces()), 0, 20).Draw(t, "pieces"), "")
		checkInvariants(t, text, rapid.IntRange(0, 60).Draw(t, "limit"))
		checkToken(t, text, rapid.SampledFrom(knownTokens()).Draw(t, "token"))
	})
}

func checkToken(t interface{ Fatalf(string, ...any) }, around, token string) {
	if got := new(Scrubber).Line(around+" "+token+" "+around, 0); strings.Contains(got, token) {
		t.Fatalf("the token survived in %q", got)
	}
}

func FuzzLine(f *testing.F) {
	for _, piece := range pieces() {
		f.Add("password: "+piece+" /a/"+piece, uint8(30))
	}
	tokens := knownTokens()
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		checkInvariants(t, text, int(limit))
		checkToken(t, text, tokens[int(limit)%len(tokens)])
	})
}

// BenchmarkAtTheLimit scrubs 1 MiB of text that is shaped to make a scanner
// read the rest again and again. One that does so takes minutes.
func BenchmarkAtTheLimit(b *testing.B) {
	s := New([]string{"A_TOKEN=swordfish"}, "/a/proj")
	for _, unit := range []string{
		"a", "sk-", "auth=", `auth="`, "token is ", "://a:", "@tcp(", "/a", "=/x", "'/tmp/a ", "/tmp/A B", "[", "` ", "\x1b]", "~a", `\`, "密码",
		"密码hunter2", "Cookie: a=b; ", "Cookie:a=b。", "curl -u", keyHeader + "\nno key\n", "BEGIN ",
		"a@", "a.b@c.", "-home", "`token:` ", "token: str ", "token: str =", "'/bin/sh a ", "/usr", "<password>", " key",
		"token=f(", `token=f("a",`, "a1b2c3d4",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				s.Line(text, FieldLimit)
			}
		})
	}
}

func BenchmarkHook(b *testing.B) {
	environ := []string{"HOME=/home/ann", "TERM=xterm-256color", "A_TOKEN=swordfish"}
	for b.Loop() {
		s := New(environ, "/home/ann/proj")
		s.Name("mcp__github__create_pull_request")
		s.Line("Map config precedence", 120)
	}
}

func TestAnUnfinishedEscapeLeavesTheNextWordWhole(t *testing.T) {
	for _, escape := range []string{"\x1b", "\x1b[", "\x1b[31", "\u009b", "\x1b[2 q"} {
		check(t, nil, "saw"+escape+" ghp"+"_"+strings.Repeat("x", 36), "saw [redacted]")
	}
}
