package claude

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// statusLineMargin is the columns that the harness keeps around a status line.
const statusLineMargin = 4

func readStatusLine(env harness.Env, payload []byte) (harness.StatusLineCall, error) {
	p, err := harness.ParseObject(payload)
	if err != nil {
		return harness.StatusLineCall{}, err
	}
	session, err := sessionOf(env, p)
	// The session's duration is the one part that changes with every call.
	state := strings.Replace(string(payload), `"total_duration_ms":`+p["cost"].Get("total_duration_ms").Raw, "", 1)
	mod := modOf(env, session)
	// Rows that are drawn just before the mod begins would stay beside its own.
	call := harness.StatusLineCall{Session: session, State: state, Drawn: mod.draws || modMayBegin(env, session)}
	if !call.Drawn {
		setting, _ := decide(loadSettings(settingsFiles(env)), "statusLine")
		// The harness keeps the user's padding free on each side.
		call.Margin = statusLineMargin + 2*int(min(max(setting.Get("padding").Num, 0), 20))
		if seconds := chainOf(setting).RefreshSeconds; seconds > 1 && isOurStatusLine(setting) {
			call.Lag = time.Duration(min(seconds, time.Hour.Seconds())) * time.Second
		}
	}
	if !mod.runs {
		call.CostUSD = p["cost"].Get("total_cost_usd").Num
		for _, limit := range harness.Members(p["rate_limits"]) {
			call.LimitResetsAt = laterReset(call.LimitResetsAt, limit.Get("used_percentage").Num, time.Unix(limit.Get("resets_at").Int(), 0))
		}
	}
	return call, err
}

// usersStatusLine returns the user's own statusLine setting, if there is one,
// looking through any that meanwhile installed.
func usersStatusLine(settings harness.Object) gjson.Result {
	setting := settings["statusLine"]
	if users, attached := detachStatusLine(json.RawMessage(setting.Raw)); attached {
		return gjson.ParseBytes(users)
	}
	return setting
}

func isOurStatusLine(setting gjson.Result) bool {
	return strings.Contains(chainOf(setting).Command, harness.ShellWords("status-line", name))
}

func readChain(path string) harness.Chain {
	settings, _ := harness.ParseObject([]byte(settingsText(path)))
	if users := usersStatusLine(settings); users.IsObject() {
		return chainOf(users)
	}
	// A run that release 0.1.0 started names a file that holds just the Chain.
	return harness.Chain{Command: settings.Str("command"), RefreshSeconds: settings["refreshSeconds"].Num}
}

func chainOf(users gjson.Result) harness.Chain {
	setting := harness.Members(users)
	chain := harness.Chain{Command: setting.Str("command")}
	// An installed command could not spell 1e999 in a way that can be read back.
	if seconds := setting["refreshInterval"].Num; !math.IsInf(seconds, 0) {
		chain.RefreshSeconds = seconds
	}
	return chain
}

func editable(setting gjson.Result) jsonObject {
	copied := jsonObject{}
	if setting.IsObject() {
		for key, value := range harness.Members(setting) {
			copied[key] = json.RawMessage(value.Raw)
		}
	}
	return copied
}

// slowRefresh is the most seconds between two calls where the mod is expected to draw.
// Each call starts two processes, in every session and all day, and is then only a fallback.
const slowRefresh = 20

// refreshFor returns how often the status line is to be called, in seconds.
func refreshFor(users harness.Chain, expectsMod bool) float64 {
	switch seconds := users.RefreshSeconds; {
	case !expectsMod:
		return 1
	case seconds <= 0:
		return slowRefresh
	default: // a tick falls on each of the user's own
		return max(seconds/math.Ceil(seconds/slowRefresh), 1)
	}
}

// withCommand returns the user's setting, padding and all, with our command.
func withCommand(setting jsonObject, ours harness.Chain) json.RawMessage {
	setting["type"], setting["command"], setting["refreshInterval"] = "command", ours.Command, ours.RefreshSeconds
	return harness.Encode(setting, "")
}

// An installed command keeps the user's in a shell variable, whose name says
// where that came from. So the user's line needs no file of ours, runs by
// itself once meanwhile is gone, and can be read back by an uninstall.
const (
	fromSameFile  = "own"
	fromOtherFile = "inherited"
)

// installedStatusLine returns the setting for an install. program is the shell
// words that run meanwhile.
func installedStatusLine(program, origin string, users gjson.Result, expectsMod bool) json.RawMessage {
	ours := program + " " + harness.ShellWords("status-line", name) + " 2>/dev/null"
	chain := chainOf(users)
	if chain.Command == "" {
		return withCommand(editable(users), harness.Chain{Command: ours + " || true", RefreshSeconds: refreshFor(harness.Chain{}, expectsMod)})
	}
	if chain.RefreshSeconds > 0 {
		ours = fmt.Sprintf("%s=%s %s", harness.ChainRefreshVariable, strconv.FormatFloat(chain.RefreshSeconds, 'f', -1, 64), ours)
	}
	ours = fmt.Sprintf(`%[1]s=%[2]s; %[3]s="$%[1]s" %[4]s || eval "$%[1]s"`, origin, harness.ShellWords(chain.Command), harness.ChainVariable, ours)
	return withCommand(editable(users), harness.Chain{Command: ours, RefreshSeconds: refreshFor(chain, expectsMod)})
}

// detachStatusLine is the inverse of installedStatusLine. It must go on
// reading what every earlier release has written.
func detachStatusLine(value json.RawMessage) (users json.RawMessage, attached bool) {
	const quoted = `'[^']*'(?:\\''[^']*')*`
	program := quoted + `|"\$\(command -v ` + quoted + ` \|\| echo meanwhile\)"|` + regexp.QuoteMeta(projectProgram)
	installed := regexp.MustCompile(`^(?:(` + fromSameFile + `|` + fromOtherFile + `)=(` + quoted + `); ` + harness.ChainVariable + `="\$\w+" (?:` + harness.ChainRefreshVariable + `=([0-9.]+) )?)?` +
		`(?:` + program + `) 'status-line' '` + name + `' 2>/dev/null \|\| (?:true|eval "\$\w+")$`)
	current := gjson.ParseBytes(value)
	ours := chainOf(current)
	match := installed.FindStringSubmatch(ours.Command)
	if match == nil || match[1] != fromSameFile {
		return nil, match != nil
	}
	setting := editable(current)
	setting["command"] = strings.ReplaceAll(match[2][1:len(match[2])-1], `'\''`, "'")
	seconds, err := strconv.ParseFloat(match[3], 64)
	// Any other is the user's choice since.
	if ours.RefreshSeconds == 1 || ours.RefreshSeconds == refreshFor(harness.Chain{RefreshSeconds: seconds}, true) {
		delete(setting, "refreshInterval")
		if err == nil {
			setting["refreshInterval"] = seconds
		}
	}
	return harness.Encode(setting, ""), true
}
