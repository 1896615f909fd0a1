package claude

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

func sessionOf(env harness.Env, p harness.Object) (harness.Session, error) {
	s := harness.Session{
		Root:       p.Str("session_id"),
		Project:    cmp.Or(env.Getenv("CLAUDE_PROJECT_DIR"), p.Str("cwd"), env.Dir),
		Dir:        p.Str("cwd"),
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

// folderOf returns the folder beside the main agent's transcript.
func folderOf(s harness.Session) string { return strings.TrimSuffix(s.Transcript, ".jsonl") }

// transcriptOf returns the path of an agent's transcript, or "". Children of
// every depth have theirs in one folder, and each run of a workflow has its own.
func transcriptOf(s harness.Session, agent string) string {
	switch {
	case agent == s.Root:
		return s.Transcript
	case s.Transcript == "" || strings.ContainsAny(agent, `/\`):
		return ""
	}
	children, file := filepath.Join(folderOf(s), "subagents"), "agent-"+agent+".jsonl"
	runs, _ := os.ReadDir(filepath.Join(children, "workflows"))
	for _, run := range runs {
		path := filepath.Join(children, "workflows", run.Name(), file)
		if _, err := os.Stat(metaPath(path)); err == nil {
			return path
		}
	}
	return filepath.Join(children, file)
}

// teammate is a session that another has started in a pane of its own.
type teammate struct{ lead, name string }

func teammateOf(s harness.Session) teammate {
	if s.PID == 0 {
		return teammate{}
	}
	args := proc.Arguments(s.PID)
	return teammate{cmp.Or(flagValues(args, "--parent-session-id")...), cmp.Or(flagValues(args, "--agent-name")...)}
}
