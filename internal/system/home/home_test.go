//go:build unix

package home_test

import (
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

func TestFind(t *testing.T) {
	for environ, want := range map[string]string{
		"HOME=/u": "/u/.config/meanwhile/config.toml /u/.local/state/meanwhile",
		"HOME=/u XDG_CONFIG_HOME=/c XDG_STATE_HOME=/s": "/c/meanwhile/config.toml /s/meanwhile",
		"HOME=/u XDG_STATE_HOME=relative":              "/u/.config/meanwhile/config.toml /u/.local/state/meanwhile",
		"HOME=/u XDG_STATE_HOME=/s MEANWHILE_HOME=/m":  "/m/config.toml /m/state",
	} {
		h, err := home.Find(harness.Getenv(strings.Fields(environ)))
		if got := h.ConfigFile + " " + h.State; err != nil || got != want {
			t.Errorf("%s: got %s, %v", environ, got, err)
		}
		if daemons, err := home.Find(harness.Getenv(h.Environ)); err != nil || daemons.State != h.State || daemons.ConfigFile != h.ConfigFile {
			t.Errorf("%s: a daemon would find %+v, %v", environ, daemons, err)
		}
	}
	if h, err := home.Find(harness.Getenv(nil)); err == nil {
		t.Errorf("with no variables: %+v", h)
	}
}
