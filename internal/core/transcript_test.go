package core_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

const indent = "    "

// TestTranscripts runs testdata/*.txt. A line that begins with "==" starts a
// scenario on a new Machine, and one that begins with "#" is a comment.
// Indented lines are the output of the line above them, which holds commands
// separated by " ; ":
//
//	AGENT KIND [field=value]...      an event, with the fields of its JSON
//	AGENT call TOOL INPUT RESULT     a tool-start and its tool-end; the result "error" fails
//	AGENT fetch, AGENT answer [TEXT] its bridge fetches an aside; and brings a check-in whose Current is TEXT, or a failure
//	wait D, sleep D, wall D          time passes awake; passes asleep; the wall clock is set
//	restart                          a new Machine carries on from the journal
//	checkins on|off|default          the user's switch
//	lose PID                         a process has gone
//	observe STATE SPAN [PROGRAM]...  a sample of each long call's processes
//	undelivered AGENT EVENT          the sender of that event had stopped waiting
//	ask|steer|stop AGENT [TEXT]      a person's command
//	dismiss AGENT                    the user has attended to a session
//	show                             every agent, changed or not
//
// $RESULT in a value that is not quoted stands for a result of ordinary length.
// "N times: " before the commands repeats them. The output is the directives
// ("->"), the decisions that went into the history ("log"), and each agent
// that a viewer would now draw differently. Timers are as a viewer computes
// them, from the wall clock.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no transcripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(data), false)
			if *update {
				data = []byte(got)
				if err := os.WriteFile(path, data, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(data), got); diff != "" {
				t.Fatalf("(-want +got); -update rewrites the file:\n%s", diff)
			}
			if diff := cmp.Diff(got, play(t, string(data), true)); diff != "" {
				t.Errorf("a restart after every line changes the outcome (-without +with):\n%s", diff)
			}
		})
	}
}

// decisions is the part of the history that the agents' own lines do not show.
var decisions = []history.Kind{
	history.Remind, history.Aside, history.Withheld, history.Dropped, history.Undelivered, history.Ignored, history.Unanswered, history.Resume, history.Revived,
}

type scenario struct {
	*world
	out   *strings.Builder
	drawn map[string]string
	calls int
}

func play(t *testing.T, script string, restarting bool) string {
	var out strings.Builder
	var s *scenario
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, indent) {
			continue
		}
		out.WriteString(line)
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "=="):
			s = &scenario{world: newWorld(t), out: &out, drawn: map[string]string{}}
		case line != "" && line[0] != '#':
			s.runLine(line)
			if restarting {
				s.restart()
			}
		}
	}
	return out.String()
}

func (s *scenario) say(format string, args ...any) {
	fmt.Fprintf(s.out, indent+format+"\n", args...)
}

var word = regexp.MustCompile(`(?:[^\s"]|"(?:[^"\\]|\\.)*")+`)

func (s *scenario) runLine(line string) {
	times := 1
	if count, rest, ok := strings.Cut(line, " times: "); ok {
		times, line = s.number(count), rest
	}
	for range times {
		for command := range strings.SplitSeq(line, " ; ") {
			s.run(word.FindAllString(command, -1))
		}
	}
	for _, a := range s.snapshot().Agents {
		// Against awake time, a timer that merely runs on is no change.
		key := describe(a, func(since time.Time) time.Duration { return s.now.Awake - s.now.Wall.Sub(since) })
		if key != s.drawn[a.ID] {
			s.drawn[a.ID] = key
			s.say("%s", describe(a, s.now.Wall.Sub))
		}
	}
}

func (s *scenario) number(text string) int {
	n, err := strconv.Atoi(text)
	s.must(err)
	return n
}

func (s *scenario) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	s.must(err)
	return d
}

func (s *scenario) run(words []string) {
	switch words[0] {
	case "wait":
		s.wait(s.duration(words[1]))
	case "sleep", "wall":
		s.pass(s.duration(words[1]), 0)
	case "restart":
		s.restart()
	case "checkins":
		s.setOverride(core.Override(strings.TrimSuffix(words[1], "default")))
	case "lose":
		s.m.Lose(s.now, core.Process{PID: s.number(words[1])})
	case "observe":
		for _, c := range s.m.OpenCalls() {
			s.m.Observe(s.now, c, core.Observation{State: meanwhile.ProcessState(words[1]), Span: s.duration(words[2]), Programs: words[3:]})
		}
	case "ask", "steer", "stop":
		text := strings.Join(words[2:], " ")
		if err := s.m.Request(s.now, words[1], meanwhile.CommandKind(words[0]), text, text); err != nil {
			s.say("refused: %v", err)
		}
	case "undelivered":
		s.m.Undelivered(s.now, words[1], lost(words[2]), "timeout")
	case "dismiss":
		if err := s.m.Dismiss(s.now, words[1]); err != nil {
			s.say("refused: %v", err)
		}
	case "show":
		clear(s.drawn)
	default:
		s.event(words[0], words[1], words[2:])
	}
	s.commit()
	for _, e := range s.entries {
		switch {
		case e.Signal != nil:
			s.say("log %s: signal %s", e.Agent, e.Signal.Code)
		case e.Command != nil && e.Command.Kind == meanwhile.CommandAsk && e.Command.Text != "":
			s.say("log %s: %q %s", e.Agent, e.Command.Text, strings.TrimSpace(string(e.Command.State)+" "+e.Command.Reason+e.Command.Answer))
		case slices.Contains(decisions, e.Kind):
			s.say("log %s: %s", e.Agent, strings.TrimSpace(string(e.Via)+" "+string(e.Kind)+" "+e.Reason))
		}
	}
	s.entries = nil
}

func (s *scenario) event(agent, kind string, fields []string) {
	if kind == "call" {
		s.calls++
		call := fmt.Sprint("call=auto-", s.calls)
		s.event(agent, "tool-start", []string{call, "tool=" + fields[0], "digest=" + fields[1]})
		s.event(agent, "tool-end", []string{call, "digest=" + fields[2], fmt.Sprint("failed=", fields[2] == "error")})
		return
	}
	switch {
	case kind == "fetch":
		kind, fields = "aside-start", append(fields, "inferred=true", "call=aside")
	case kind == "answer" && len(fields) == 0:
		kind, fields = "aside-end", []string{"inferred=true", "call=aside", "reason=error"}
	case kind == "answer":
		report := fmt.Sprintf(`reading={"report":{"current":%q,"why":"The loader reads two profiles."}}`, strings.Join(fields, " "))
		kind, fields = "aside-end", []string{"inferred=true", "call=aside", report}
	}
	object := map[string]any{"agent": agent, "kind": kind}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		object[name] = strings.ReplaceAll(value, "$RESULT", realResult())
		if json.Valid([]byte(value)) {
			object[name] = json.RawMessage(value)
		}
	}
	data, err := json.Marshal(object)
	s.must(err)
	var e event.Event
	dec := json.NewDecoder(strings.NewReader(string(data)))
	dec.DisallowUnknownFields()
	s.must(dec.Decode(&e))

	directives, err := s.try(e)
	if err != nil {
		s.say("refused: %v", err)
	}
	for _, d := range directives {
		s.say("-> %s %s", d.Kind, agent)
	}
}

func realResult() string { return strings.Repeat("Pins override the global profile. ", 50) }
