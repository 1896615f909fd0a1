package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/meanwhile/meanwhile"
)

const maxRead = 32 << 10

func tools(mayDelegate bool) []anthropic.ToolUnionParam {
	tool := func(name, description, argument string) anthropic.ToolUnionParam {
		return anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: name, Description: anthropic.String(description),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: map[string]any{argument: map[string]string{"type": "string"}}},
		}}
	}
	all := []anthropic.ToolUnionParam{tool("read", "Reads a file or lists a folder, by relative path.", "path")}
	if mayDelegate {
		all = append(all, tool("explore", "Has a subagent research a question, and returns its answer.", "question"))
	}
	return all
}

func (h *harness) call(ctx context.Context, agent string, call anthropic.ToolUseBlock) (string, error) {
	var input struct{ Path, Question string }
	if err := json.Unmarshal(call.Input, &input); err != nil {
		return "", err
	}
	switch call.Name {
	case "read":
		return read(path.Clean(input.Path))
	case "explore":
		return h.run(ctx, meanwhile.Event{Agent: call.ID, Parent: agent, Name: "explore"}, input.Question)
	}
	return "", fmt.Errorf("there is no tool %q", call.Name)
}

// read cannot leave the current folder.
func read(name string) (string, error) {
	root, err := os.OpenRoot(".")
	if err != nil {
		return "", err
	}
	defer root.Close()
	if entries, err := fs.ReadDir(root.FS(), name); err == nil {
		var list strings.Builder
		for _, e := range entries {
			fmt.Fprintln(&list, fs.FormatDirEntry(e))
		}
		return list.String(), nil
	}
	data, err := root.ReadFile(name)
	return string(data[:min(len(data), maxRead)]), err
}
