package config_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/meanwhile/meanwhile/internal/system/config"
)

const plain = "# Mine.\n[checkins]\nenabled = false\nafter = \"90s\"\n"

func resolve(t *testing.T, text string) (config.Settings, error) {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Resolve(config.Sources{Getenv: func(string) string { return "" }, UserFile: path})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		return text
	}
	for name, text := range map[string]string{
		"plain":            plain,
		"BOM":              "\uFEFF" + plain,
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"Latin-1 comments": strings.ReplaceAll(plain, "\n", " # f\xfcr mich\n"),
		"no final newline": strings.TrimSpace(plain),
		"other spellings":  "\n\ncheckins = { enabled = 'OFF', after = '1m 30s' }",
	} {
		s, err := resolve(t, text)
		if p := s.Policy(); err != nil || !p.CheckinsOff || p.CheckinAfterMs != 90_000 {
			t.Errorf("%s: got %+v, %v", name, p, err)
		}
	}
}

func TestAMistakeIsNamedAndCostsOnlyItself(t *testing.T) {
	for line, want := range map[string]string{
		`aftr = "3m"`:     "unknown key",
		`after = 180`:     "not a duration",
		`after = "500ms"`: "minimum of 1s",
		`after = "-3m"`:   "minimum of 1s",
		`after = ["3m"]`:  "not a list",
		`after = 3m`:      "",
		`after = "3m`:     "not valid TOML",
		`after: "3m"`:     "not valid TOML",
		`scope = "some"`:  "subagents, all",
	} {
		s, err := resolve(t, "[checkins]\n"+line+"\nenabled = false\n")
		if err == nil || !strings.Contains(err.Error(), "config.toml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want line 2 and %q", line, err, want)
		}
		if p := s.Policy(); !p.CheckinsOff || p.CheckinAfterMs != 180_000 {
			t.Errorf("%s: the policy is %+v", line, p)
		}
	}
}

func TestANULByteCostsOnlyItsLine(t *testing.T) {
	s, err := resolve(t, plain+"\x00\x00")
	if err == nil || !strings.Contains(err.Error(), "line 5: a NUL byte") || !s.Policy().CheckinsOff {
		t.Errorf("got %+v, %v", s.Policy(), err)
	}
}

func TestKeysUnderABrokenHeadingJoinNoOtherTable(t *testing.T) {
	for heading, wantOff := range map[string]bool{"[checkins # quiet": true, "[check ins]": false} {
		s, err := resolve(t, "[steps]\n"+heading+"\nenabled = false\n")
		if p := s.Policy(); err == nil || p.Steps != "auto" || p.CheckinsOff != wantOff {
			t.Errorf("%s: got %+v, %v", heading, p, err)
		}
	}
}

func TestALargeFileIsAnsweredBriefly(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("a=1\n", 1<<16):      "config.toml:10: unknown key",
		strings.Repeat("a.", 1<<16) + "a=1": "config.toml:1: unknown key",
		"a=" + strings.Repeat("[", 1<<19):   "more than 1000 tables",
		"#" + strings.Repeat(" ", 1<<20):    "config.toml: over the limit of 1 MiB",
	} {
		if _, err := resolve(t, text); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 10_000 {
			t.Errorf("%.20q: got %.200v, want %q", text, err, want)
		}
	}
}

func TestMaskedSettingsShowNoPartOfACredential(t *testing.T) {
	for _, line := range []string{
		`notify.webhook = "https://example.test/hook?tags=a,s3cret"`,
		`fleet.url = "nats://s3cret,more@example.test"`,
		`fleet.url = "s3cret:12/34@example.test, tls://s3cret@other.test"`,
	} {
		s, err := resolve(t, line)
		if shown := fmt.Sprint(s.Masked()); err != nil || strings.Contains(shown, "s3cret") || !strings.Contains(shown, "://example.test") {
			t.Errorf("%s: got %s, %v", line, shown, err)
		}
	}
}

func TestAnEmptyLanguageIsTheSystems(t *testing.T) {
	if s, err := resolve(t, `language = ""`); err != nil || s.Get(config.Language) != "en" {
		t.Errorf("got %q, %v", s.Get(config.Language), err)
	}
}

func TestAProjectMayLowerDetailButShowOrSpendNoMore(t *testing.T) {
	for _, c := range []struct{ key, user, project, want string }{
		{config.Detail, "standard", "full", "standard"},
		{config.Detail, "minimal", "standard", "minimal"},
		{config.Detail, "full", "minimal", "minimal"},
		{config.CheckinsVia, "reminder", "aside", "reminder"},
		{config.CheckinsVia, "auto", "reminder", "reminder"},
	} {
		dir := t.TempDir()
		for file, value := range map[string]string{"user.toml": c.user, config.ProjectFile: c.project} {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(c.key+" = '"+value+"'\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		s, err := config.Resolve(config.Sources{Getenv: func(string) string { return "" }, Dir: dir, UserFile: filepath.Join(dir, "user.toml")})
		if err != nil || s.Get(c.key) != c.want {
			t.Errorf("%+v: got %q and %v", c, s.Get(c.key), err)
		}
	}
}

func TestThresholdsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]float64{"spend = 2.5": 2.5, "spend = 10": 10, `spend = "$0.50"`: 0.5, `spend = "2,5"`: 0, "spend = 0": 0, "spend = nan": 0, "many_files = 1.5": 0} {
		s, err := resolve(t, "[signals]\n"+text)
		if p := s.Policy(); (err != nil) != (want == 0) || p.SpendUSD != cmp.Or(want, 5) || p.ManyFiles != 15 {
			t.Errorf("%s: got %+v and %v", text, p, err)
		}
	}
}
