package cli

import (
	"os"

	"github.com/meanwhile/meanwhile/internal/config"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/mcp"
)

func serveMCP(in *invocation, _ []string) error {
	var tools []string
	if in.settings.Overridden(in.env.Home).Get(config.CheckinsEnabled) != config.Off {
		tools = append(tools, harness.ReportTool)
	}
	if err := harness.Offer(in.env.Home, os.Getppid(), tools); err != nil {
		in.env.Home.Logf("mcp: %v", err)
	}
	return mcp.Serve(in.cmd.Context(), mcp.Stdio(), tools)
}
