package shim

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// A bundle is one scope, which the type checker never sees, and a harness that cannot load it may refuse to start.
func TestNoBundleDeclaresANameTwice(t *testing.T) {
	declaration := regexp.MustCompile(`(?m)^(?:export )?(?:async )?(?:function|class|const|let) (\w+)`)
	for _, file := range []string{"../claude/mod.ts", "../opencode/server.ts", "../opencode/tui.ts", "../pi/meanwhile.ts"} {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		bundle := inline(string(source), []fs.FS{shared, os.DirFS(filepath.Dir(file))}, map[string]bool{})
		declared := map[string]bool{}
		for _, match := range declaration.FindAllStringSubmatch(bundle, -1) {
			if declared[match[1]] {
				t.Errorf("%s declares %s twice once it is bundled", file, match[1])
			}
			declared[match[1]] = true
		}
	}
}
