package claude

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// A copy of the user's --settings file may hold keys. It stays for as long as
// its run goes on or a background session can be respawned with it, and no longer.

// abandonedAfter is how long a copy may go without a call of tidy for it
// before its run is taken to be over, as after a restart of the machine.
const abandonedAfter = time.Minute

// copiesDir is per config folder, since that is where the background sessions are listed.
func copiesDir(env harness.Env) string {
	sum := sha256.Sum256([]byte(absolute(configDir(env), env.Dir)))
	return env.Home.Path("copies", fmt.Sprintf("%s-%x", name, sum[:6]))
}

// writeCopy gives each copy a folder, whose time can be set without the
// harness seeing its settings change.
func writeCopy(env harness.Env, settings string) (string, error) {
	path := filepath.Join(copiesDir(env), rand.Text(), "settings.json")
	return path, home.WriteFile(path, []byte(settings))
}

func tidy(env harness.Env, path string, running bool) (kept bool) {
	dir := filepath.Dir(path)
	if running || respawnsWith(env, dir) {
		info, err := os.Stat(dir)
		// Not at every call, which would keep the disk awake.
		return err == nil && (env.Now.Sub(info.ModTime()) < abandonedAfter/2 || os.Chtimes(dir, env.Now, env.Now) == nil)
	}
	os.Remove(path)
	os.Remove(dir)
	return false
}

func removeAbandonedCopies(env harness.Env) {
	entries, _ := os.ReadDir(copiesDir(env))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && env.Now.Sub(info.ModTime()) > abandonedAfter {
			tidy(env, filepath.Join(copiesDir(env), entry.Name(), "settings.json"), false)
		}
	}
}

// respawnsWith reports whether a background session's flags name the folder of a copy.
func respawnsWith(env harness.Env, dir string) bool {
	jobs := filepath.Join(configDir(env), "jobs")
	entries, _ := os.ReadDir(jobs)
	for _, job := range entries {
		if strings.Contains(settingsText(filepath.Join(jobs, job.Name(), "state.json")), filepath.Base(dir)) {
			return true
		}
	}
	return false
}
