package bridge_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
)

// The first has no shape that a scrubber could know, so it must never be taken in.
const prose, token = "PLANTED musings before the check-in.", "ghp_" + "PLANTEDabcdefghijklmnopqrstuvwxyz012"

func (s *shim) startInCall() {
	s.send(`{"event":{"agent":"main","kind":"start","asides":true}}`, `{"id":1,"event":{"agent":"main","kind":"tool-start","call":"1","tool":"Bash"}}`)
	s.until(`"id":1`)
}

// await returns the first line that holds the text.
func (s *shim) await(text string) gjson.Result {
	s.t.Helper()
	lines := s.until(text)
	return gjson.Parse(lines[len(lines)-1])
}

// ask types a command, and returns the aside that is pushed for it.
func (s *shim) ask(question string) gjson.Result {
	s.t.Helper()
	s.send(fmt.Sprintf(`{"id":2,"list":true,"command":%q}`, "ask main "+question))
	return s.await(`"push":"aside"`).Get("aside")
}

func (s *shim) reply(aside gjson.Result, text string) {
	s.send(fmt.Sprintf(`{"aside":{"id":%q,"agent":"main","question":%v,"text":%q}}`, aside.Get("id").Str, aside.Get("question").Bool(), text))
}

// list follows all that was sent before it.
func (s *shim) list() string {
	s.t.Helper()
	s.send(`{"id":3,"list":true}`)
	return s.await(`"id":3`).Get("lines").Raw
}

func wantNothingPlanted(t *testing.T, dir string) {
	t.Helper()
	read := 0
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() { // a running daemon removes files
			data, _ := os.ReadFile(path)
			read += len(data)
			if strings.Contains(string(data), "PLANTED") {
				t.Errorf("a secret is in %s", path)
			}
		}
		return nil
	})
	if read == 0 {
		t.Error("there was nothing to search")
	}
}

func TestAQuestionGoesAsTypedAndItsAnswerComesBackScrubbed(t *testing.T) {
	dir := t.TempDir()
	adaptertest.StartDaemon(t, home.Under(dir))
	s := newShim(t, home.Under(dir))
	s.startInCall()
	aside := s.ask("Is it " + token)
	if text := aside.Get("text").Str; !aside.Get("question").Bool() || !strings.Contains(text, "Your Bash call") || !strings.HasSuffix(text, token) {
		t.Errorf("the aside is %s", aside.Raw)
	}
	s.reply(aside, "It was "+token+" all along.")
	if line := s.await(`"push":"answer"`).Raw; !strings.Contains(line, "It was [redacted] all along.") || strings.Contains(line, "PLANTED") {
		t.Errorf("the answer is %s", line)
	}
	wantNothingPlanted(t, dir)
}

func TestOfAnAsidesReplyOnlyTheCheckinIsSpooledAndKept(t *testing.T) {
	dir := t.TempDir()
	h := home.Under(dir)
	stop := adaptertest.StartDaemon(t, h)
	s := newShim(t, h)
	s.startInCall()
	aside := s.ask("")
	stop()
	s.reply(aside, prose+"\nCurrent: Rotating the deploy key.\nFound: It was "+token+".\nNext: Restart the workers.")
	s.list()
	if spool.Len(h.Spool()) == 0 {
		t.Error("nothing was spooled")
	}
	wantNothingPlanted(t, dir)

	adaptertest.StartDaemon(t, h)
	s.await(`"push":"cancel"`)
	if list := s.list(); !strings.Contains(list, "Rotating the deploy key.") || strings.Contains(list, "PLANTED") {
		t.Errorf("the list is %s", list)
	}
	wantNothingPlanted(t, dir)
}

func TestAnAsideIsCancelledWhenItsAgentEnds(t *testing.T) {
	h := home.Under(t.TempDir())
	adaptertest.StartDaemon(t, h)
	s := newShim(t, h)
	s.startInCall()
	aside := s.ask("")
	s.send(`{"event":{"agent":"main","kind":"end","outcome":"cancelled"}}`)
	if got := s.await(`"push":"cancel"`); got.Get("aside.id").Str != aside.Get("id").Str {
		t.Errorf("%s cancels another than %s", got.Raw, aside.Raw)
	}
	s.reply(aside, "Current: Rotating the deploy key.\nNext: Restart the workers.")
	if list := s.list(); !strings.Contains(list, "cancelled") || strings.Contains(list, "Rotating") {
		t.Errorf("after a late reply the list is %s", list)
	}
}
