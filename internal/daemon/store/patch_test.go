package store

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzPatch(f *testing.F) {
	long := strings.Repeat(`{"tool":"Bash","about":"Run the tests","since":1234567},`, 50)
	for _, old := range []string{"", "{}", long} {
		for _, next := range []string{"", "12", long, long[7:], "7" + long + "8", strings.ReplaceAll(long, "345", "0"), long[:900] + long[2500:]} {
			f.Add([]byte(old), []byte(next))
		}
	}
	f.Fuzz(func(t *testing.T, old, next []byte) {
		appendPatched(nil, old, next) // whatever it is, it must not panic
		next = bytes.ReplaceAll(next, []byte("\t"), nil)
		patch := appendPatch(nil, old, next)
		if got, fits := appendPatched(nil, old, patch); !fits || !bytes.Equal(got, next) {
			t.Errorf("%q made %q", patch, got)
		}
	})
}

// These are in backlogs and databases that later releases must read.
func TestStoredFormsStay(t *testing.T) {
	if got, _ := appendPatched(nil, []byte(`{"a":1,"b":2}`), []byte("\t0\t5\t77\t6\t7\t")); string(got) != `{"a":77,"b":2}` {
		t.Errorf("patched: %s", got)
	}
	rows := appendBatches(nil, "agent", 7, []uint64{hashOf([]byte("a"))})
	if want := "\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x00\x00\xaf\x63\xdc\x4c\x86\x01\xec\x8c"; string(rows[1].([]byte)) != want {
		t.Errorf("batch: %x", rows[1])
	}
}
