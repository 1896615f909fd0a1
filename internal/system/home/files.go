package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// TempPrefix begins the name of a file that WriteFile has not finished.
const TempPrefix = ".tmp-"

const maxLogSize = 1 << 20

// MakeDir creates a folder, and its parents, for the user alone.
func MakeDir(dir string) error { return os.MkdirAll(dir, 0o700) }

// WriteFile replaces a private file in one step, creating its folder if need be.
func WriteFile(path string, data []byte) error {
	return writeVia(path, data, os.Rename)
}

func writeVia(path string, data []byte, publish func(temp, path string) error) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), TempPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return publish(f.Name(), path)
}

// DigestKey returns the instance's key for hashing tool inputs and results,
// creating it on first use.
func (h Home) DigestKey() ([]byte, error) {
	path := h.Path("digest.key")
	key, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	// Of several first hooks one wins the link, and all read its key.
	if err := writeVia(path, []byte(rand.Text()), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(path)
}

// LogFile is where failures that nobody could be told of are noted.
func (h Home) LogFile() string { return h.Path("meanwhile.log") }

// Logf adds a line to the log, which keeps at most two files of about 1 MiB.
// The line must hold no text from an agent or a harness.
func (h Home) Logf(format string, args ...any) {
	if h.State == "" || MakeDir(h.State) != nil {
		return
	}
	if info, err := os.Stat(h.LogFile()); err == nil && info.Size() > maxLogSize {
		_ = os.Rename(h.LogFile(), h.LogFile()+".1")
	}
	f, err := os.OpenFile(h.LogFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer f.Close()
	fmt.Fprintf(f, "%s %s\n", time.Now().Format(time.RFC3339), fmt.Sprintf(format, args...))
}
