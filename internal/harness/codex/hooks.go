package codex

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// handler is one command hook as Codex's settings spell it. It is synchronous,
// or what it prints would come too late for the next request.
type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func hookNames() []string { return slices.Sorted(maps.Keys(handlers())) }

// installedLine is covered by the user's review, so it must not change.
func installedLine(executable string) string {
	if harness.InVersionFolder(executable) {
		return harness.HookLine(executable, name)
	}
	return harness.FixedHookLine(executable, name)
}

// handlerFor bounds a hook, in seconds. Ours return long before that unless the
// machine itself is stalled.
func handlerFor(line, hook string) handler {
	h := handler{Type: "command", Command: line, Timeout: 5}
	if hook == "SessionEnd" || hook == "Interrupt" {
		h.Timeout = 3 // Codex warns of more
	}
	return h
}

// ours reports whether the command is the line that an install writes, for
// whichever program.
func (h handler) ours() bool {
	program, ok := strings.CutSuffix(h.Command, harness.HookMark(name))
	program = strings.TrimSuffix(program, ` 'hook' 'codex' 2>/dev/null || 'meanwhile'`)
	return ok && regexp.MustCompile(`^'[^']*'(\\''[^']*')*$`).MatchString(program)
}

type object = map[string]any

// encode returns JSON. A string that it encodes is a TOML string too.
func encode(v any) string { return string(harness.Encode(v, "")) }

func snakeCase(hook string) string {
	var b strings.Builder
	for i, r := range hook {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// trustKey names a hook in the table hooks.state, by its file and its place there.
func trustKey(file, hook string, group, index int) string {
	return fmt.Sprintf("%s:%s:%d:%d", file, snakeCase(hook), group, index)
}

// trustHash is what Codex stores once a hook has been reviewed: the hash of its
// definition with sorted keys. Working it out here spares each run a start of
// Codex's app server. Were Codex to change it, every user's reviews would
// lapse, and ours would be untrusted, never another's trusted.
func (h handler) trustHash(hook string) string {
	definition := map[string]any{
		"event_name": snakeCase(hook),
		"hooks":      []map[string]any{{"type": h.Type, "command": h.Command, "timeout": h.Timeout, "async": false}},
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(encode(definition))))
}
