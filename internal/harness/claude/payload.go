package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// object is the members of a JSON object. They point into its text, so a
// large tool result is scanned once and never copied.
type object map[string]gjson.Result

func members(v gjson.Result) object {
	o := object{}
	v.ForEach(func(key, value gjson.Result) bool {
		o[key.Str] = value
		return true
	})
	return o
}

func (o object) str(key string) string { return o[key].Str }

// parseObject takes ownership of data.
func parseObject(data []byte) (object, error) {
	// Not gjson's own check, which recurses without a bound.
	if !json.Valid(data) {
		return nil, errors.New("the payload is not valid JSON")
	}
	v := gjson.Parse(unsafe.String(unsafe.SliceData(data), len(data)))
	if !v.IsObject() {
		return nil, errors.New("the payload is not a JSON object")
	}
	return members(v), nil
}

func sessionOf(env harness.Env, p object) (harness.Session, error) {
	s := harness.Session{
		Root:       p.str("session_id"),
		Project:    cmp.Or(env.Getenv("CLAUDE_PROJECT_DIR"), p.str("cwd"), env.Dir),
		Transcript: p.str("transcript_path"),
	}
	if s.Root == "" {
		return s, errors.New("the payload has no session_id")
	}
	if pid, err := strconv.Atoi(env.Getenv("CLAUDE_PID")); err == nil && pid > 0 {
		s.PID = pid
	}
	return s, nil
}

// transcriptOf returns the path of an agent's transcript, or "". Children of
// every depth have theirs in one folder beside the main agent's.
func transcriptOf(s harness.Session, agent string) string {
	switch {
	case agent == s.Root:
		return s.Transcript
	case s.Transcript == "" || strings.ContainsAny(agent, `/\`):
		return ""
	}
	return strings.TrimSuffix(s.Transcript, ".jsonl") + "/subagents/agent-" + agent + ".jsonl"
}
