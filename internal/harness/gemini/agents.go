package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
)

const (
	// timeSlack allows for file systems whose times are coarse.
	timeSlack = 2 * time.Second
	// maxDefinitions bounds the search for an agent's definition.
	maxDefinitions = 1000
)

// agent is one conversation, as its transcript shows it.
type agent struct {
	id string
	tail

	// The rest is for a child. Children start none of their own.
	child bool
	// name is empty if twins were given different ones.
	name string
	// opening is its first message, and task the prompt within that.
	opening, task string
	// twin says that a sibling has the same task, so that their requests look alike.
	twin bool
}

// readAgents returns the main agent and then the children of its open batch,
// those that have ended included.
func readAgents(s harness.Session) []*agent {
	main := &agent{id: s.Root, tail: readTail(s.Transcript)}
	agents := []*agent{main}
	spawns := slices.DeleteFunc(slices.Clone(main.open()), func(c call) bool { return c.tool != spawnTool })
	if len(spawns) == 0 {
		return agents
	}
	since := main.reply.Get("timestamp").Time()
	dir := filepath.Join(filepath.Dir(s.Transcript), filepath.Base(s.Root))
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		id, isTranscript := strings.CutSuffix(f.Name(), ".jsonl")
		if info, err := f.Info(); !isTranscript || err != nil || info.ModTime().Before(since.Add(-timeSlack)) {
			continue
		}
		path := filepath.Join(dir, f.Name())
		began, parts := readOpening(path)
		if len(parts) == 0 || began.Before(since) {
			continue
		}
		child := &agent{id: id, child: true, opening: strings.Join(parts, "")}
		if child.identify(parts[len(parts)-1], spawns) {
			child.tail = readTail(path)
			agents = append(agents, child)
		}
	}
	return agents
}

// identify finds the calls that may have started a. Built-in agents wrap their
// prompt in other text, so it is the longest prompt that the query holds.
func (a *agent) identify(query string, spawns []call) bool {
	for _, c := range spawns {
		switch prompt, agentName := c.args.Get("prompt").Str, c.args.Get("agent_name").Str; {
		case prompt == "" || len(prompt) < len(a.task) || !strings.Contains(query, prompt):
		case len(prompt) > len(a.task):
			a.task, a.name, a.twin = prompt, agentName, false
		default:
			a.twin = true
			if agentName != a.name {
				a.name = ""
			}
		}
	}
	return a.task != ""
}

// finished reports whether a child has handed in its result.
func (a *agent) finished() bool {
	return slices.ContainsFunc(a.calls, func(c call) bool { return c.tool == finishTool && c.status() == "success" })
}

// outcomeOf reads the status of a child's call, and what the screen is given as
// its result. A call that threw has only a line of text for that.
func outcomeOf(status string, display gjson.Result) meanwhile.State {
	switch reason, state := display.Get("terminateReason").Str, display.Get("state").Str; {
	case state == "cancelled", status == "cancelled":
		return meanwhile.StateCancelled
	case state == "error", status == "error", reason != "" && reason != "GOAL":
		return meanwhile.StateFailed
	}
	return meanwhile.StateDone
}

// definitionOf returns the text of the project's or the user's agent with this
// name, which need not be its file's, or "".
func definitionOf(env harness.Env, project, agentName string) string {
	for _, dir := range []string{filepath.Join(project, ".gemini", "agents"), filepath.Join(configDir(env), "agents")} {
		files, _ := os.ReadDir(dir)
		for _, f := range files[:min(len(files), maxDefinitions)] {
			if filepath.Ext(f.Name()) != ".md" || strings.HasPrefix(f.Name(), "_") {
				continue
			}
			if text := harness.ReadDefinition(filepath.Join(dir, f.Name())); agentName != "" && harness.FrontMatter(text)["name"] == agentName {
				return text
			}
		}
	}
	return ""
}
