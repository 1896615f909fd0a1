// Package home says where one instance of meanwhile keeps its files.
package home

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// maxSocketPath is the longest socket path that macOS takes; Linux takes 107.
const maxSocketPath = 103

// Home is the two roots of an instance. Both are absolute.
type Home struct {
	ConfigFile string
	State      string
	// Environ makes a process with no other variables find the same Home.
	Environ []string
}

// Find returns the Home that the environment names.
func Find(getenv func(string) string) (Home, error) {
	if dir := getenv("MEANWHILE_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Under(dir), err
	}
	user := getenv(userHomeVariable)
	xdg := func(variable string, fallback ...string) string {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(user, filepath.Join(fallback...))
	}
	config, state := xdg("XDG_CONFIG_HOME", ".config"), xdg("XDG_STATE_HOME", ".local", "state")
	if !filepath.IsAbs(config) || !filepath.IsAbs(state) {
		return Home{}, errors.New("cannot tell where to keep files: set " + userHomeVariable + " or MEANWHILE_HOME")
	}
	return Home{
		ConfigFile: filepath.Join(config, "meanwhile", "config.toml"),
		State:      filepath.Join(state, "meanwhile"),
		Environ:    []string{"XDG_CONFIG_HOME=" + config, "XDG_STATE_HOME=" + state},
	}, nil
}

// Under returns the Home that keeps everything in the absolute folder dir.
func Under(dir string) Home {
	return Home{
		ConfigFile: filepath.Join(dir, "config.toml"),
		State:      filepath.Join(dir, "state"),
		Environ:    []string{"MEANWHILE_HOME=" + dir},
	}
}

// Path joins names to the state folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(h.State, filepath.Join(names...))
}

// Plugin is the folder for the files with which `run` attaches to a harness. It
// is named for their content and left in place, since a background session
// outlives its launcher.
func (h Home) Plugin(harness string, content []byte) string {
	sum := sha256.Sum256(content)
	return h.Path("plugins", fmt.Sprintf("%s-%x", harness, sum[:6]))
}

// Sessions is the folder that holds one folder for each harness process.
func (h Home) Sessions() string { return h.Path("sessions") }

// Session names a file that the daemon removes once the process has gone. The
// pid is of the caller's own namespace.
func (h Home) Session(pid int, name string) string {
	return h.SessionOf(proc.ID{PID: pid, Space: proc.Here()}, name)
}

// SessionOf is Session for a process of any namespace.
func (h Home) SessionOf(id proc.ID, name string) string {
	return filepath.Join(h.Sessions(), id.Name(), name)
}

// Markers is the folder of the guard's markers.
func (h Home) Markers() string { return h.Path("markers") }

// Journal is the daemon's database.
func (h Home) Journal() string { return h.Path("journal.db") }

// CorruptInfix follows Journal in the name of a database that was set aside.
const CorruptInfix = ".corrupt-"

// Spool is the folder of events that wait for the daemon.
func (h Home) Spool() string { return h.Path("spool") }

// DaemonLock is the file that the daemon keeps locked for its whole life.
func (h Home) DaemonLock() string { return h.Path("daemon.lock") }

// Socket returns the path of the daemon's socket. It depends on nothing but
// the state folder, so that every process of an instance finds the same one.
func (h Home) Socket() (string, error) {
	path := h.Path("daemon.sock")
	if len(path) <= maxSocketPath {
		return path, nil
	}
	dir, err := shortPrivateDir()
	sum := sha256.Sum256([]byte(h.State))
	return filepath.Join(dir, fmt.Sprintf("%x.sock", sum[:8])), err
}
