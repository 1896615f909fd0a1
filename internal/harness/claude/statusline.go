package claude

import (
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// statusLineMargin is the columns that the harness keeps around a status line.
const statusLineMargin = 4

func readStatusLine(env harness.Env, payload []byte) (harness.StatusLineCall, error) {
	p, err := parseObject(payload)
	if err != nil {
		return harness.StatusLineCall{}, err
	}
	session, err := sessionOf(env, p)
	// The session's duration is the one part that changes with every call.
	state := strings.Replace(string(payload), `"total_duration_ms":`+p["cost"].Get("total_duration_ms").Raw, "", 1)
	return harness.StatusLineCall{Session: session, Margin: statusLineMargin, State: state}, err
}
