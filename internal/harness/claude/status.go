package claude

import (
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// status is what the harness's session file says. The zero status says nothing.
type status struct {
	// state is busy, waiting, idle, or shell: idle but for background commands.
	state      string
	waitingFor string
	since      time.Time
}

func readStatus(env harness.Env, s harness.Session) (st status) {
	file := harness.Members(gjson.Parse(harness.Head(filepath.Join(configDir(env), "sessions", strconv.Itoa(s.PID)+".json"))))
	// Containers that share a home may share a pid as well.
	if id := file.Str("sessionId"); id != "" && id != s.Root {
		return st
	}
	st.state, st.waitingFor = file.Str("status"), file.Str("waitingFor")
	if ms := file["statusUpdatedAt"].Int(); ms > 0 {
		st.since = time.UnixMilli(ms)
	}
	return st
}

func (st status) waiting() bool { return st.state == "waiting" }

// resting reports whether no agent of the session is at work.
func (st status) resting() bool { return st.state == "idle" || st.state == "shell" }

// asking reports whether a person is certainly being asked. Any other dialog
// may be a panel that the user has opened, such as /tasks.
func (st status) asking() bool {
	return st.waiting() && st.waitingFor != "" && st.waitingFor != "dialog open"
}
