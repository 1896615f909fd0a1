package proc

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// readFile is os.ReadFile less the system calls with which that sizes a file and
// offers it to the poller. For the small files of /proc they are half of the cost.
func readFile(name string) ([]byte, error) {
	const chunk = 512
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var data []byte
	for {
		if len(data) == cap(data) {
			data = slices.Grow(data, chunk)
		}
		switch n, err := unix.Read(fd, data[len(data):cap(data)]); {
		case errors.Is(err, unix.EINTR):
		case err != nil || n == 0:
			return data, err
		default:
			data = data[:len(data)+n]
		}
	}
}

// readText is empty for a file that cannot be read.
func readText(name string) string {
	data, _ := readFile(name)
	return string(data)
}
