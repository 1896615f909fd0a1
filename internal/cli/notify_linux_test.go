package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/system/home"
)

// notifying gives an instance a webhook, and a notify-send of its own whose arguments it returns.
func notifying(t *testing.T, webhook http.HandlerFunc) (in *instance, shown func() string) {
	bin := t.TempDir()
	server := httptest.NewServer(webhook)
	t.Cleanup(server.Close)
	in = newInstance(t, "PATH="+bin)
	log := filepath.Join(bin, "shown")
	in.must(os.WriteFile(filepath.Join(bin, "notify-send"), []byte("#!/bin/sh\necho \"$@\" >>'"+log+"'\n"), 0o700))
	in.must(home.WriteFile(in.home.ConfigFile, []byte("[notify]\ndesktop = true\nwebhook = \""+server.URL+"/s3cret\"")))
	return in, func() string {
		data, _ := os.ReadFile(log)
		return string(data)
	}
}

func TestAHungWebhookDoesNotHoldUpTheDesktop(t *testing.T) {
	bodies := make(chan string, 10)
	in, shown := notifying(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
		<-r.Context().Done()
	})
	for _, id := range []string{"first", "second"} {
		in.run(strings.ReplaceAll(`{"agent":"ID","kind":"start","label":"Clean ID"}
			{"agent":"ID","kind":"tool-start","tool":"Bash","call":"1","about":"Discard changes"}
			{"agent":"ID","kind":"input-needed","call":"1"}`, "ID", id), "emit")
		if !eventually(func() bool { return strings.Contains(shown(), "Clean "+id) && len(bodies) > 0 }) {
			t.Fatalf("the desktop has %q, and the webhook %d", shown(), len(bodies))
		}
	}
	if body := <-bodies; len(bodies) > 0 || strings.Contains(body, "Discard") || strings.Count(shown(), "needs you · Discard changes") != 2 {
		t.Errorf("the desktop has %q, and the webhook %s and %d more", shown(), body, len(bodies))
	}
}

func TestDoctorSaysWhatHappenedToATestNotification(t *testing.T) {
	in, shown := notifying(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	out, err := in.command("", "doctor", "--notify").CombinedOutput()
	text := string(out)
	if err == nil || !strings.Contains(text, "desktop      test notification: sent") || !strings.Contains(text, "webhook: the server answered 403") ||
		strings.Contains(text, "s3cret") || strings.Count(shown(), "test notification") != 1 {
		t.Errorf("%v; the desktop has %q\n%s", err, shown(), text)
	}
}
