package pi

import (
	_ "embed"
	"encoding/json"
	"strings"
)

//go:embed meanwhile.ts
var extensionSource string

// Extension returns the one file that attaches meanwhile to Pi. It runs the
// given program, else meanwhile from PATH, and does nothing if neither exists.
// However many copies Pi loads, one serves each session.
func Extension(executable string) []byte {
	quoted, _ := json.Marshal(executable) // strings always encode
	return []byte(strings.Replace(extensionSource, `"@EXECUTABLE@"`, string(quoted), 1))
}
