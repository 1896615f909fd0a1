package harness

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// Directives are those that a reply has yet to take.
type Directives []meanwhile.Directive

// Take removes the directives of the given kinds, and joins their texts.
func (list *Directives) Take(kinds ...meanwhile.DirectiveKind) string {
	var texts []string
	var rest Directives
	for _, d := range *list {
		if slices.Contains(kinds, d.Kind) {
			texts = append(texts, d.Text)
		} else {
			rest = append(rest, d)
		}
	}
	*list = rest
	return strings.Join(texts, "\n\n")
}

// TakeMessages takes those that go into an agent's next request.
func (list *Directives) TakeMessages() string {
	return list.Take(meanwhile.DirectiveSteer, meanwhile.DirectiveRemind, meanwhile.DirectiveNote)
}

// Answer returns the call's native reply, and the directives that it does not carry.
func (c Call) Answer(directives Directives) (out []byte, undelivered Directives) {
	out = c.Reply(&directives)
	return out, directives
}

// Context returns the reply by which a hook adds text to the next request, or
// nil for none. Claude Code, Codex and Gemini CLI spell it alike.
func Context(hook, text string) []byte {
	if text == "" {
		return nil
	}
	return Encode(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": hook, "additionalContext": text}}, "")
}

// Encode returns plain values or parsed JSON as JSON, on one line unless there
// is an indent. It leaves the <, > and & of command lines readable.
func Encode(v any, indent string) []byte {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	_ = enc.Encode(v) // such values always encode
	return bytes.TrimSpace(out.Bytes())
}
