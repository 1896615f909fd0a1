package harness

import (
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/system/home"
)

// The names of meanwhile's MCP tools.
const (
	ReportTool = "report" // for checking in
	StepTool   = "step"   // for the status file
)

const toolsEntry = "tools"

// Offer notes which tools the MCP server gave the harness process pid. They
// are fixed for its life, so that its prompt cache holds, whereas check-ins
// can be switched on at any time: hooks must not name a tool that is not there.
func Offer(h home.Home, pid int, tools []string) error {
	return LedgerOf(h, pid).At(toolsEntry).Put(strings.Join(tools, "\n"))
}

// Offered reports whether the harness process pid has been given a tool.
func Offered(h home.Home, pid int, tool string) bool {
	return slices.Contains(strings.Fields(LedgerOf(h, pid).At(toolsEntry).Get()), tool)
}
