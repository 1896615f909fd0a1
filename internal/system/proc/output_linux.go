package proc

import (
	"os"
	"syscall"
)

// OutputOf reports whether a process's stdout is a regular file, and describes it.
func OutputOf(pid int) (Output, bool) {
	file, err := os.Stat(path(pid, "fd/1"))
	if err != nil || !file.Mode().IsRegular() || !ownProc() {
		return Output{}, false
	}
	return Output{file.Size(), file.ModTime()}, true
}

// OutputTail returns the last bytes of that file, and whether they are all of it.
func OutputTail(pid int, limit int64) (tail string, whole bool) {
	// To open a pipe or a terminal could disturb the process.
	if _, regular := OutputOf(pid); !regular {
		return "", false
	}
	f, err := os.OpenFile(path(pid, "fd/1"), os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", false
	}
	defer f.Close()
	file, err := f.Stat()
	if err != nil || !file.Mode().IsRegular() {
		return "", false
	}
	data := make([]byte, min(limit, file.Size()))
	n, _ := f.ReadAt(data, file.Size()-int64(len(data)))
	return string(data[:n]), file.Size() <= limit
}
