// Package config resolves settings from flags, the environment, the project's
// file, the user's file and the defaults, in that order.
package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
)

// The keys of the settings.
const (
	CheckinsEnabled  = "checkins.enabled"
	CheckinsAfter    = "checkins.after"
	CheckinsScope    = "checkins.scope"
	CheckinsVia      = "checkins.via"
	SignalsLongTool  = "signals.long_tool"
	SignalsManyFiles = "signals.many_files"
	SignalsSpend     = "signals.spend"
	Detail           = "detail"
	StepsEnabled     = "steps.enabled"
	StepsFeature     = "steps.feature"
	HistoryKeep      = "history.keep"
	NotifyDesktop    = "notify.desktop"
	NotifyWebhook    = "notify.webhook"
	NotifyCheckins   = "notify.checkins"
	JumpCommand      = "jump.command"
	Language         = "language"
	CodexStatusLine  = "codex.status_line"

	NotifyFinishedAfter = "notify.finished_after"

	FleetURL            = "fleet.url"
	FleetHost           = "fleet.host"
	FleetShareText      = "fleet.share_text"
	FleetAcceptCommands = "fleet.accept_commands"
	FleetCreds          = "fleet.creds"
	FleetNKey           = "fleet.nkey"
	FleetToken          = "fleet.token"
	FleetUser           = "fleet.user"
	FleetPassword       = "fleet.password"
	FleetCA             = "fleet.ca"
	FleetCert           = "fleet.cert"
	FleetKey            = "fleet.key"
)

// Off is the canonical value of a switch that is off.
const Off = "off"

// Definition describes one setting.
type Definition struct {
	Key, Env, Flag, Default, Usage string
	// parse checks a value and returns its canonical spelling.
	parse func(string) (string, error)
}

// forDaemon reports whether the setting is the daemon's, which serves every
// project, or names a program, so that no project's file can set it.
func (d Definition) forDaemon() bool {
	table, _, _ := strings.Cut(d.Key, ".")
	return table == "history" || table == "notify" || table == "fleet" || table == "jump"
}

// DaemonEnviron returns the variables that hold the daemon's settings, with
// paths made absolute.
func DaemonEnviron(getenv func(string) string) (environ []string) {
	for _, def := range Definitions() {
		if def.Env == "" || !def.forDaemon() {
			continue
		}
		if value, err := def.parse(strings.TrimSpace(getenv(def.Env))); err == nil && value != "" {
			environ = append(environ, def.Env+"="+value)
		}
	}
	return environ
}

// AgentVariables returns every variable that holds a setting of an agent's,
// none of which is secret. Its value is "" if it is unset or not valid.
func AgentVariables(getenv func(string) string) map[string]string {
	variables := map[string]string{}
	for _, def := range Definitions() {
		if def.Env == "" || def.forDaemon() {
			continue
		}
		variables[def.Env] = ""
		if value, err := def.parse(strings.TrimSpace(getenv(def.Env))); err == nil {
			variables[def.Env] = value
		}
	}
	return variables
}

// Definitions lists every setting.
func Definitions() []Definition {
	return []Definition{
		{CheckinsEnabled, "MEANWHILE_CHECKINS", "checkins", "on", "ask quiet agents for check-ins: `on|off`", oneOf("on", Off)},
		{CheckinsAfter, "MEANWHILE_CHECKIN_AFTER", "checkin-after", "3m", "how long an agent may be quiet, as a `duration` such as 90s", duration},
		{CheckinsScope, "MEANWHILE_SCOPE", "scope", "subagents", "who is asked: `subagents|all`", oneOf("subagents", "all")},
		{CheckinsVia, "MEANWHILE_CHECKIN_VIA", "checkin-via", "auto", "how an agent is asked: `auto|reminder|aside`", oneOf("auto", "reminder", "aside")},
		{SignalsLongTool, "MEANWHILE_LONG_TOOL", "", "3m", "", duration},
		{SignalsManyFiles, "MEANWHILE_MANY_FILES", "", "15", "", count},
		{SignalsSpend, "MEANWHILE_SPEND", "", "5", "", dollars},
		{Detail, "MEANWHILE_DETAIL", "detail", "standard", "how much is kept and shown: `minimal|standard|full`", oneOf(details()...)},
		{StepsEnabled, "MEANWHILE_STEPS", "steps", "auto", "which agents get a status file: `auto|on|off`", oneOf("auto", "on", Off)},
		{StepsFeature, "MEANWHILE_FEATURE", "feature", "", "the `name` of the folder under .claude/specs for status files", folderName},
		{Language, "MEANWHILE_LANG", "", "en", "", locale},
		{CodexStatusLine, "MEANWHILE_CODEX_STATUS_LINE", "", Off, "", oneOf("on", Off)},
		{HistoryKeep, "", "", "30d", "", duration},
		{NotifyDesktop, "", "", Off, "", oneOf("on", Off)},
		{NotifyWebhook, "", "", "", "", webURL},
		{NotifyCheckins, "", "", Off, "", oneOf("on", Off)},
		{NotifyFinishedAfter, "", "", "1m", "", duration},
		{JumpCommand, "", "", "", "", anyText},
		{FleetURL, "MEANWHILE_FLEET_URL", "", "", "", anyText},
		{FleetHost, "MEANWHILE_FLEET_HOST", "", "", "", hostName},
		{FleetShareText, "MEANWHILE_FLEET_SHARE_TEXT", "", Off, "", oneOf("on", Off)},
		{FleetAcceptCommands, "MEANWHILE_FLEET_ACCEPT_COMMANDS", "", Off, "", oneOf("on", Off)},
		{FleetCreds, "NATS_CREDS", "", "", "", filePath},
		{FleetNKey, "NATS_NKEY", "", "", "", filePath},
		{FleetToken, "NATS_TOKEN", "", "", "", anyText},
		{FleetUser, "NATS_USER", "", "", "", anyText},
		{FleetPassword, "NATS_PASSWORD", "", "", "", anyText},
		{FleetCA, "NATS_CA", "", "", "", filePath},
		{FleetCert, "NATS_CERT", "", "", "", filePath},
		{FleetKey, "NATS_KEY", "", "", "", filePath},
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

func (s Settings) find(key string) *Setting {
	return &s[slices.IndexFunc(s, func(s Setting) bool { return s.Key == key })]
}

// Policy returns the settings that travel with an agent's events.
func (s Settings) Policy() *meanwhile.Policy {
	millis := func(key string) int64 { return s.Duration(key).Milliseconds() }
	number := func(key string) float64 {
		n, _ := strconv.ParseFloat(s.Get(key), 64) // it has been checked
		return n
	}
	return &meanwhile.Policy{
		CheckinsOff:    s.Get(CheckinsEnabled) == Off,
		CheckinAfterMs: millis(CheckinsAfter),
		Scope:          meanwhile.Scope(s.Get(CheckinsScope)),
		Via:            meanwhile.Via(s.Get(CheckinsVia)),
		LongToolMs:     millis(SignalsLongTool),
		ManyFiles:      int(number(SignalsManyFiles)),
		SpendUSD:       number(SignalsSpend),
		Detail:         meanwhile.Detail(s.Get(Detail)),
		Steps:          meanwhile.StepsMode(s.Get(StepsEnabled)),
		Feature:        s.Get(StepsFeature),
	}
}
