package install

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

const maxLinks = 40

// content is the state of a file. The zero value is one that does not exist.
type content struct {
	text   string
	exists bool
}

func read(path string) (content, error) {
	data, err := textfile.ReadBytes(path, harness.MaxSettings)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return content{}, nil
	case err != nil:
		return content{}, fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	return content{text: string(data), exists: true}, nil
}

// cause drops the system call and the name of a temporary file from an error.
func cause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// resolve follows symbolic links to where a file is or would be created.
func resolve(path string) (string, error) {
	for range maxLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(link) {
			link = filepath.Join(filepath.Dir(path), link)
		}
		path = link
	}
	return "", fmt.Errorf("%s is a loop of symbolic links", path)
}

// missingFolders returns those above path, deepest first.
func missingFolders(path string) (dirs []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// write gives a file, which must not be a link, its content. An existing one
// keeps its mode, and a new one is private.
func write(path string, c content) error {
	info, err := os.Stat(path)
	switch {
	case !c.exists && err != nil:
		return nil
	case !c.exists:
		return os.Remove(path)
	case err != nil:
		return home.WriteFile(path, []byte(c.text))
	}
	temp, err := os.CreateTemp(filepath.Dir(path), home.TempPrefix)
	if err != nil {
		return overwrite(path, c.text)
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(c.text)
	if err := errors.Join(err, temp.Chmod(info.Mode().Perm()), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if !canStandIn(temp.Name(), info) || os.Rename(temp.Name(), path) != nil {
		return overwrite(path, c.text)
	}
	return nil
}

// overwrite is for a file that a rename cannot replace: one with hard links or
// another owner, one mounted into a container, or one in a read-only folder.
// It grows the file first, so that a full disk leaves it as it was, and
// truncates last, so that it is never empty.
func overwrite(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil && int64(len(text)) > size {
		if _, err = f.WriteString(text[size:]); err != nil {
			err = errors.Join(err, f.Truncate(size))
		}
	}
	if err == nil {
		_, err = f.WriteAt([]byte(text), 0)
	}
	if err == nil {
		err = f.Truncate(int64(len(text)))
	}
	return errors.Join(err, f.Close())
}
