package event

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile/internal/event/checkin"
	"github.com/meanwhile/meanwhile/internal/redact"
)

func FuzzLastPart(f *testing.F) {
	const secret = "zq9hushword7kx"
	f.Add("Done.\n\nThe token:\n\n", "\r50%\r\n")
	f.Add("-----BEGIN PRIVATE KEY-----\n", "\n\x1b[2K")
	s := redact.New([]string{"A_TOKEN=" + secret}, "/project")
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + secret + after
		for _, got := range []string{LastLine(text, s), LastWords(text, checkin.Reading{}, s)} {
			if strings.Contains(got, secret) || strings.ContainsAny(got, "\x1b\n\r") || !utf8.ValidString(got) || utf8.RuneCountInString(got) > liveLimit {
				t.Errorf("not one short, scrubbed line: %q", got)
			}
		}
	})
}

func FuzzWrappedCommand(f *testing.F) {
	f.Add(`echo 'a' && eval 'b' && pwd -P`)
	shape := Shape{Before: "&& eval '", After: " && pwd -P", Quote: `'"'"'`}
	f.Fuzz(func(t *testing.T, command string) {
		shape.Command(strings.Split(command, ","))
		wrapped := "true " + shape.Before + strings.ReplaceAll(command, "'", shape.Quote) + "' < /dev/null" + shape.After + " >| cwd"
		if got := shape.Command([]string{"bash", "-c", wrapped}); got != command {
			t.Errorf("%q is read as %q", command, got)
		}
	})
}
