package gemini

import (
	"path/filepath"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// notification finds who asks for the user's leave, which the hook does not say.
func (c *hookCall) notification() {
	if c.payload.Str("notification_type") != "ToolPermission" {
		return
	}
	details := harness.Members(c.payload["details"])
	calls := c.openCalls(markEnded, func(p placed) bool {
		return c.ledger.At(markStarted, p.id, p.call.id).Exists() && asksAbout(details, p.call, len(c.agents) > 1)
	})
	asker := c.main // the session needs the user, whichever agent asks
	if oneAgent(calls) {
		asker = calls[0].agent
	} else {
		c.ledger.At(markUnplaced).Claim("")
	}
	e := c.of(asker).Add(meanwhile.KindInputNeeded)
	e.Reason, e.Command = "permission", harness.Clip(details.Str("command"))
	if details.Str("type") == "ask_user" {
		e.Reason = "question"
	}
	if len(calls) == 1 {
		e.Call = calls[0].call.id
	}
}

// asksAbout reports whether a prompt's details fit a call.
func asksAbout(details harness.Object, call call, childrenRun bool) bool {
	switch details.Str("type") {
	case "exec":
		return call.args.Get("command").Str == details.Str("command")
	case "edit":
		return filepath.Base(call.args.Get("file_path").Str) == details.Str("fileName")
	case "mcp":
		return strings.HasSuffix(call.tool, details.Str("toolName"))
	case "ask_user":
		return call.tool == "ask_user"
	}
	return call.tool != shellTool && (call.tool != spawnTool || !childrenRun)
}
