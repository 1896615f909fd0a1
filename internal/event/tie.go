package event

import "strings"

// maxShape bounds each string of a Shape.
const maxShape = 40

// Tie says how to know the processes of a call from those of any other.
type Tie struct {
	Shape Shape `json:"shape"`
	// Marks are those that the call's topmost process will have.
	Marks Marks `json:"marks"`
	// OutputFile says that the harness collects the call's output in the file that is its stdout.
	OutputFile bool `json:"outputFile,omitempty"`
}

// Shape is how a harness starts a command. It holds nothing of any one call.
type Shape struct {
	// Variable, in the command's environment, names the call. Beside Before it names only the agent.
	Variable string `json:"variable,omitempty"`
	// Before and After enclose the command in its shell's arguments, joined by spaces.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Quote, if set, says that Before opens single quotes, and is how one is written within them.
	Quote string `json:"quote,omitempty"`
}

// Marks are keyed hashes: of the value of Variable, of the command, and of the
// arguments that remain if the shell gives way to the command's last program.
type Marks struct {
	Value   string `json:"value,omitempty"`
	Command string `json:"command,omitempty"`
	Words   string `json:"words,omitempty"`
}

// NewMarks hashes what is given with digest.
func NewMarks(digest func(string) string, value, command string, words []string) Marks {
	mark := func(text string) string {
		if text == "" {
			return ""
		}
		return token(digest(text))
	}
	return Marks{mark(value), mark(strings.TrimSpace(command)), mark(strings.Join(words, "\x00"))}
}

// Command returns the command that is wrapped in a shell's arguments, or "".
func (s Shape) Command(args []string) string {
	_, rest, found := strings.Cut(strings.Join(args, " "), s.Before)
	if !found || s.Before == "" {
		return ""
	}
	rest = rest[:max(0, strings.LastIndex(rest, s.After))]
	if s.Quote == "" {
		return rest
	}
	return strings.ReplaceAll(rest[:max(0, strings.LastIndex(rest, "'"))], s.Quote, "'")
}

// prepared is nil for a tie that could match nothing.
func (t *Tie) prepared() *Tie {
	if t == nil {
		return nil
	}
	s, m := t.Shape, t.Marks
	if max(len(s.Variable), len(s.Before), len(s.After), len(s.Quote)) > maxShape ||
		s.Variable+s.Before == "" || (s.Variable == "") != (m.Value == "") || (s.Before == "") != (m.Command == "") {
		return nil
	}
	return &Tie{s, Marks{token(m.Value), token(m.Command), token(m.Words)}, t.OutputFile}
}
