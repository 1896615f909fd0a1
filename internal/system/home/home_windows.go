package home

import (
	"os"
	"path/filepath"
)

const userHomeVariable = "USERPROFILE"

func shortPrivateDir() (string, error) {
	dir := filepath.Join(os.TempDir(), "meanwhile")
	return dir, MakeDir(dir)
}
