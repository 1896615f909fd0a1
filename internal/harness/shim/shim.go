// Package shim holds the TypeScript that the harnesses' shims share.
package shim

import (
	"embed"
	"encoding/json"
	"path"
	"strings"
)

//go:embed *.ts
var shared embed.FS

// Bundle returns a shim as one file, with each shared file in place of the line
// that imports it. The shim runs the given program, else meanwhile from PATH.
func Bundle(source, executable string) []byte {
	quoted, _ := json.Marshal(executable) // strings always encode
	var bundle strings.Builder
	for line := range strings.Lines(source) {
		if _, file, imports := strings.Cut(line, ` from "../shim/`); imports && strings.HasPrefix(line, "import ") {
			text, _ := shared.ReadFile(path.Base(strings.TrimRight(file, "\";\n"))) // the compiler has checked the name
			// A harness may take any export for a plugin.
			line = "\n" + strings.NewReplacer("\nexport ", "\n", "\nimport type ", "\n// import type ").Replace(string(text))
		}
		bundle.WriteString(line)
	}
	return []byte(strings.ReplaceAll(bundle.String(), `"@EXECUTABLE@"`, string(quoted)))
}
