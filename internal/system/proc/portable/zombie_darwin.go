package portable

import (
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// zombie asks the kernel itself, since gopsutil would run ps for each process.
func zombie(p *process.Process) bool {
	const exited = 5 // SZOMB in sys/proc.h
	k, err := unix.SysctlKinfoProc("kern.proc.pid", int(p.Pid))
	return err == nil && k.Proc.P_stat == exited
}
