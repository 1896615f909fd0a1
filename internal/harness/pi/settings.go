package pi

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// settings is Pi's own, the source with the highest precedence first. The
// defaults below are those of Pi 1.10.0.
type settings []gjson.Result

// readSettings is for Pi 0.86.1, which does not show extensions its settings.
func readSettings(env harness.Env, project string) (s settings) {
	for _, dir := range []string{filepath.Join(project, ".pi"), userFolder(env)} {
		if text, err := harness.ReadSettings(filepath.Join(dir, "settings.json")); err == nil {
			s = append(s, gjson.Parse(text))
		}
	}
	return s
}

func (s settings) get(path string) gjson.Result {
	for _, source := range s {
		if value := source.Get(path); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

func (s settings) on(path string) bool { return s.get(path).Type != gjson.False }

func (s settings) number(path string, fallback int64) int64 {
	if value := s.get(path); value.Type == gjson.Number {
		return max(value.Int(), 0)
	}
	return fallback
}

// reserve is how many tokens short of a model's window Pi compacts, if it does.
func (s settings) reserve(model string) (tokens int64, compacts bool) {
	usual := s.number("compaction.reserveTokens", 16384)
	return s.number("compaction.modelOverrides."+gjson.Escape(model)+".reserveTokens", usual), s.on("compaction.enabled")
}

// retryDelayMs is how long Pi waits after that many failures in a row, if it tries again.
func (s settings) retryDelayMs(failures int) (delay int64, retries bool) {
	delay, limit := s.number("retry.baseDelayMs", 2000), s.number("retry.maxAgentDelayMs", 60_000)
	for i := 1; i < failures && delay < limit; i++ {
		delay *= 2
	}
	return min(delay, limit), s.on("retry.enabled") && int64(failures) <= s.number("retry.maxRetries", 3)
}
