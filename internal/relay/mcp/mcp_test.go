package mcp_test

import (
	"slices"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay/mcp"
)

func connect(t *testing.T, tools ...string) *sdk.ClientSession {
	ours, theirs := sdk.NewInMemoryTransports()
	var server sync.WaitGroup
	server.Go(func() { _ = mcp.Serve(t.Context(), ours, tools) }) // it ends with the test
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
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
