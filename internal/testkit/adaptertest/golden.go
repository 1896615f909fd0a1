package adaptertest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Recordings runs replay on each .jsonl file in dir, and compares what it
// returns with the .golden file of the same name.
func Recordings(t *testing.T, dir string, replay func(t *testing.T, recording string) string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got, golden := replay(t, Recording(t, path)), strings.TrimSuffix(path, ".jsonl")+".golden"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(Recording(t, golden), got); diff != "" {
				t.Errorf("(-want +got); -update rewrites the file:\n%s", diff)
			}
		})
	}
}

// Recording returns the text of a file in testdata.
func Recording(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
