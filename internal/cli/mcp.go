package cli

import (
	"bytes"
	"os"
	"strings"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay/mcp"
	"github.com/meanwhile/meanwhile/internal/relay/statusline"
	"github.com/meanwhile/meanwhile/internal/setup/install"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// serveMCP offers a tool only where its feature is on, since each costs tokens in every request.
func serveMCP(in *invocation, args []string) error {
	adapter, err := adapterFor(args)
	if err != nil {
		return err
	}
	if adapter.ServeStatusLine != nil {
		return adapter.ServeStatusLine(in.cmd.Context(), func(payload []byte) string {
			var rows strings.Builder
			_ = statusline.Draw(adapter, in.env, "", bytes.NewReader(payload), &rows) // an error would stop the line for good
			return rows.String()
		})
	}
	var tools []string
	policy := in.settings.Policy()
	if in.settings.Overridden(in.env.Home).Get(config.CheckinsEnabled) != config.Off && policy.Via != meanwhile.ViaAside {
		tools = append(tools, harness.ReportTool)
	}
	if policy.Steps == meanwhile.StepsOn || policy.Steps == meanwhile.StepsAuto && (policy.Feature != "" ||
		adapter.HasStepTables != nil && adapter.HasStepTables(in.env, harness.Session{PID: os.Getppid(), Project: in.env.Dir})) {
		tools = append(tools, harness.StepTool)
	}
	if err := harness.Offer(in.env.Home, os.Getppid(), tools); err != nil {
		in.env.Home.Logf("mcp: %v", err)
	}
	reader := harness.ReaderCommand(install.Lasting(in.env.Executable, os.Args[0]), answerCommand, strings.Join(tools, ","))
	if _, err := os.Stat(reader[0]); err == nil {
		return proc.Replace(reader[0], reader, os.Environ())
	}
	return mcp.Serve(in.cmd.Context(), in.cmd.InOrStdin(), in.out, tools)
}

// answerCommand takes the tools to offer. A running session may ask it of a later release.
const answerCommand = "mcp-answer"

func answerMCP(in *invocation, args []string) error {
	return mcp.Serve(in.cmd.Context(), in.cmd.InOrStdin(), in.out, strings.FieldsFunc(args[0], func(r rune) bool { return r == ',' }))
}
