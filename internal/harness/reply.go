package harness

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/meanwhile/meanwhile"
)

// Words joins the texts that the directives have for the agent to read.
func Words(directives []meanwhile.Directive) string {
	var texts []string
	for _, d := range directives {
		switch d.Kind {
		case meanwhile.DirectiveRemind, meanwhile.DirectiveResume, meanwhile.DirectiveNote, meanwhile.DirectiveSteer:
			texts = append(texts, d.Text)
		}
	}
	return strings.Join(texts, "\n\n")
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
