package statusfile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

// ErrWrite marks an error of [Update] that is the file system's and not the
// edit's, such as a read-only folder or a full disk. The file is as it was.
var ErrWrite error = constError("status file not written")

const lockWait = 10 * time.Second

// Read parses the file at path. Writes are atomic, so it takes no lock. If the
// file gives no date at all, its times are dated from its last write, with a
// warning.
func Read(path string) (*File, error) {
	data, err := readBytes(path)
	if err != nil {
		return nil, err
	}
	return parseAt(path, data)
}

func parseAt(path string, data []byte) (*File, error) {
	var written time.Time
	if info, err := os.Stat(path); err == nil {
		written = info.ModTime()
	}
	f, err := parse(data, written)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func readBytes(path string) ([]byte, error) {
	data, err := textfile.ReadBytes(path, maxSize)
	if errors.Is(err, textfile.TooLarge(maxSize)) {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return data, err
}

// Update reads the file at path, calls edit, and replaces the file atomically
// if edit changed it and returned nil. It keeps the file's mode, writes through
// a symbolic link, and excludes other calls of Update in any process. A new file
// or folder is as open as the folder that it is in, whatever the umask, except
// that it is never writable by all.
//
// A missing file is passed as an empty one. Its folder is made only for an edit
// that succeeds, so edit may be called twice, the first time as a trial.
func Update(path string, edit func(*File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if _, linkErr := os.Readlink(path); linkErr == nil {
		return fmt.Errorf("%w: %s is a broken link", ErrWrite, path)
	}
	dir := filepath.Dir(path)
	if _, err := os.Stat(dir); err != nil {
		var trial File
		if err := edit(&trial); err != nil || !trial.started() {
			return err
		}
		if err := makeFolder(dir); err != nil {
			return fmt.Errorf("%w: %w", ErrWrite, err)
		}
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return fmt.Errorf("%w: lock %s: %w", ErrWrite, dir, err)
	}
	defer lock.Close()

	before, err := readBytes(path)
	if errors.Is(err, errTooLarge) {
		return err
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %w", ErrWrite, err)
	}
	f, err := parseAt(path, before)
	if err != nil {
		return err
	}
	if err := edit(f); err != nil {
		return err
	}
	switch after := f.Bytes(); {
	case bytes.Equal(before, after):
	case len(after) > maxSize:
		return fmt.Errorf("%s would be %w", path, errTooLarge)
	default:
		if err := replace(path, after); err != nil {
			return fmt.Errorf("%w: %w", ErrWrite, err)
		}
	}
	return nil
}

// inheritedMode returns the mode for a new folder in dir. The umask has no say,
// since a daemon's is that of whichever process happened to start it.
func inheritedMode(dir string) fs.FileMode {
	info, err := os.Stat(dir)
	if err != nil {
		return 0o700
	}
	return info.Mode()&(fs.ModeSetgid|0o775) | 0o700
}

func makeFolder(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err := makeFolder(parent); err != nil {
			return err
		}
	}
	err := os.Mkdir(dir, inheritedMode(parent))
	if err == nil {
		_ = os.Chmod(dir, inheritedMode(parent)) // some file systems have no modes
	} else if errors.Is(err, fs.ErrExist) { // another writer was first
		return nil
	}
	return err
}

// lockFolder locks the folder itself: the file is replaced by every write, and
// a lock file would litter the project. Windows and some network file systems
// cannot lock a folder, and get a lock file in the user's cache.
func lockFolder(dir string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	const poll = 2 * time.Millisecond
	if runtime.GOOS != "windows" {
		lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
		if _, err := lock.TryLockContext(ctx, poll); err == nil || ctx.Err() != nil {
			return lock, err
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	cache = filepath.Join(cache, "meanwhile", "locks")
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(cache, fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ToLower(dir))))))
	_, err = lock.TryLockContext(ctx, poll)
	return lock, err
}

// replace runs under the lock, so one temporary name serves the whole folder,
// and the next write clears what a killed process left.
func replace(path string, data []byte) error {
	old, statErr := os.Stat(path)
	if statErr == nil && old.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	temp := filepath.Join(filepath.Dir(path), ".meanwhile.tmp")
	os.Remove(temp)
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if statErr == nil {
		err = file.Chmod(old.Mode().Perm())
	} else {
		_ = file.Chmod(inheritedMode(filepath.Dir(path)) & 0o666) // some file systems have no modes
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = rename(temp, path)
	}
	if err != nil {
		os.Remove(temp)
	}
	return err
}

// rename tries again on Windows, where a reader briefly forbids replacing a file.
func rename(from, to string) error {
	err := os.Rename(from, to)
	for try := 0; err != nil && runtime.GOOS == "windows" && try < 50; try++ {
		time.Sleep(10 * time.Millisecond)
		err = os.Rename(from, to)
	}
	return err
}
