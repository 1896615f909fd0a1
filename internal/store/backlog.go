package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/meanwhile/meanwhile/internal/engine"
)

const (
	backlogInfix = "-backlog-"
	// maxBacklog bounds what waits for the database. Past it commits fail,
	// and hooks spool their events.
	maxBacklog = 128 << 20
	// frameSize is what precedes each record: its length and its CRC-32C.
	frameSize = 8
)

// backlog is the commits that are not in the database yet, in numbered files
// beside it. A commit costs one write, which outlives the process, so no hook
// waits for SQLite or for the disk to sync.
type backlog struct {
	prefix string
	// waiting holds a token once there is something to fold.
	waiting chan struct{}

	mu       sync.Mutex
	segments []*segment // oldest first
	open     *os.File   // of the last segment, until that is sealed
	last     int64      // the highest number ever used
}

// segment is one file of a backlog.
type segment struct {
	number int64
	size   int64
	seen   map[engine.EventKey]bool
}

// findBacklog takes up the files that an earlier process left. folded is the
// number of the last one that reached the database.
func findBacklog(database string, folded int64) (*backlog, error) {
	b := &backlog{prefix: database + backlogInfix, waiting: make(chan struct{}, 1), last: folded}
	entries, err := os.ReadDir(filepath.Dir(database))
	var numbers []int64
	for _, e := range entries {
		suffix, ours := strings.CutPrefix(e.Name(), filepath.Base(b.prefix))
		if n, err := strconv.ParseInt(suffix, 10, 64); ours && err == nil {
			numbers = append(numbers, n)
		}
	}
	for _, n := range slices.Sorted(slices.Values(numbers)) {
		if n <= folded {
			err = errors.Join(err, os.Remove(b.path(n)))
			continue
		}
		b.segments, b.last = append(b.segments, &segment{number: n}), n
	}
	return b, err
}

func (b *backlog) path(number int64) string { return b.prefix + strconv.FormatInt(number, 10) }

func checksum(record []byte) uint32 {
	return crc32.Checksum(record, crc32.MakeTable(crc32.Castagnoli))
}

// append stores the record that follows the first frameSize bytes of framed.
func (b *backlog) append(framed []byte, keys []engine.EventKey) error {
	binary.BigEndian.PutUint32(framed, uint32(len(framed)-frameSize))
	binary.BigEndian.PutUint32(framed[4:], checksum(framed[frameSize:]))
	b.mu.Lock()
	defer b.mu.Unlock()
	var size int64
	for _, s := range b.segments {
		size += s.size
	}
	if size > maxBacklog {
		return fmt.Errorf("over %d MiB of commits wait for the database", maxBacklog>>20)
	}
	if b.open == nil {
		f, err := os.OpenFile(b.path(b.last+1), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		b.last++
		b.open, b.segments = f, append(b.segments, &segment{number: b.last, seen: map[engine.EventKey]bool{}})
	}
	// What a failed write leaves is overwritten by the next, or fails its checksum.
	s := b.segments[len(b.segments)-1]
	if _, err := b.open.WriteAt(framed, s.size); err != nil {
		return err
	}
	s.size += int64(len(framed))
	for _, key := range keys {
		s.seen[key] = true
	}
	select {
	case b.waiting <- struct{}{}:
	default:
	}
	return nil
}

func (b *backlog) seen(key engine.EventKey) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.segments, func(s *segment) bool { return s.seen[key] })
}

// drain hands each file that exists now to fold, oldest first, and removes it
// once that has returned nil. Only one call may run at a time.
func (b *backlog) drain(fold func(number int64, records io.Reader) error) error {
	b.mu.Lock()
	count := len(b.segments)
	b.mu.Unlock()
	for range count {
		number := b.sealOldest()
		// A file that has been deleted has nothing more to give.
		f, err := os.Open(b.path(number))
		if err == nil {
			err = errors.Join(fold(number, f), f.Close())
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		b.mu.Lock()
		b.segments = slices.Delete(b.segments, 0, 1)
		b.mu.Unlock()
		os.Remove(b.path(number)) // or else the next start does
	}
	return nil
}

func (b *backlog) sealOldest() (number int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.segments) == 1 {
		b.sealLocked()
	}
	return b.segments[0].number
}

func (b *backlog) sealLocked() {
	if b.open != nil {
		b.open.Close()
		b.open = nil
	}
}

func (b *backlog) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sealLocked()
}

// eachRecord visits the records of one file, up to the first that is not
// whole: a commit that failed, and so was never acknowledged.
func eachRecord(file io.Reader, visit func(record []byte)) error {
	r := bufio.NewReaderSize(file, 64<<10)
	var record []byte
	for {
		var frame [frameSize]byte
		_, err := io.ReadFull(r, frame[:])
		size := int(binary.BigEndian.Uint32(frame[:]))
		if err == nil && size > 0 && size <= maxBacklog {
			record = slices.Grow(record[:0], size)[:size]
			if _, err = io.ReadFull(r, record); err == nil && checksum(record) == binary.BigEndian.Uint32(frame[4:]) {
				visit(record)
				continue
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		return err
	}
}
