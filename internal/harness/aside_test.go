package harness

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile/internal/event"
)

func FuzzAsideReply(f *testing.F) {
	const secret = "zq9hushword7kx"
	f.Add("Current: Tracing the loader with ", "\nNext: Read its tests", false, int64(9))
	f.Add("The key is `", "`.\n\n\x1b[31mThat is all.", true, int64(-1))
	f.Fuzz(func(t *testing.T, before, after string, question bool, tokens int64) {
		var call Call
		b := NewBuilder(Env{Environ: []string{"A_TOKEN=" + secret}}, &call, "a", func() string { return "" })
		b.Answered("1", question, AsideReply{Text: before + secret + after, InputTokens: tokens % (1 << 31)})
		e, err := event.Prepare(call.Events[0], b.reader())
		if err != nil {
			t.Fatal(err)
		}
		if sent, _ := json.Marshal(e); strings.Contains(string(sent), secret) {
			t.Errorf("the secret is in %s", sent)
		}
		if question && e.Reading != nil || !question && e.Answer != "" {
			t.Errorf("one kind of reply is kept as the other: %+v", e)
		}
		if !utf8.ValidString(e.Answer) || strings.ContainsAny(e.Answer, "\x1b\n\r") || utf8.RuneCountInString(e.Answer) > event.AnswerLimit {
			t.Errorf("the answer is not one short line: %q", e.Answer)
		}
	})
}
