package claude

import (
	"slices"
	"strings"
)

// options returns the arguments before "--", after which all is prompt.
func options(args []string) []string {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i]
	}
	return args
}

// cutFlag returns the values of a flag, and the arguments without it.
func cutFlag(args []string, flag string) (values, rest []string) {
	opts := options(args)
	for i := 0; i < len(opts); i++ {
		switch value, joined := strings.CutPrefix(opts[i], flag+"="); {
		case joined:
			values = append(values, value)
		case opts[i] == flag && i+1 < len(opts):
			i++
			values = append(values, opts[i])
		default:
			rest = append(rest, opts[i])
		}
	}
	return values, append(rest, args[len(opts):]...)
}

func flagValues(args []string, flag string) []string {
	values, _ := cutFlag(args, flag)
	return values
}
