// Package shim holds the TypeScript that every harness's shim shares.
package shim

import (
	_ "embed"
	"encoding/json"
	"strings"
)

//go:embed bridge.ts
var bridgeSource string

// Bundle returns a shim as one file, with bridge.ts in place of the line that
// imports it. The shim runs the given program, else meanwhile from PATH.
func Bundle(source, executable string) []byte {
	quoted, _ := json.Marshal(executable) // strings always encode
	// A harness may take any export for a plugin.
	bridge := strings.NewReplacer("\nexport ", "\n", `"@EXECUTABLE@"`, string(quoted)).Replace(bridgeSource)
	var bundle []byte
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "import ") && strings.Contains(line, `"../shim/bridge.ts"`) {
			line = "\n" + bridge
		}
		bundle = append(bundle, line...)
	}
	return bundle
}
