package payload

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"github.com/meanwhile/meanwhile/internal/event"
)

const (
	// keptString is how much of one string an adapter gets. Even written
	// wholly in escapes, that is more than any of them searches.
	keptString = 512 << 10
	// keptValues and keptBytes are how much it gets of a tool's input or
	// result, and keptInAll the values of all those in one payload.
	keptValues = 20_000
	keptBytes  = 4 << 20
	keptInAll  = 5 * keptValues
	// keptMembers outlast a cut in the outermost object, since a result's
	// error or a request's id may follow a long list.
	keptMembers = 64

	maxName  = 16
	partSize = 1 << 20
)

// holdsToolData reports whether some harness puts a tool's input or result in a member of this name.
func holdsToolData(name []byte) bool {
	switch string(name) {
	case "tool_input", "tool_response", "args", "arguments", "input", "result", "metadata":
		return true
	}
	return false
}

// cutter takes in JSON piece by piece, and keeps the short form. It checks no
// syntax: valid JSON stays valid, and what is kept is for the adapter to check.
type cutter struct {
	parts      [][]byte // joined once, since growing one buffer copies it again and again
	part       []byte
	read, size int // bytes taken in, and those in parts

	inString, escaped bool
	length            int    // of the string so far
	name              []byte // the start of the latest string

	open    []byte // the brackets of the lists and objects that are open
	awaited bool   // an item or a member may come next
	values  int    // those that count towards the limit

	tool       toolData
	toolValues int

	// dropping is the depth within a list or object whose rest is being dropped.
	dropping int
	dropped  int
	sum      uint32 // only tells results apart, and leaves the process under a keyed hash
}

// toolData is the input or result being read. Its depth is zero outside one.
type toolData struct{ depth, from, values, members int }

func (c *cutter) write(b []byte) {
	c.read += len(b)
	for len(b) > 0 {
		switch {
		case c.dropping > 0:
			b = b[c.drop(b):]
		case c.inString:
			b = b[c.text(b):]
		default:
			b = b[c.structure(b):]
		}
	}
	if len(c.part) >= partSize {
		c.size += len(c.part)
		c.parts, c.part = append(c.parts, c.part), make([]byte, 0, partSize+2*readSize)
	}
}

func (c *cutter) bytes() []byte {
	if len(c.parts) == 0 {
		return c.part
	}
	return bytes.Join(append(c.parts, c.part), nil)
}

// structure keeps b up to where a string or a cut begins. Like text and drop,
// it returns how much of b it has used.
func (c *cutter) structure(b []byte) int {
	for i, char := range b {
		switch char {
		case ' ', '\t', '\r', '\n', ']', '}':
		default:
			if c.awaited && !c.admit() {
				c.awaited, c.dropping = false, 1
				return i
			}
			c.awaited = false
		}
		c.part = append(c.part, char)
		switch char {
		case '"':
			c.inString, c.length, c.name = true, 0, c.name[:0]
			return i + 1
		case '[', '{':
			c.open, c.awaited = append(c.open, char), true
		case ']', '}':
			c.open, c.awaited = c.open[:max(0, len(c.open)-1)], false
		case ',':
			c.awaited = len(c.open) > 0
		case ':':
			if c.tool.depth == 0 && holdsToolData(c.name) {
				c.tool = toolData{depth: len(c.open), from: c.size + len(c.part)}
			}
		}
	}
	return len(b)
}

// admit counts the item or member that begins, and reports whether to keep it.
func (c *cutter) admit() bool {
	depth, t := len(c.open), &c.tool
	if depth <= t.depth {
		t.depth = 0
	}
	if t.depth > 0 {
		outermost := depth == t.depth+1
		if outermost {
			t.members++
		}
		if t.values < keptValues && c.toolValues < keptInAll && c.size+len(c.part)-t.from < keptBytes {
			t.values++
			c.toolValues++
			return true
		}
		if !outermost || t.members > keptMembers {
			return false
		}
	}
	c.values++
	return c.values <= event.MaxValues || depth == 1 && c.values <= event.MaxValues+keptMembers
}

func (c *cutter) text(b []byte) int {
	end := c.stringEnd(b)
	kept := min(end, max(0, keptString-c.length))
	c.length += end
	c.name = append(c.name, b[:min(end, maxName-len(c.name))]...)
	c.part = append(c.part, b[:kept]...)
	c.forget(b[kept:end])
	if end == len(b) {
		return end
	}
	if c.dropped > 0 {
		// The cut may have split an escape. A b completes a lone backslash,
		// and with the checksum's digits any \u.
		c.standIn("b%08x%x")
	}
	c.part, c.inString = append(c.part, '"'), false
	return end + 1
}

// stringEnd returns the index of the open string's closing quote, or len(b).
func (c *cutter) stringEnd(b []byte) int {
	from := 0
	if c.escaped {
		from, c.escaped = 1, false
	}
	for {
		end := len(b)
		if i := bytes.IndexByte(b[from:], '"'); i >= 0 {
			end = from + i
		}
		plain := end
		for plain > from && b[plain-1] == '\\' {
			plain--
		}
		escapes := (end-plain)%2 == 1
		if !escapes || end == len(b) {
			c.escaped = escapes
			return end
		}
		from = end + 1
	}
}

// drop passes over b up to the bracket that closes the innermost open list or object.
func (c *cutter) drop(b []byte) int {
	for i := 0; i < len(b); i++ {
		if c.inString {
			i += c.stringEnd(b[i:])
			c.inString = i == len(b)
			continue
		}
		switch b[i] {
		case '"':
			c.inString = true
		case '[', '{':
			c.dropping++
		case ']', '}':
			c.dropping--
			if c.dropping == 0 {
				c.forget(b[:i])
				if c.open[len(c.open)-1] == '{' {
					c.part = append(c.part, `"":`...)
				}
				c.standIn(`"%08x%x"`)
				return i
			}
		}
	}
	c.forget(b)
	return len(b)
}

func (c *cutter) forget(b []byte) {
	if len(b) > 0 {
		c.sum = crc32.Update(c.sum, crc32.IEEETable, b)
		c.dropped += len(b)
	}
}

// standIn writes the checksum and the length of what was forgotten.
func (c *cutter) standIn(format string) {
	c.part = fmt.Appendf(c.part, format, c.sum, c.dropped)
	c.sum, c.dropped = 0, 0
}
