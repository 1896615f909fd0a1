package claude

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

func sessionOf(env harness.Env, p harness.Object) (harness.Session, error) {
	s := harness.Session{
		Root:       p.Str("session_id"),
		Project:    cmp.Or(env.Getenv("CLAUDE_PROJECT_DIR"), p.Str("cwd"), env.Dir),
		Transcript: p.Str("transcript_path"),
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
