package home

import (
	"errors"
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

// WriteNew is WriteFile unless the file is there, for one that is named for its content.
func WriteNew(path string, data []byte) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return WriteFile(path, data)
}
