package config

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/home"
)

const overrideFile = "checkins"

// Override returns what `meanwhile checkins` last set: "on", "off", or "" for
// no override. It is kept apart from Settings because it can be lifted while
// agents run, and they then return to their own settings.
func Override(h home.Home) string {
	data, _ := os.ReadFile(h.Path(overrideFile))
	if value := strings.TrimSpace(string(data)); value == "on" || value == Off {
		return value
	}
	return ""
}

// SetOverride stores "on" or "off", or lifts the override for "".
func SetOverride(h home.Home, value string) error {
	if value != "" {
		return home.WriteFile(h.Path(overrideFile), []byte(value+"\n"))
	}
	if err := os.Remove(h.Path(overrideFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Overridden returns the settings as they apply now, with the override on top.
func (s Settings) Overridden(h home.Home) Settings {
	s = append(Settings(nil), s...)
	if value := Override(h); value != "" {
		*s.find(CheckinsEnabled) = Setting{CheckinsEnabled, value, "meanwhile checkins " + value}
	}
	return s
}
