package home

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPrefix begins the name of a file that WriteFile has not finished.
const TempPrefix = ".tmp-"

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
