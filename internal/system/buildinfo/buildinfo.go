// Package buildinfo says which build of meanwhile is running.
package buildinfo

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
)

// Release is raised for each release, since only a later one takes over from
// a running daemon.
const Release = "0.2.0"

// commit is set by the linker where the build does not record one itself.
var commit string

// Version is the release, followed by the commit if that is known.
func Version() string {
	revision := cmp.Or(commit, recordedCommit())
	if revision == "" {
		return Release
	}
	return fmt.Sprintf("%s (%s)", Release, revision)
}

func recordedCommit() (revision string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, s := range info.Settings {
		switch {
		case s.Key == "vcs.revision":
			revision = s.Value[:min(len(s.Value), 12)] + revision
		case s.Key == "vcs.modified" && s.Value == "true":
			revision += "-modified"
		}
	}
	return revision
}

// Older reports whether the release a came before b. What is not a release
// is neither older nor newer than anything.
func Older(a, b string) bool {
	if a == b {
		return false
	}
	x, y := numbers(a), numbers(b)
	return x != nil && y != nil && slices.Compare(x, y) < 0
}

func numbers(release string) []int {
	n := make([]int, 3)
	if _, err := fmt.Sscanf(release, "%d.%d.%d", &n[0], &n[1], &n[2]); err != nil {
		return nil
	}
	return n
}
