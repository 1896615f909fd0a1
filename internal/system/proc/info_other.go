//go:build !linux

package proc

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Start returns a value that tells the running process pid from any other
// with that number, or false if there is none.
func Start(pid int) (int64, bool) {
	p, err := process.NewProcess(int32(pid))
	if err != nil {
		return 0, false
	}
	created, _ := p.CreateTime()
	return created, true
}

// Identify returns the name of a process's program and its parent, or zeros.
func Identify(pid int) (program string, parent int) {
	p := &process.Process{Pid: int32(pid)}
	program, _ = p.Name()
	ppid, _ := p.Ppid()
	return program, int(ppid)
}

// Arguments returns the command line of a process.
func Arguments(pid int) []string {
	args, _ := (&process.Process{Pid: int32(pid)}).CmdlineSlice()
	return args
}

// Descendants returns the children of pid, each with its own.
func Descendants(pid int) []Info {
	byParent := map[int32][]*process.Process{}
	pids, _ := process.Pids()
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		if parent, err := p.Ppid(); err == nil {
			byParent[parent] = append(byParent[parent], p)
		}
	}
	var walk func(pid int32) []Info
	walk = func(pid int32) (infos []Info) {
		children := byParent[pid]
		delete(byParent, pid) // reused numbers can form a loop
		for _, p := range children {
			created, err := p.CreateTime()
			if err != nil {
				continue
			}
			info := Info{PID: int(p.Pid), Born: time.UnixMilli(created), Children: walk(p.Pid)}
			info.Name, _ = p.Name()
			if t, err := p.Times(); err == nil {
				info.CPU = time.Duration((t.User + t.System) * float64(time.Second))
			}
			if io, err := p.IOCounters(); err == nil {
				info.IO = int64(io.ReadBytes + io.WriteBytes)
			}
			infos = append(infos, info)
		}
		return infos
	}
	return walk(int32(pid))
}
