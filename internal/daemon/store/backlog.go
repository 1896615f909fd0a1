package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/meanwhile/meanwhile/internal/core/engine"
)

const (
	backlogInfix = "-backlog-"
	// maxBacklog bounds what waits for the database. Past it commits fail,
	// and hooks spool their events.
	maxBacklog = 128 << 20
	// longBacklog is what a reader of history may have to fold first, at an ordinary pace.
	longBacklog = 1 << 20
	// frameSize is what precedes each record: its length and its CRC-32C.
	frameSize = 8
)

// backlog is the commits that are not in the database yet, in numbered files
// beside it. A commit costs one write, which outlives the process, so no hook
// waits for SQLite or for the disk to sync.
type backlog struct {
	prefix string
	// waiting holds a token once there is something to fold, and urgent once that should not be put off.
	waiting, urgent token

	mu       sync.Mutex
	segments []*segment // oldest first
	last     int64      // the highest number ever used
}

// segment is one file of a backlog. It is kept open because its name may
// become another daemon's, if the state folder is deleted.
type segment struct {
	*os.File
	number int64
	size   int64
	sealed bool // it takes no more commits
	// By agent: the hashes of its event ids, and until it is sealed its latest JSON.
	seen   map[string][]uint64
	states map[string][]byte
}

// token is a signal that is kept until it is received.
type token chan struct{}

func (t token) give() {
	select {
	case t <- struct{}{}:
	default:
	}
}

func (t token) withdraw() {
	select {
	case <-t:
	default:
	}
}

// findBacklog takes up the files that an earlier process left. folded is the
// number of the last one that reached the database.
func findBacklog(database string, folded int64) (*backlog, error) {
	b := &backlog{prefix: database + backlogInfix, waiting: make(token, 1), urgent: make(token, 1), last: folded}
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
			os.Remove(b.path(n))
			continue
		}
		f, err := os.Open(b.path(n))
		if err != nil {
			b.close()
			return nil, err
		}
		b.segments, b.last = append(b.segments, &segment{File: f, number: n, sealed: true}), n
	}
	return b, err
}

func (b *backlog) path(number int64) string { return b.prefix + strconv.FormatInt(number, 10) }

func checksum(record []byte) uint32 {
	return crc32.Checksum(record, crc32.MakeTable(crc32.Castagnoli))
}

// append stores the record that follows the first frameSize bytes of what encode
// returns. encode is given the states that the record's file has so far.
func (b *backlog) append(keys []engine.EventKey, encode func(states map[string][]byte) ([]byte, error)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var size int64
	for _, s := range b.segments {
		size += s.size
	}
	if size > maxBacklog {
		return fmt.Errorf("over %d MiB of commits wait for the database", maxBacklog>>20)
	}
	if n := len(b.segments); n == 0 || b.segments[n-1].sealed {
		b.last++
		f, err := os.OpenFile(b.path(b.last), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return errors.Unwrap(err) // without the name, so that a lasting failure reads as one
		}
		b.segments = append(b.segments, &segment{File: f, number: b.last, seen: map[string][]uint64{}, states: map[string][]byte{}})
	}
	s := b.segments[len(b.segments)-1]
	framed, err := encode(s.states)
	if err == nil {
		err = s.write(framed)
	}
	if err != nil {
		clear(s.states) // they are ahead of the file
		return err
	}
	for _, key := range keys {
		s.seen[key.Agent] = append(s.seen[key.Agent], hashOf([]byte(key.EventID)))
	}
	b.waiting.give()
	if s.size >= longBacklog {
		b.urgent.give()
	}
	return nil
}

// write may leave part of a record if it fails. That is overwritten by the next, or fails its checksum.
func (s *segment) write(framed []byte) error {
	binary.BigEndian.PutUint32(framed, uint32(len(framed)-frameSize))
	binary.BigEndian.PutUint32(framed[4:], checksum(framed[frameSize:]))
	if _, err := s.WriteAt(framed, s.size); err != nil {
		return errors.Unwrap(err)
	}
	s.size += int64(len(framed))
	return nil
}

// seen returns the hashes of an agent's event ids, oldest first.
func (b *backlog) seen(agent string) (hashes []uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.segments {
		hashes = append(hashes, s.seen[agent]...)
	}
	return hashes
}

// drain hands each file that exists now to fold, oldest first, and removes it
// once that has returned nil. Only one call may run at a time.
func (b *backlog) drain(fold func(number int64, records io.Reader) error) error {
	b.mu.Lock()
	segments := slices.Clone(b.segments)
	b.waiting.withdraw()
	b.urgent.withdraw()
	b.mu.Unlock()
	for _, s := range segments {
		b.mu.Lock()
		s.sealed, s.states = true, nil
		b.mu.Unlock()
		if err := fold(s.number, io.NewSectionReader(s, 0, math.MaxInt64)); err != nil {
			b.waiting.give()
			b.urgent.give()
			return err
		}
		b.mu.Lock()
		b.segments = slices.Delete(b.segments, 0, 1)
		b.mu.Unlock()
		ours, err := s.Stat()
		s.Close()
		if named, statErr := os.Stat(s.Name()); err == nil && statErr == nil && os.SameFile(ours, named) {
			os.Remove(s.Name()) // or else the next start does
		}
	}
	return nil
}

func (b *backlog) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.segments {
		s.Close()
	}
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
