// Package mcp serves meanwhile's tools to a harness over stdio.
//
// The server only acknowledges a call. The harness's hook reads the arguments,
// because it alone is told which agent made it. So the server has no state, and
// a process of its own answers each of the few messages that a session has.
package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

// answerTimeout keeps a request that would stay open from holding up the next.
const answerTimeout = 5 * time.Second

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

// Answer returns the line that answers one message, or nil if it asks for none.
func Answer(ctx context.Context, message []byte, tools []string) ([]byte, error) {
	decoded, _ := jsonrpc.DecodeMessage(message)
	request, ok := decoded.(*jsonrpc.Request)
	if !ok || !request.IsCall() || request.Method == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	// The tools never change, so a harness has nothing to subscribe to.
	server := sdk.NewServer(&sdk.Implementation{Name: "meanwhile", Version: buildinfo.Version()},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	for _, name := range tools {
		server.AddTool(definition(name), acknowledge)
	}
	var state sdk.ServerSessionState
	if request.Method != "initialize" {
		state.InitializeParams, state.InitializedParams = &sdk.InitializeParams{}, &sdk.InitializedParams{}
	}
	ours, theirs := sdk.NewInMemoryTransports()
	session, err := server.Connect(ctx, ours, &sdk.ServerSessionOptions{State: &state})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	conn, err := theirs.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	for err = conn.Write(ctx, request); err == nil; {
		decoded, err = conn.Read(ctx)
		if response, ok := decoded.(*jsonrpc.Response); ok {
			line, err := jsonrpc.EncodeMessage(response)
			return append(line, '\n'), err
		}
	}
	return nil, err
}

// Serve answers each line of in, until that ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, tools []string) error {
	for lines := bufio.NewReader(in); ; {
		message, readErr := lines.ReadBytes('\n')
		answer, err := Answer(ctx, message, tools)
		if err == nil {
			_, err = out.Write(answer)
		}
		if err != nil || errors.Is(readErr, io.EOF) {
			return err
		} else if readErr != nil {
			return readErr
		}
	}
}

func acknowledge(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: harness.Acknowledgement}}}, nil
}
