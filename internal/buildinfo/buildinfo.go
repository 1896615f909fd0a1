// Package buildinfo says which build of meanwhile is running.
package buildinfo

import "runtime/debug"

// Version is the module's version, or "devel" for a build that has none,
// followed by the commit when the build recorded it.
func Version() string {
	version := "devel"
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return version
	}
	if v := info.Main.Version; v != "" && v != "(devel)" {
		version = v
	}
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" {
			version += " (" + s.Value[:min(len(s.Value), 12)] + ")"
		}
	}
	return version
}
