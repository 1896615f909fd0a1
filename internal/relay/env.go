package relay

import (
	"errors"
	"os"
	"time"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

// NewEnv describes this process to an adapter.
func NewEnv() (harness.Env, error) {
	h, homeErr := home.Find(os.Getenv)
	executable, exeErr := os.Executable()
	dir, _ := os.Getwd()
	return harness.Env{
		Home: h, Environ: os.Environ(), Executable: executable, Dir: dir, Now: time.Now(),
		Digest: h.Digester(),
	}, errors.Join(homeErr, exeErr)
}

// Settings returns the settings of the agents that work in project. A broken
// one falls back to the next source; `meanwhile config` names it.
func Settings(env harness.Env, project string) config.Settings {
	settings, _ := config.Resolve(config.Sources{Getenv: env.Getenv, Dir: project, UserFile: env.Home.ConfigFile})
	return settings
}
