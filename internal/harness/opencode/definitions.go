package opencode

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

const stepTablesEntry = "step-tables"

// noteStepTables leaves word for the MCP server, which starts next. Only
// OpenCode can say which agents its many sources of config add up to.
func noteStepTables(env harness.Env, m gjson.Result) error {
	if !slices.ContainsFunc(m.Get("definitions").Array(), func(d gjson.Result) bool { return harness.HasStepTable(d.Str) }) {
		return nil
	}
	return harness.LedgerOf(env.Home, int(m.Get("pid").Int())).At(stepTablesEntry).Put("")
}

func hasStepTables(env harness.Env, s harness.Session) bool {
	return harness.LedgerOf(env.Home, s.PID).At(stepTablesEntry).Exists()
}
