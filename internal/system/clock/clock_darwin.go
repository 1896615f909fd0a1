package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

func systemAwake() time.Duration {
	var ts unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_UPTIME_RAW, &ts) // fails only for an unknown clock
	return time.Duration(ts.Nano())
}

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}
