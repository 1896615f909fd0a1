package hook

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/meanwhile/meanwhile/internal/system/home"
)

const (
	maxPayload = 64 << 20
	// keptString is how much of one JSON string an adapter gets. Even written
	// wholly in escapes, that is more than any of them searches.
	keptString = 512 << 10
	readSize   = 32 << 10
	partSize   = 1 << 20
)

// readPayload returns a hook's JSON, with the rest of each very long string
// replaced by a hash of it. So a large tool result is never held or parsed,
// and still has a digest of its own.
func readPayload(stdin io.Reader) ([]byte, error) {
	var (
		in          = bufio.NewReaderSize(stdin, readSize)
		parts       [][]byte // joined once, since growing one buffer copies it again and again
		part        []byte
		total       int
		inString    bool
		length      int // of the string so far
		backslashes int // at the end of what has been read
		rest        = sha256.New()
	)
	for {
		piece, err := in.ReadSlice('"')
		total += len(piece)
		if total > maxPayload {
			_, _ = io.Copy(io.Discard, in) // so that the harness sees no broken pipe
			return nil, home.OverLimit.Mark(errors.New("the payload is over the limit of 64 MiB"))
		}
		text, quote := bytes.CutSuffix(piece, []byte{'"'})
		run := len(text) - len(bytes.TrimRight(text, `\`))
		if run == len(text) {
			run += backslashes
		}
		delimits := quote && run%2 == 0
		backslashes = run
		if quote {
			backslashes = 0
		}
		if !delimits {
			text = piece
		}

		kept := len(text)
		if inString {
			kept = min(kept, max(0, keptString-length))
			length += len(text)
			rest.Write(text[kept:])
		}
		part = append(part, text[:kept]...)
		if delimits {
			if length > keptString {
				// The cut may have split an escape. A b completes a lone
				// backslash, and with the hash's digits any \u.
				part = hex.AppendEncode(append(part, 'b'), rest.Sum(nil))
				rest.Reset()
			}
			part, inString, length = append(part, '"'), !inString, 0
		}
		if len(part) >= partSize {
			parts, part = append(parts, part), make([]byte, 0, partSize+2*readSize)
		}

		switch {
		case errors.Is(err, io.EOF):
			return bytes.Join(append(parts, part), nil), nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}
