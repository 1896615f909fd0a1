package pi_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

func TestEditsThatAToolMakesAreItsOwnEvenIfItFails(t *testing.T) {
	nested := func(id, tool, args string) string {
		return fmt.Sprintf(`{"type":"tool_execution_start","toolCallId":%q,"parentToolCallId":"outer","toolName":%q,"args":%s}`, id, tool, args)
	}
	ends := func(id string, failed bool, patch string) string {
		return fmt.Sprintf(`{"type":"tool_execution_end","toolCallId":%q,"isError":%t,"result":{"patch":%q}}`, id, failed, patch)
	}
	events := runningMain(adaptertest.New(t)).hear(
		calls("outer", "script", `{}`),
		nested("1", "write", `{"path":"@a.md","content":"one\ntwo"}`), ends("1", false, ""),
		nested("2", "edit", `{"path":"b.sql"}`), ends("2", false, "--- b.sql\n+++ b.sql\n@@ -1,2 +1,2 @@\n same\n--- a comment\n+new\n"),
		nested("3", "write", `{"path":"refused.md","content":"one"}`), ends("3", true, ""),
		ends("outer", true, ""),
	)
	if e := events[len(events)-1]; !slices.Equal(e.Files, []string{"a.md", "b.sql"}) || e.Added != 3 || e.Removed != 1 || !e.Failed {
		t.Errorf("files %q +%d -%d, failed %t", e.Files, e.Added, e.Removed, e.Failed)
	}
}
