package probe

import (
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

const (
	// tailSize has room for the opening of a private key whose body is the last line.
	tailSize  = 16 << 10
	lineLimit = 240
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
	// A progress bar draws each state after a carriage return.
	tail = strings.TrimSpace(redact.Plain(strings.ReplaceAll(tail, "\r", "\n")))
	start := strings.LastIndex(tail, "\n") + 1
	if start == 0 && !whole {
		return "" // what names a secret may have been cut off
	}
	s := redact.New(environ, project)
	for _, block := range s.Blocks(tail) {
		if block.Start < start && start < block.End {
			start = block.Start
		}
	}
	return s.Line(tail[start:], lineLimit)
}
