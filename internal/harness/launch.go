package harness

import (
	"errors"
	"slices"
	"strings"
)

// Run is how a harness is started with meanwhile attached.
type Run struct {
	Args []string
	// Variables are set beside those that the user has.
	Variables map[string]string
	// HasSettings says that Args carry meanwhile's settings, which then stay
	// out of the environment.
	HasSettings bool
	// Copy, if set, is a copy of a file of the user's, for Adapter.Tidy.
	Copy string
}

// ErrNoAgent is what Adapter.Launch returns for a command of the harness's own
// that starts no agent. It is run as it was typed.
var ErrNoAgent = errors.New("the command starts no agent")

// Flags is what it takes to tell a harness's subcommand from a flag's value.
// A flag that is in neither list is taken to have one value.
type Flags struct {
	// Switches have no value, and Lists have every word up to the next flag.
	Switches, Lists []string
}

// Subcommand returns the word of args that is in the place of one, and the argument after it.
func (f Flags) Subcommand(args []string) (word, next string) {
	values := 0
	for i, arg := range args {
		switch {
		case arg == "--":
			return "", ""
		case !isFlag(arg) && values == 0:
			if i+1 < len(args) && !isFlag(args[i+1]) {
				next = args[i+1]
			}
			return arg, next
		case !isFlag(arg):
			values--
		case strings.Contains(arg, "=") || slices.Contains(f.Switches, arg):
			values = 0
		case slices.Contains(f.Lists, arg):
			values = len(args)
		default:
			values = 1
		}
	}
	return "", ""
}

// WithFlags adds flags ahead of the user's, but behind any words that args
// begin with. A harness may know a subcommand only as its first argument, and
// would send one that is newer than our lists to its model as a prompt.
func WithFlags(args []string, flags ...string) []string {
	at := slices.IndexFunc(args, isFlag)
	if at < 0 {
		at = len(args)
	}
	return slices.Concat(args[:at], flags, args[at:])
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }
