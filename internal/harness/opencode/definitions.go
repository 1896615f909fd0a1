package opencode

import (
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const stepTablesFile = "step-tables"

// noteStepTables leaves word for the MCP server, which starts next. Only
// OpenCode can say which agents its many sources of config add up to.
func noteStepTables(env harness.Env, m gjson.Result) error {
	if !slices.ContainsFunc(m.Get("definitions").Array(), func(d gjson.Result) bool { return harness.HasStepTable(d.Str) }) {
		return nil
	}
	return home.WriteFile(env.Home.Session(int(m.Get("pid").Int()), stepTablesFile), nil)
}

func hasStepTables(env harness.Env, s harness.Session) bool {
	_, err := os.Stat(env.Home.Session(s.PID, stepTablesFile))
	return err == nil
}
