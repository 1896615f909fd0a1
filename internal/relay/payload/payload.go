// Package payload reads a harness's JSON so that none is costly to decode.
//
// The rest of a very long string, and of a tool's very large input or result,
// is replaced by a checksum. So it is never held or parsed, and still has a
// digest of its own. A payload with too many values elsewhere is refused.
package payload

import (
	"bufio"
	"errors"
	"io"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/home"
)

const (
	maxSize  = 64 << 20
	readSize = 32 << 10
)

// The limits that refuse a payload.
var (
	ErrTooLarge      = errors.New("the payload is over the limit of 64 MiB")
	ErrTooManyValues = errors.New("the payload is over the limit of 50,000 values")
)

// Read returns all of r as one payload. It reads on past a limit, so that the
// harness sees no broken pipe.
func Read(r io.Reader) ([]byte, error) {
	var c cutter
	for buf := make([]byte, readSize); ; {
		n, err := r.Read(buf)
		c.write(buf[:n])
		switch refusal := c.refusal(); {
		case refusal != nil:
			_, _ = io.Copy(io.Discard, r)
			return nil, refusal
		case errors.Is(err, io.EOF):
			return c.bytes(), nil
		case err != nil:
			return nil, err
		}
	}
}

// ReadLine returns the next line of r as a payload, or io.EOF if none is left.
// With ErrTooManyValues it returns the outermost members all the same, and r
// is at the next line.
func ReadLine(r *bufio.Reader) ([]byte, error) {
	var c cutter
	for {
		piece, err := r.ReadSlice('\n')
		c.write(piece)
		switch {
		case c.read > maxSize:
			return nil, c.refusal()
		case err == nil, errors.Is(err, io.EOF) && c.read > 0:
			return c.bytes(), c.refusal()
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

func (c *cutter) refusal() error {
	switch {
	case c.read > maxSize:
		return home.OverLimit.Mark(ErrTooLarge)
	case c.values > event.MaxValues:
		return home.OverLimit.Mark(ErrTooManyValues)
	}
	return nil
}
