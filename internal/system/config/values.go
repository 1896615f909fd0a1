package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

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

// ParseDuration reads a duration as a setting does.
func ParseDuration(value string) (time.Duration, error) {
	compact, err := duration(value)
	if err != nil {
		return 0, err
	}
	return parseDuration(compact)
}

// parseDuration also takes a whole number of days.
func parseDuration(value string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(value, "d"), 10, 16); err == nil && strings.HasSuffix(value, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	return time.ParseDuration(value)
}

// details is in rising order.
func details() []string { return []string{"minimal", "standard", "full"} }

func count(value string) (string, error) {
	n, err := strconv.ParseUint(value, 10, 31)
	if err != nil || n == 0 {
		return "", fmt.Errorf("%q is not a whole number from 1 up", value)
	}
	return strconv.FormatUint(n, 10), nil
}

func dollars(value string) (string, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimPrefix(value, "$")), 64)
	if sound := err == nil && n > 0 && n < 1e9; !sound {
		return "", fmt.Errorf("%q is not an amount of US dollars above zero, such as 5 or 0.50", value)
	}
	return strconv.FormatFloat(n, 'f', -1, 64), nil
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

func anyText(value string) (string, error) { return value, nil }

func hostName(value string) (string, error) {
	if len(value) > 64 || strings.ContainsFunc(value, func(r rune) bool { return r == '/' || !unicode.IsPrint(r) }) {
		return "", errors.New("expected a name of at most 64 bytes, without a slash")
	}
	return value, nil
}

// filePath is absolute, since the daemon runs in no project's folder.
func filePath(value string) (string, error) {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if value == "" {
		return "", nil
	}
	return filepath.Abs(value)
}
