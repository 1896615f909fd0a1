package bridge_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay/bridge"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

// FuzzServe has no daemon, so every event is spooled and every failure logged.
func FuzzServe(f *testing.F) {
	f.Add(`{"event":{"agent":"main","kind":"start"},"columns":80,"inline":true}` + "\n" + `{"id":1,"event":{"agent":"main","kind":"boundary"}}`)
	f.Add(`{"id":1,"event":{"agent":"main","kind":"finishing","text":"PRIVATE"},"replay":true}` + "\nPRIVATE\n" + `{"id":2,"event":{"kind":"panic","text":"PRIVATE"}}`)
	f.Add(`{"id":1,"list":true}` + "\r\n" + `{"id":2,"list":true,"command":"steer kid go on"}` + "\n" + `{"id":3,"columns":"wide"}`)
	f.Fuzz(func(t *testing.T, input string) {
		if strings.Contains(input, adaptertest.Secret) {
			t.Skip()
		}
		s := adaptertest.New(t)
		s.Env.Executable = "" // or it would start a daemon
		var stdin, stdout strings.Builder
		var want, got []int64
		for line := range strings.SplitSeq(input, "\n") {
			var request struct{ ID int64 }
			_ = json.Unmarshal([]byte(line), &request)
			if request.ID != 0 {
				want = append(want, request.ID)
			}
			if !json.Valid([]byte(line)) {
				line += adaptertest.Secret
			}
			stdin.WriteString(strings.ReplaceAll(line, `"text":"PRIVATE"`, `"text":"`+adaptertest.Secret+`"`) + "\n")
		}
		adapter := harness.Adapter{Name: "test", Bridge: func() harness.Decoder { return decode }}
		s.Must(bridge.Serve(t.Context(), adapter, s.Env, strings.NewReader(stdin.String()), &stdout))

		for line := range strings.Lines(stdout.String()) {
			var out struct {
				ID   int64
				Push string
			}
			s.Must(json.Unmarshal([]byte(line), &out))
			if out.Push == "" {
				got = append(got, out.ID)
			}
		}
		s.Equal("the requests that were answered", got, want)
		s.Must(filepath.WalkDir(s.User, func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), adaptertest.Secret) {
				t.Errorf("%s holds the secret: %s", path, data)
			}
			return err
		}))
	})
}
