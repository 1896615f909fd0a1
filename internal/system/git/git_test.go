package git_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/meanwhile/meanwhile/internal/system/git"
)

func TestWorktreesShareARepository(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-ec", `git init -qb main shop; cd shop; mkdir docs
git -c user.name=test -c user.email=test@example.com commit -qm first --allow-empty
git worktree add -qb fix/tax ../tax; git worktree add -q --detach ../old`)
	cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "PATH=/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	shop := filepath.Join(root, "shop")
	for dir, branch := range map[string]string{"shop/docs": "main", "tax": "fix/tax", "old": ""} {
		if got := git.Find(filepath.Join(root, dir)); got != (git.Checkout{Branch: branch, Repository: shop}) {
			t.Errorf("%s: got %+v", dir, got)
		}
	}
}
