package proc

import (
	"runtime"
	"runtime/debug"
)

// Rest gives back the memory that this process's last work took, which Go would keep for minutes.
func Rest() {
	runtime.GC() // what pools hold goes only with the second collection
	debug.FreeOSMemory()
}
