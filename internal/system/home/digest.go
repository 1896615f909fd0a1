package home

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"sync"
	"unsafe"
)

// Digester returns a function that hashes with the instance's key, which it reads on first use.
func (h Home) Digester() func(data string) string {
	key := sync.OnceValues(h.digestKey)
	return func(data string) string {
		key, err := key()
		if err != nil {
			return "" // an unkeyed hash could be guessed back
		}
		mac := hmac.New(sha256.New, key)
		mac.Write(unsafe.Slice(unsafe.StringData(data), len(data))) // a result may be many MiB: no copy
		return hex.EncodeToString(mac.Sum(nil)[:16])
	}
}

// digestKey returns the instance's key for hashing tool inputs and results,
// creating it on first use.
func (h Home) digestKey() ([]byte, error) {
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
