package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

// Codex's experimental status line reads a resource of an MCP server each second.
const (
	serverName = "meanwhile"
	lineTool   = "statusline"
	lineURI    = "ui://meanwhile/statusline"
	stateKey   = "com.openai/codex-statusline-state"
	// footerLines is where Codex 0.177.3 cuts a provider short.
	footerLines = 3
)

func statusLineSettings(executable string) []string {
	// Codex gives a server only the variables that it names.
	variables := []string{"MEANWHILE_HOME", "MEANWHILE_LANG", "LC_ALL", "LC_MESSAGES", "XDG_CONFIG_HOME", "XDG_STATE_HOME"}
	argv := harness.ServerCommand(executable, name)
	return []string{
		"features.tui_extensions_statusline=true",
		fmt.Sprintf("mcp_servers.%s={command=%s,args=%s,env_vars=%s}", serverName, encode(argv[0]), encode(argv[1:]), encode(variables)),
		fmt.Sprintf("tui.status_line_provider={server=%q,tool=%q}", serverName, lineTool),
	}
}

func readStatusLine(_ harness.Env, state []byte) (harness.StatusLineCall, error) {
	thread := gjson.GetBytes(state, "thread")
	session := harness.Session{Root: thread.Get("id").Str, Project: thread.Get("workspace.cwd").Str}
	if session.Root == "" {
		return harness.StatusLineCall{}, errors.New("the status line names no thread")
	}
	return harness.StatusLineCall{Session: session, Lines: footerLines}, nil
}

func serveStatusLine(ctx context.Context, draw func(payload []byte) string) error {
	server := sdk.NewServer(&sdk.Implementation{Name: serverName, Version: buildinfo.Version()}, nil)
	// The tool is there to name the resource, and is not for the model.
	server.AddTool(&sdk.Tool{
		Name: lineTool, Title: "meanwhile", Description: "Draws the status line.", InputSchema: json.RawMessage(`{"type":"object"}`),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		Meta: sdk.Meta{
			"openai/ui": object{"entrypoints": []object{{"type": "statusline", "resourceUri": lineURI}}},
			"ui":        object{"visibility": []string{"app"}},
		},
	}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{}, nil
	})
	server.AddResource(&sdk.Resource{URI: lineURI, Name: lineTool}, func(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		state := []byte(encode(r.Params.Meta[stateKey]))
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: lineURI, MIMEType: "application/json", Text: footer(state, draw(state))}}}, nil
	})
	return server.Run(ctx, &sdk.StdioTransport{})
}

// footer puts the model and the folder beside the first row, since a provider
// replaces the line on which Codex shows them.
func footer(state []byte, rows string) string {
	text := func(line string) object {
		return object{"type": "text", "props": object{"preserveWhitespace": true}, "children": []string{line}}
	}
	thread := gjson.GetBytes(state, "thread")
	model := strings.TrimSpace(thread.Get("model.display_name").Str + " " + thread.Get("model.reasoning_level").Str)
	own := object{"type": "text", "props": object{"color": "status-model", "maxLines": 1}, "children": []string{model + " · " + filepath.Base(thread.Get("workspace.cwd").Str)}}
	var lines []object
	for row := range strings.Lines(rows) {
		lines = append(lines, text(strings.TrimSuffix(row, "\n")))
	}
	if len(lines) == 0 {
		return encode(own)
	}
	lines[0] = object{"type": "row", "props": object{"gap": 2}, "children": []object{lines[0], {"type": "spacer"}, own}}
	return encode(object{"type": "col", "props": object{"gap": 0}, "children": lines})
}
