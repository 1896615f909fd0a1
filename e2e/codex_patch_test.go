//go:build e2e

package e2e

import (
	"testing"

	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

func TestCodexPatchThroughTheShellCountsAndCarriesAReminder(t *testing.T) {
	t.Parallel()
	patch := codexPatch("*** Add File: a.md\n+one\n+two\n*** Update File: old.md\n*** Move to: new.md\n@@\n-x\n+y\n")
	w := newWorld(t, codex, scripted.Script{
		"main": codex.parentOf(false, "kid"),
		"kid":  {Steps: []scripted.Step{scripted.Do(codex.shell("cd docs && apply_patch <<'EOF'\n" + patch + "\nEOF\n")), codex.blocked("long")}},
	})
	w.write("docs/old.md", "x\n")
	w.env = append(w.env, "MEANWHILE_MANY_FILES=2")
	p := w.start()
	w.waitBlocked("long")
	w.waitEvidence("kid", evidence{About: "sh", Files: 2, Added: 3, Removed: 1, Signals: []string{"many-files 2"}})
	equal(t, "its files", w.agent("kid").Changes.Recent, []string{"docs/new.md", "docs/a.md"})
	equal(t, "reminders", w.last("kid").Reminders(), 1)
	w.release("long")
	p.finish()
}
