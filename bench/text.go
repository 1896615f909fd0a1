//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/meanwhile/meanwhile/internal/event/checkin"
)

// text reports what meanwhile adds to an agent's context.
func (b *bench) text() {
	reminder := checkin.Reminder("")
	words := len(strings.Fields(reminder))
	report("The reminder, in its longest form", fmt.Sprintf("%d words, %d bytes", words, len(reminder)), "150 words", words < 150)

	in, ctx := b.newInstance(), context.Background()
	server := exec.Command(in.program, "mcp", "claude")
	server.Dir, server.Env = in.project, append(in.environ, "MEANWHILE_STEPS=on")
	session := must(sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(ctx, &sdk.CommandTransport{Command: server}, nil))
	defer session.Close()
	for _, tool := range must(session.ListTools(ctx, nil)).Tools {
		sent := must(json.Marshal(map[string]any{"name": tool.Name, "description": tool.Description, "input_schema": tool.InputSchema}))
		report("The definition of the `"+tool.Name+"` tool", fmt.Sprintf("%d bytes of JSON", len(sent)), "", true)
	}
}
