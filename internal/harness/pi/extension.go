package pi

import (
	"embed"

	"github.com/meanwhile/meanwhile/internal/harness/shim"
)

//go:embed meanwhile.ts
var extensionSource string

//go:embed aside.ts
var extensionParts embed.FS

// Extension returns the one file that attaches meanwhile to Pi. It runs the
// given program, else meanwhile from PATH, and does nothing if neither exists.
// However many copies Pi loads, one serves each session.
func Extension(executable string) []byte {
	return shim.Bundle(extensionSource, executable, extensionParts)
}
