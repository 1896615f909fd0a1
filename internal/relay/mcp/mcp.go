// Package mcp serves meanwhile's tools to a harness over stdio.
//
// The server only acknowledges a call. The harness's hook reads the arguments,
// because it alone is told which agent made it.
package mcp

import (
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

// Nothing is validated: a poor check-in is ignored,
// and must not come back to the agent as an error.
const reportSchema = `{"type":"object","properties":{
"current":{"type":"string","description":"What you are doing now"},
"why":{"type":"string","description":"Why it is needed"},
"found":{"type":"string","description":"What you have learned"},
"next":{"type":"string","description":"Your next checkpoint"}}}`

const stepSchema = `{"type":"object","properties":{
"verb":{"type":"string","enum":["begin","sub","skip","fail","block","output","decide","done"]},
"step":{"type":"string","description":"begin, skip: the step's id"},
"note":{"type":"string","description":"begin, done: what the step just finished found"},
"name":{"type":"string","description":"sub: the sub-step"},
"file":{"type":"string","description":"output"},
"status":{"type":"string","description":"sub: IN_PROGRESS, COMPLETE, FAILED or SKIPPED; output: PARTIAL or COMPLETE"},
"detail":{"type":"string","description":"sub, output"},
"reason":{"type":"string","description":"skip, block"},
"error":{"type":"string","description":"fail"},
"recovery":{"type":"string","description":"fail"},
"retry":{"type":"boolean","description":"fail: you will try again"},
"decision":{"type":"string","description":"decide"},
"why":{"type":"string","description":"decide"}},"required":["verb"]}`

// definition marks both tools read-only, which they are to the agent's work:
// so they run beside other calls, and in plan mode.
func definition(name string) *sdk.Tool {
	no := false
	tool := &sdk.Tool{
		Name:        name,
		Description: "Shows the user a short progress check-in. Call it when meanwhile asks for one, beside your next working tool call.",
		InputSchema: json.RawMessage(reportSchema),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &no},
		Meta:        sdk.Meta{"anthropic/alwaysLoad": true},
	}
	if name == harness.StepTool {
		tool.Description = "Updates your status file, if meanwhile has told you that it keeps one. Beginning a step completes the one before."
		tool.InputSchema = json.RawMessage(stepSchema)
	}
	return tool
}

// Serve offers the named tools until the harness closes the transport.
func Serve(ctx context.Context, transport sdk.Transport, tools []string) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "meanwhile", Version: buildinfo.Version()}, nil)
	for _, name := range tools {
		server.AddTool(definition(name), acknowledge)
	}
	return server.Run(ctx, transport)
}

// Stdio is the transport of a server that a harness starts.
func Stdio() sdk.Transport { return &sdk.StdioTransport{} }

func acknowledge(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "Received. Continue with your task."}}}, nil
}
