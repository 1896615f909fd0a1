package relay

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"sync"
	"time"
	"unsafe"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// NewEnv describes this process to an adapter.
func NewEnv() (harness.Env, error) {
	h, homeErr := home.Find(os.Getenv)
	executable, exeErr := os.Executable()
	dir, _ := os.Getwd()
	key := sync.OnceValues(h.DigestKey)
	return harness.Env{
		Home: h, Environ: os.Environ(), Executable: executable, Dir: dir, Now: time.Now(),
		Digest: func(data string) string {
			key, err := key()
			if err != nil {
				return "" // an unkeyed hash could be guessed back
			}
			mac := hmac.New(sha256.New, key)
			mac.Write(unsafe.Slice(unsafe.StringData(data), len(data))) // a result may be many MiB: no copy
			return hex.EncodeToString(mac.Sum(nil)[:16])
		},
	}, errors.Join(homeErr, exeErr)
}

// Settings returns the settings of the agents that work in project. A broken
// one falls back to the next source; `meanwhile config` names it.
func Settings(env harness.Env, project string) config.Settings {
	settings, _ := config.Resolve(config.Sources{Getenv: env.Getenv, Dir: project, UserFile: env.Home.ConfigFile})
	return settings
}
