package opencode_test

import (
	"slices"
	"testing"

	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/testkit/adaptertest"
)

func TestAPatchCountsEachFileAndAMovedOneByItsNewName(t *testing.T) {
	env, decode := adaptertest.New(t).Env, opencode.Adapter().Bridge()
	_, _ = decode(env, []byte(`{"type":"start","session":"m","prompt":"go"}`)) // the next call fails if this one has
	call, err := decode(env, []byte(`{"type":"message.part.updated","part":{"type":"tool","tool":"apply_patch","state":{"status":"completed","metadata":{"files":[
		{"filePath":"/p/a","additions":2,"deletions":0},{"filePath":"/p/b","movePath":"/p/c","additions":1,"deletions":4}]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if e := call.Events[0]; !slices.Equal(e.Files, []string{"/p/a", "/p/c"}) || e.Added != 3 || e.Removed != 4 {
		t.Errorf("files %q +%d -%d", e.Files, e.Added, e.Removed)
	}
}
