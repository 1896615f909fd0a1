package mcp_test

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay/mcp"
)

func connect(t *testing.T, tools ...string) *sdk.ClientSession {
	requests, send := io.Pipe()
	receive, answers := io.Pipe()
	var server sync.WaitGroup
	server.Go(func() { answers.CloseWithError(mcp.Serve(t.Context(), requests, answers, tools)) })
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: receive, Writer: send}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close(); server.Wait() })
	return session
}

func TestOnlyTheNamedToolsAreOffered(t *testing.T) {
	for _, want := range [][]string{nil, {harness.ReportTool}} {
		list, err := connect(t, want...).ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, tool := range list.Tools {
			got = append(got, tool.Name)
			if tool.Meta["anthropic/alwaysLoad"] != true {
				t.Errorf("%s would not be listed up front", tool.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAPoorReportIsNoErrorToTheAgent(t *testing.T) {
	session := connect(t, harness.ReportTool)
	for _, arguments := range []any{nil, map[string]any{"current": "Tracing the loader"}, map[string]any{"current": 7, "eta": "soon"}} {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: harness.ReportTool, Arguments: arguments})
		if err != nil || result.IsError || len(result.Content) == 0 {
			t.Errorf("%v: got %+v, %v", arguments, result, err)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x"}}}`)
	f.Add(`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"report","arguments":{"id":2}}}`)
	f.Add(`{"jsonrpc":"2.0","id":3,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},"_meta":{` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"x"},"io.modelcontextprotocol/clientCapabilities":{}}}}`)
	f.Add(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	f.Fuzz(func(t *testing.T, message string) {
		answer, err := mcp.Answer(t.Context(), []byte(message), []string{harness.ReportTool})
		if err != nil || answer != nil && (!json.Valid(answer) || bytes.IndexByte(answer, '\n') != len(answer)-1) {
			t.Errorf("got %q, %v; want one line of JSON or nothing", answer, err)
		}
	})
}
