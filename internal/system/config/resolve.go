package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// ProjectFile is the name of a project's settings file.
const ProjectFile = ".meanwhile.toml"

// Sources is where to look for settings.
type Sources struct {
	// Flags holds the flags that were given, by name.
	Flags  map[string]string
	Getenv func(string) string
	// Dir is the agent's folder: the project's file is in it or above it.
	Dir      string
	UserFile string
}

// Resolve returns usable settings even along with an error, which lists every
// value that was passed over and why. Commands show it; hooks carry on.
func Resolve(src Sources) (Settings, error) {
	user, userErr := readFile(src.UserFile)
	project, projectErr := readFile(findProjectFile(src.Dir))
	errs := []error{userErr, projectErr}

	var settings Settings
	for _, def := range Definitions() {
		s := Setting{Key: def.Key, Value: def.Default, Source: "default"}
		if def.Key == Language {
			s = systemLanguage(src.Getenv, s)
		}
		apply := func(value, source string) {
			parsed, err := def.parse(strings.TrimSpace(value))
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %s: %w", source, def.Key, err))
				return
			}
			if parsed != "" || def.Key != Language { // no language is the system's
				s.Value, s.Source = parsed, source
			}
		}
		if v, ok := user[def.Key]; ok {
			apply(v.value, v.source)
		}
		if v, ok := project[def.Key]; ok && def.forDaemon() {
			errs = append(errs, fmt.Errorf("%s: a project cannot set %s; put it in %s", v.source, def.Key, src.UserFile))
		} else if ok {
			byUser := s
			apply(v.value, v.source)
			if overreaches(byUser, s) {
				s = byUser
			}
		}
		if value := src.Getenv(def.Env); value != "" && def.Env != "" {
			apply(value, def.Env)
		}
		if value, ok := src.Flags[def.Flag]; ok {
			apply(value, "--"+def.Flag)
		}
		settings = append(settings, s)
	}
	return settings, errors.Join(errs...)
}

// overreaches reports whether a project's file, which comes with a clone, would
// turn on what the user has turned off, spend their money or show more.
func overreaches(byUser, byProject Setting) bool {
	switch byUser.Key {
	case Detail:
		return slices.Index(details(), byProject.Value) > slices.Index(details(), byUser.Value)
	case CheckinsVia:
		return byUser.Value == string(meanwhile.ViaReminder)
	}
	return byUser.Value == Off
}

func systemLanguage(getenv func(string) string, fallback Setting) Setting {
	for _, variable := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		if value, err := locale(getenv(variable)); err == nil && value != "" {
			return Setting{Key: Language, Value: value, Source: variable}
		}
	}
	return fallback
}

// findProjectFile looks upwards, but not beyond the root of a repository.
func findProjectFile(dir string) string {
	for dir != "" {
		path := filepath.Join(dir, ProjectFile)
		if _, err := os.Lstat(path); err == nil {
			return path
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}
