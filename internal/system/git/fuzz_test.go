package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile/internal/system/git"
)

func FuzzWorktree(f *testing.F) {
	f.Add("ref: refs/heads/fix/größe\n", "../..\n")
	f.Add("4b825dc642cb6eb9a060e54bf8d69288fbee4904", "")
	f.Add("ref: refs/heads/.invalid", "/srv/bare.git")
	f.Add("ref: refs/heads/main", "/.git")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, head, common string) {
		for name, content := range map[string]string{".git": "gitdir: .\n", "HEAD": head, "commondir": common} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		c := git.Find(dir)
		if c != (git.Checkout{}) && !filepath.IsAbs(c.Repository) {
			t.Errorf("the repository is no absolute path: %+v", c)
		}
		if c.Branch == ".invalid" || c.Branch != strings.TrimRight(c.Branch, " \r\n") {
			t.Errorf("the branch is %q", c.Branch)
		}
		// HEAD in another encoding is decoded, and an empty one sends the search further up.
		if c.Repository == dir && c.Branch != "" && utf8.ValidString(head) && !strings.Contains(head, "\x00") && !strings.Contains(head, "ref: refs/heads/"+c.Branch) {
			t.Errorf("HEAD does not name the branch %q", c.Branch)
		}
	})
}
