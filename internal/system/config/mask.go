package config

import (
	"net/url"
	"slices"
	"strings"
)

// Masked returns the settings fit to be shown.
func (s Settings) Masked() Settings {
	s = slices.Clone(s)
	for i, setting := range s {
		switch {
		case setting.Value == "":
		case setting.Key == NotifyWebhook:
			s[i].Value = maskURL(setting.Value)
		case setting.Key == FleetURL:
			s[i].Value = MaskURLs(setting.Value)
		// The NATS tools take a user without a password as a token.
		case setting.Key == FleetToken || setting.Key == FleetPassword || setting.Key == FleetUser && s.Get(FleetPassword) == "":
			s[i].Value = "(set)"
		}
	}
	return s
}

// MaskURLs leaves only the scheme and host of each of the fleet's servers.
func MaskURLs(list string) string {
	urls := strings.Split(list, ",")
	last := -1 // with credentials
	for i, raw := range urls {
		if strings.Contains(raw, "@") {
			last = i
		}
	}
	for i, raw := range urls {
		scheme, rest, ok := strings.Cut(strings.TrimSpace(raw), "://")
		if !ok {
			scheme, rest = "nats", scheme
		}
		at := strings.LastIndex(rest, "@")
		urls[i] = maskURL(scheme + "://" + rest[at+1:])
		if at < 0 && i < last {
			urls[i] = "…" // it may be the start of a password with a comma in it
		}
	}
	return strings.Join(urls, ",")
}

// maskURL leaves only the scheme and host: the rest is often a credential.
func maskURL(raw string) string {
	u, err := url.Parse(raw)
	switch {
	case err != nil || u.Host == "":
		return "…"
	case len(u.Path) > 1 || u.RawQuery != "":
		return u.Scheme + "://" + u.Host + "/…"
	}
	return u.Scheme + "://" + u.Host
}
