package probe

import (
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

const (
	// tailSize has room for the opening of a private key whose body is the last line.
	tailSize = 16 << 10
	// maxEnvirons bounds the processes whose environments are read.
	maxEnvirons = 32
)

// LastLine returns the last line in root's output file, scrubbed with environ
// and the environments of the call's own processes. It is empty if root's cannot be read.
func LastLine(root proc.Info, environ []string, project string) string {
	tail, whole := proc.OutputTail(root.PID, tailSize)
	tree := proc.Flatten(root)
	environ = slices.Clone(environ)
	for i, p := range tree[:min(len(tree), maxEnvirons)] {
		own := proc.Environ(p.PID)
		if i == 0 && !slices.ContainsFunc(own, func(pair string) bool { return pair != "" }) {
			return ""
		}
		environ = append(environ, own...)
	}
	// The first line has been cut, and may have lost what names a secret. The last may bring the one before it.
	if !whole && len(strings.FieldsFunc(tail, func(r rune) bool { return r == '\n' || r == '\r' })) < 3 {
		return ""
	}
	return event.LastLine(tail, redact.New(environ, project))
}
