// Package mcp serves meanwhile's tools to a harness over stdio.
//
// The server only acknowledges a call. The harness's hook reads the arguments,
// because it alone is told which agent made it.
package mcp

import (
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/meanwhile/meanwhile/internal/buildinfo"
	"github.com/meanwhile/meanwhile/internal/harness"
)

// No field is required and nothing is validated: a poor check-in is ignored,
// and must not come back to the agent as an error.
const reportSchema = `{"type":"object","properties":{
"current":{"type":"string","description":"What you are doing now"},
"why":{"type":"string","description":"Why it is needed"},
"found":{"type":"string","description":"What you have learned"},
"next":{"type":"string","description":"Your next checkpoint"}}}`

func definition(name string) *sdk.Tool {
	no := false
	return &sdk.Tool{
		Name:        name,
		Description: "Shows the user a short progress check-in. Call it when meanwhile asks for one, beside your next working tool call.",
		InputSchema: json.RawMessage(reportSchema),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &no},
		Meta:        sdk.Meta{"anthropic/alwaysLoad": true},
	}
}

// Serve offers the named tools until the harness closes the transport.
func Serve(ctx context.Context, transport sdk.Transport, tools []string) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "meanwhile", Version: buildinfo.Version()}, nil)
	for _, name := range tools {
		if name == harness.ReportTool {
			server.AddTool(definition(name), acknowledge)
		}
	}
	return server.Run(ctx, transport)
}

// Stdio is the transport of a server that a harness starts.
func Stdio() sdk.Transport { return &sdk.StdioTransport{} }

func acknowledge(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "Received. Continue with your task."}}}, nil
}
