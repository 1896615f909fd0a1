// Package config resolves settings from flags, the environment, the project's
// file, the user's file and the defaults, in that order.
package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/meanwhile/meanwhile"
)

// The keys of the settings.
const (
	CheckinsEnabled = "checkins.enabled"
	CheckinsAfter   = "checkins.after"
	CheckinsScope   = "checkins.scope"
	SignalsLongTool = "signals.long_tool"
	StepsEnabled    = "steps.enabled"
	StepsFeature    = "steps.feature"
	HistoryKeep     = "history.keep"
	NotifyDesktop   = "notify.desktop"
	NotifyWebhook   = "notify.webhook"
	NotifyCheckins  = "notify.checkins"
	Language        = "language"
	CodexStatusLine = "codex.status_line"
)

// Off is the canonical value of a switch that is off.
const Off = "off"

// Definition describes one setting. One without Env is the daemon's, which
// serves every project: only the user's file can set it.
type Definition struct {
	Key, Env, Flag, Default, Usage string
	// parse checks a value and returns its canonical spelling.
	parse func(string) (string, error)
}

// Definitions lists every setting.
func Definitions() []Definition {
	return []Definition{
		{CheckinsEnabled, "MEANWHILE_CHECKINS", "checkins", "on", "ask quiet agents for check-ins: `on|off`", oneOf("on", Off)},
		{CheckinsAfter, "MEANWHILE_CHECKIN_AFTER", "checkin-after", "3m", "how long an agent may be quiet, as a `duration` such as 90s", duration},
		{CheckinsScope, "MEANWHILE_SCOPE", "scope", "subagents", "who is asked: `subagents|all`", oneOf("subagents", "all")},
		{SignalsLongTool, "MEANWHILE_LONG_TOOL", "", "3m", "", duration},
		{StepsEnabled, "MEANWHILE_STEPS", "steps", "auto", "which agents get a status file: `auto|on|off`", oneOf("auto", "on", Off)},
		{StepsFeature, "MEANWHILE_FEATURE", "feature", "", "the `name` of the folder under .claude/specs for status files", folderName},
		{Language, "MEANWHILE_LANG", "", "en", "", locale},
		{CodexStatusLine, "MEANWHILE_CODEX_STATUS_LINE", "", Off, "", oneOf("on", Off)},
		{HistoryKeep, "", "", "30d", "", duration},
		{NotifyDesktop, "", "", Off, "", oneOf("on", Off)},
		{NotifyWebhook, "", "", "", "", webURL},
		{NotifyCheckins, "", "", Off, "", oneOf("on", Off)},
	}
}

// Setting is a resolved value and where it came from.
type Setting struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Settings holds one valid Setting for each Definition, in the same order.
type Settings []Setting

// Get returns the value of a key.
func (s Settings) Get(key string) string { return s.find(key).Value }

// Duration returns the value of a key that holds one.
func (s Settings) Duration(key string) time.Duration {
	d, _ := parseDuration(s.Get(key))
	return d
}

// Masked returns the settings fit to be shown: of a URL, which is often a
// credential in itself, only the host is left.
func (s Settings) Masked() Settings {
	s = slices.Clone(s)
	for i := range s {
		if u, err := url.Parse(s[i].Value); err == nil && u.Host != "" && s[i].Value != u.Scheme+"://"+u.Host {
			s[i].Value = u.Scheme + "://" + u.Host + "/…"
		}
	}
	return s
}

func (s Settings) find(key string) *Setting {
	return &s[slices.IndexFunc(s, func(s Setting) bool { return s.Key == key })]
}

// Policy returns the settings that travel with an agent's events.
func (s Settings) Policy() *meanwhile.Policy {
	millis := func(key string) int64 { return s.Duration(key).Milliseconds() }
	return &meanwhile.Policy{
		CheckinsOff:    s.Get(CheckinsEnabled) == Off,
		CheckinAfterMs: millis(CheckinsAfter),
		Scope:          meanwhile.Scope(s.Get(CheckinsScope)),
		LongToolMs:     millis(SignalsLongTool),
		Steps:          meanwhile.StepsMode(s.Get(StepsEnabled)),
		Feature:        s.Get(StepsFeature),
	}
}

// oneOf also takes the usual other spellings of on and off.
func oneOf(allowed ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		word := strings.ToLower(value)
		switch word {
		case "true", "yes", "1":
			word = "on"
		case "false", "no", "0":
			word = Off
		}
		if !slices.Contains(allowed, word) {
			return "", fmt.Errorf("%q is not one of %s", value, strings.Join(allowed, ", "))
		}
		return word, nil
	}
}

func duration(value string) (string, error) {
	compact := strings.ToLower(strings.ReplaceAll(value, " ", ""))
	d, err := parseDuration(compact)
	switch {
	case err != nil:
		return "", fmt.Errorf(`%q is not a duration such as "90s" or "3m"`, value)
	case d < time.Second:
		return "", fmt.Errorf("%q is less than the minimum of 1s", value)
	}
	return compact, nil
}

// parseDuration also takes a whole number of days.
func parseDuration(value string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(value, "d"), 10, 16); err == nil && strings.HasSuffix(value, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	return time.ParseDuration(value)
}

// webURL does not quote the value in its error.
func webURL(value string) (string, error) {
	if u, err := url.Parse(value); value != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
		return "", errors.New("expected an http or https URL")
	}
	return value, nil
}

func folderName(value string) (string, error) {
	if strings.ContainsAny(value, `/\:`) || strings.HasPrefix(value, ".") || strings.ContainsFunc(value, unicode.IsControl) {
		return "", fmt.Errorf("%q is not a plain folder name", value)
	}
	return value, nil
}

func locale(value string) (string, error) {
	if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New(`expected a language tag such as "de" or "pt-BR"`)
	}
	return value, nil
}
