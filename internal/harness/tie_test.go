package harness

import (
	"slices"
	"testing"
)

func TestLastWords(t *testing.T) {
	for command, want := range map[string][]string{
		`curl -s "http://x/a b" -H 'k: v'`: {"curl", "-s", "http://x/a b", "-H", "k: v"},
		`cd web && CI=1 make test >log`:    {"make", "test"},
		`echo a; sleep 5`:                  {"sleep", "5"},
		`make | tee log`:                   nil,
		`sleep "$N"`:                       nil,
		`echo a\ b`:                        nil,
		`echo "unclosed`:                   nil,
	} {
		if got := lastWords(command); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
