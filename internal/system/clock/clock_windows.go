package clock

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var unbiasedTime = sync.OnceValue(func() *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc("QueryUnbiasedInterruptTime")
})

func systemAwake() time.Duration {
	var ticks uint64
	_, _, _ = unbiasedTime().Call(uintptr(unsafe.Pointer(&ticks))) // fails only for a nil pointer
	return time.Duration(ticks) * 100
}

// Without a boot id, awake time stands still while the daemon is away.
func bootID() string { return "" }
