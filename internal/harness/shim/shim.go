// Package shim holds the TypeScript that the harnesses' shims share.
package shim

import (
	"embed"
	"encoding/json"
	"io/fs"
	"path"
	"strings"
)

//go:embed *.ts
var shared embed.FS

// Bundle returns a shim as one file, with each file in place of the first line
// that imports it: a shared one, or one of the shim's own parts. The shim runs
// the given program, else meanwhile from PATH.
func Bundle(source, executable string, parts ...fs.FS) []byte {
	quoted, _ := json.Marshal(executable) // strings always encode
	bundle := inline(source, append([]fs.FS{shared}, parts...), map[string]bool{})
	return []byte(strings.ReplaceAll(bundle, `"@EXECUTABLE@"`, string(quoted)))
}

func inline(source string, folders []fs.FS, inlined map[string]bool) string {
	// A harness may take any export for a plugin.
	private := strings.NewReplacer("\nexport ", "\n", "\nimport type ", "\n// import type ")
	var bundle strings.Builder
	for line := range strings.Lines(source) {
		_, file, local := strings.Cut(line, ` from ".`)
		if !local || !strings.HasPrefix(line, "import ") {
			bundle.WriteString(line)
			continue
		}
		name := path.Base(strings.TrimRight(file, "\";\n"))
		for _, folder := range folders {
			if text, err := fs.ReadFile(folder, name); err == nil && !inlined[name] {
				inlined[name] = true
				bundle.WriteString("\n" + inline(private.Replace(string(text)), folders, inlined))
			}
		}
	}
	return bundle.String()
}
