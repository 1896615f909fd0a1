package fleet

import (
	"testing"

	"github.com/meanwhile/meanwhile/internal/system/home"
)

func TestAMachineKeepsItsFirstName(t *testing.T) {
	h := home.Under(t.TempDir())
	for _, step := range []struct{ machine, name, want string }{
		{"laptop", "ada.local", "ada.local"},
		{"laptop", "dhcp-10-0-0-7", "ada.local"},
		{"a copy of it", "build-7", "build-7"},
		{"laptop", "cafe-guest", "ada.local"},
		{"", "one", "one"},
		{"", "two", "two"},
	} {
		if got := firstName(h, step.machine, step.name); got != step.want {
			t.Errorf("%q, now called %s, goes by %s", step.machine, step.name, got)
		}
	}
}
