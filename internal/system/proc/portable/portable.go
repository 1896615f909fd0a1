// Package portable reads processes through gopsutil, for the systems that have
// no /proc. On Linux only tests link it.
package portable

import (
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/meanwhile/meanwhile/internal/system/proc/info"
)

// maxName is as much of a program's name as Linux keeps. On macOS gopsutil
// takes a longer one from the arguments.
const maxName = 15

// Start returns a value that tells the running process pid from any other
// with that number, or info.ErrGone, or why it cannot say.
func Start(pid int) (int64, error) {
	exists, err := process.PidExists(int32(pid))
	if err != nil {
		return 0, err
	}
	p := &process.Process{Pid: int32(pid)}
	if !exists || zombie(p) {
		return 0, info.ErrGone
	}
	return p.CreateTime()
}

// Identify returns the name of a process's program and its parent, or zeros.
func Identify(pid int) (program string, parent int) {
	p := &process.Process{Pid: int32(pid)}
	ppid, _ := p.Ppid()
	return name(p), int(ppid)
}

func name(p *process.Process) string {
	name, _ := p.Name()
	return name[:min(len(name), maxName)]
}

// Arguments returns the command line of a process.
func Arguments(pid int) []string {
	args, _ := (&process.Process{Pid: int32(pid)}).CmdlineSlice()
	return args
}

// Environ returns the environment that a process was started with. macOS hides that of its own programs.
func Environ(pid int) []string {
	environ, _ := (&process.Process{Pid: int32(pid)}).Environ()
	return environ
}

// Descendants returns the children of pid, each with its own.
func Descendants(pid int) []info.Process {
	byParent := map[int32][]*process.Process{}
	pids, _ := process.Pids()
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		if parent, err := p.Ppid(); err == nil {
			byParent[parent] = append(byParent[parent], p)
		}
	}
	var walk func(pid int32, start int64) []info.Process
	walk = func(pid int32, start int64) (found []info.Process) {
		children := byParent[pid]
		delete(byParent, pid) // reused numbers can form a loop
		for _, p := range children {
			// On Windows an orphan keeps its parent's number, which a younger process may have taken.
			created, err := p.CreateTime()
			if err != nil || created < start || zombie(p) {
				continue
			}
			child := usage(p)
			child.PID, child.Name, child.Born, child.Children = int(p.Pid), name(p), time.UnixMilli(created), walk(p.Pid, created)
			child.Start = created
			found = append(found, child)
		}
		return found
	}
	start, _ := Start(pid)
	return walk(int32(pid), start)
}

func usage(p *process.Process) info.Process {
	// On macOS only the second call admits a refusal: the first gives zeros.
	times, timesErr := p.Times()
	io, ioErr := p.IOCounters()
	if timesErr != nil || ioErr != nil {
		return info.Process{Unread: true}
	}
	return info.Process{
		CPU: time.Duration((times.User + times.System) * float64(time.Second)),
		// macOS fills only the second, and Windows only the first.
		IO:       int64(max(io.ReadBytes+io.WriteBytes, io.DiskReadBytes+io.DiskWriteBytes)),
		DiskOnly: runtime.GOOS == "darwin",
	}
}
