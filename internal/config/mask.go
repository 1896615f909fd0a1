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
		case setting.Key == NotifyWebhook || setting.Key == FleetURL:
			s[i].Value = MaskURLs(setting.Value)
		// The NATS tools take a user without a password as a token.
		case setting.Key == FleetToken || setting.Key == FleetPassword || setting.Key == FleetUser && s.Get(FleetPassword) == "":
			s[i].Value = "(set)"
		}
	}
	return s
}

// MaskURLs leaves only the scheme and host of each URL in a list: the rest is
// often a credential.
func MaskURLs(list string) string {
	urls := strings.Split(list, ",")
	for i, raw := range urls {
		raw = strings.TrimSpace(raw)
		if !strings.Contains(raw, "://") {
			raw = "nats://" + raw
		}
		urls[i] = "…"
		if u, err := url.Parse(raw); err == nil && u.Host != "" {
			if urls[i] = u.Scheme + "://" + u.Host; len(u.Path) > 1 || u.RawQuery != "" {
				urls[i] += "/…"
			}
		}
	}
	return strings.Join(urls, ",")
}
