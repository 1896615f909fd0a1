package store

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
)

// A patch makes one JSON text out of another. It is triples with a tab after
// each field: new bytes, and then the offset and length of old ones to copy.
const (
	// minCopy is the shortest run that is looked for in the old text.
	minCopy = 24
	// It is looked for only around the end of the last copy, which keeps the cost linear. Most
	// changes are to a number, so the search is a near one but for every farEvery tries.
	nearReach, farReach = 64, 1024
	farEvery            = 6
)

func appendPatch(patch, old, next []byte) []byte {
	at := 0 // in old, where the last copy ended
	for tries := 1; len(next) >= minCopy; tries++ {
		low, reach := max(0, at-minCopy), nearReach
		if tries%farEvery == 0 {
			reach = farReach
		}
		i := bytes.Index(old[low:min(len(old), at+reach)], next[:minCopy])
		if i < 0 {
			patch, next = append(patch, next[:minCopy/2]...), next[minCopy/2:]
			continue
		}
		n := commonPrefix(old[low+i:], next)
		patch = appendCopy(patch, low+i, n)
		at, next, tries = low+i+n, next[n:], 0
	}
	return appendCopy(append(patch, next...), 0, 0)
}

func appendCopy(patch []byte, offset, length int) []byte {
	patch = strconv.AppendInt(append(patch, '\t'), int64(offset), 10)
	patch = strconv.AppendInt(append(patch, '\t'), int64(length), 10)
	return append(patch, '\t')
}

func commonPrefix(a, b []byte) (n int) {
	limit := min(len(a), len(b))
	for ; n+8 <= limit; n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

// appendPatched appends what patch makes of old. It returns false if patch does not fit old.
func appendPatched(next, old, patch []byte) ([]byte, bool) {
	field := func() (text []byte) {
		text, patch, _ = bytes.Cut(patch, []byte{'\t'})
		return text
	}
	for len(patch) > 0 {
		next = append(next, field()...)
		offset, badOffset := strconv.ParseUint(string(field()), 10, 31)
		length, badLength := strconv.ParseUint(string(field()), 10, 31)
		if badOffset != nil || badLength != nil || offset+length > uint64(len(old)) {
			return next, false
		}
		next = append(next, old[offset:offset+length]...)
	}
	return next, true
}
