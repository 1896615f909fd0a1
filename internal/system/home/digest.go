package home

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"unsafe"
)

// Digester returns a function that hashes with the instance's key, which it reads on first use.
func (h Home) Digester() func(data string) string {
	key := sync.OnceValues(h.DigestKey)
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
