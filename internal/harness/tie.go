package harness

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/meanwhile/meanwhile/internal/event"
)

// Shell is how a harness starts the commands of its shell calls.
type Shell struct {
	event.Shape
	// GivesWay says that the shell may be replaced by the command's last program, as under a plain `bash -c`.
	GivesWay bool
	// OutputFile is for the field of event.Tie.
	OutputFile bool
}

// Tie returns what the processes of a shell call are known by, or nil for
// another call. value is what the shell's Variable will hold.
func (b Builder) Tie(c ToolCall, shell Shell, value string) *event.Tie {
	if !c.Shell {
		return nil
	}
	var command string
	var words []string
	if shell.Before != "" {
		command = c.Input.Get("command").Str
	}
	if shell.GivesWay && len(command) <= maxCommand {
		words = lastWords(command)
	}
	return &event.Tie{Shape: shell.Shape, Marks: event.NewMarks(b.env.Digest, value, command, words), OutputFile: shell.OutputFile}
}

// lastWords returns the arguments of a command's last program, unless they depend on an expansion.
func lastWords(command string) (words []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) == 0 {
		return nil
	}
	last := file.Stmts[len(file.Stmts)-1].Cmd
	if list, ok := last.(*syntax.BinaryCmd); ok && (list.Op == syntax.AndStmt || list.Op == syntax.OrStmt) {
		last = list.Y.Cmd
	}
	call, ok := last.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	for _, arg := range call.Args {
		word, ok := literal(arg.Parts)
		if !ok {
			return nil
		}
		words = append(words, word)
	}
	return words
}

func literal(parts []syntax.WordPart) (string, bool) {
	var word strings.Builder
	for _, part := range parts {
		var text string
		var ok bool
		switch part := part.(type) {
		case *syntax.Lit:
			text, ok = part.Value, !strings.Contains(part.Value, `\`)
		case *syntax.SglQuoted:
			text, ok = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			text, ok = literal(part.Parts)
		}
		if !ok {
			return "", false
		}
		word.WriteString(text)
	}
	return word.String(), true
}
