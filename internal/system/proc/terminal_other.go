//go:build !linux && !darwin

package proc

// RunsOn reports false: these systems do not tell which terminal controls a process.
func RunsOn(int, string) bool { return false }
