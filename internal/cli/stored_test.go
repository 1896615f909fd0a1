//go:build unix

package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const releases = "testdata/releases"

// lost lists what a release showed and now is missing or different. Later
// releases may add members, and what depends on the clock may have moved.
func lost(path string, then, now any) (losses []string) {
	switch then := then.(type) {
	case map[string]any:
		members, _ := now.(map[string]any)
		for key, value := range then {
			losses = append(losses, lost(path+"."+key, value, members[key])...)
		}
		return losses
	case []any:
		items, _ := now.([]any)
		for i, value := range then {
			// A later release may list other settings in between.
			if setting, ok := value.(map[string]any); ok && setting["key"] != nil {
				i = slices.IndexFunc(items, func(item any) bool { return item.(map[string]any)["key"] == setting["key"] })
			}
			if i < 0 || i >= len(items) {
				return append(losses, fmt.Sprintf("%s lacks %v", path, value))
			}
			losses = append(losses, lost(fmt.Sprintf("%s[%d]", path, i), value, items[i])...)
		}
		return losses
	}
	moves := path == ".revision" || strings.HasSuffix(path, ".yourTurnSince") ||
		strings.HasSuffix(path, ".since") && !strings.HasPrefix(path, ".history") ||
		strings.HasPrefix(path, ".groups") && strings.HasSuffix(path, ".longestQuietMs")
	if then == now || moves && now != nil {
		return nil
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", path, then, now)}
}

func TestThisReleaseIsRecorded(t *testing.T) {
	if _, err := os.Stat(filepath.Join(releases, buildinfo.Release)); err != nil {
		t.Errorf("whoever makes the release runs scripts/record-release, as its last step: %v", err)
	}
}

// The fixtures come from scripts/record-release, and are never edited.
func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	fixtures, err := os.ReadDir(releases)
	if err != nil {
		t.Fatal(err)
	}
	for _, fixture := range fixtures {
		t.Run(fixture.Name(), func(t *testing.T) {
			dir := t.TempDir()
			in := &instance{T: t, dir: dir, home: home.Under(dir), environ: []string{"HOME=" + dir, "MEANWHILE_HOME=" + dir, "TZ=UTC"}}
			t.Cleanup(func() { in.must(stopDaemon(in.home)) })
			in.must(os.CopyFS(dir, os.DirFS(filepath.Join(releases, fixture.Name(), "stored"))))
			// A repeat of an event that the release has counted.
			in.run(`{"agent":"answered","kind":"usage","eventId":"usage-1","inputTokens":1}`, "emit")

			if recap := in.run("", "recap", "--since", "2000-01-01", "--json"); !strings.Contains(recap, `"id": "answered"`) || !strings.Contains(recap, `"checkins"`) {
				t.Errorf("the recap lacks an agent or its check-ins:\n%s", recap)
			}

			shown, _ := filepath.Glob(filepath.Join(releases, fixture.Name(), "shown", "*.json"))
			if len(shown) == 0 {
				t.Error("nothing was recorded")
			}
			for _, file := range shown {
				name := strings.TrimSuffix(filepath.Base(file), ".json")
				command := cmp.Or(map[string]string{
					"status": "status --all", "steps": "steps show .claude/specs/billing/agent-status/builder.md",
				}[name], strings.Replace(name, "-", " ", 1))
				var then, now map[string]any
				recorded, err := os.ReadFile(file)
				in.must(err)
				in.must(json.Unmarshal(recorded, &then))
				in.must(json.Unmarshal([]byte(strings.ReplaceAll(in.run("", strings.Fields(command+" --json")...), dir+"/", "")), &now))
				if then["endedAt"] == nil {
					delete(then, "tally") // a live agent's runs on
				}
				for _, loss := range lost("", then, now) {
					t.Errorf("%s: %s", command, loss)
				}
			}
		})
	}
}
