package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func FuzzCommand(f *testing.F) {
	for _, command := range []string{
		"cd api && TOKEN=x make test 2>&1 | tail", "timeout 60 env K=v /usr/bin/curl x", "sudo -u x psql", "own $(x) `y` ${z:-w}",
		"python3 - <<'END'\nx()\nEND", "f() { own; }; for i in 1 2; do [[ -e $i ]] && ((i++)); done", "git -C x rebase main",
	} {
		f.Add(command)
	}
	bin := f.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "own"), nil, 0o700); err != nil {
		f.Fatal(err)
	}
	b := NewBuilder(Env{Environ: []string{"PATH=" + bin}, Dir: bin}, &Call{Session: Session{Project: bin}}, "a", nil)
	known := strings.Fields(errands + wrappers + runners + tools + "own")
	f.Fuzz(func(t *testing.T, command string) {
		shown := b.about(ToolCall{Shell: true, Input: gjson.ParseBytes(Encode(map[string]string{"command": command}, ""))})
		program, subcommand, two := strings.Cut(shown, " ")
		// A path may name any file that there is.
		if shown != "" && !slices.Contains(known, program) && !strings.Contains(command, "/") || two && !slices.Contains(strings.Fields(subcommands), subcommand) {
			t.Errorf("%q is shown, which is from no list and names no file", shown)
		}

		lastWords(command)
		words := strings.Split("own,"+strings.ReplaceAll(command, "'", ""), ",")
		// The parser refuses or drops these.
		plain := utf8.ValidString(command) && !strings.ContainsAny(command, "\x00\r")
		if got := lastWords("cd x && " + ShellWords(words...)); plain && !slices.Equal(got, words) {
			t.Errorf("the words %q are read as %q", words, got)
		}
	})
}
