package event_test

import (
	"testing"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/redact"
)

func TestLastLine(t *testing.T) {
	scrubber := redact.New([]string{"DEPLOY_KEY=first half here\nsecond half here"}, "")
	for output, want := range map[string]string{
		"":                                    "",
		"one\r\n\x1b[32mtwo\x1b[0m\r\n\n":     "two",
		"fetching\n10 of 90\r20 of 90\r":      "20 of 90",
		"first half here\nsecond half here\n": "[redacted]",
		"ok\npassword:\nhunter2hunter2\n":     "password: [redacted]",
		"ok\n-----BEGIN " + "PRIVATE KEY-----\nabcd\nefgh\n": "[redacted]",
	} {
		if got := event.LastLine(output, scrubber); got != want {
			t.Errorf("LastLine(%q) = %q, want %q", output, got, want)
		}
	}
}
