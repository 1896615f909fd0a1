package probe_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/daemon/probe"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

// process is born some seconds after the call began, and uses cpu and io each second.
type process struct {
	name     string
	born     int
	cpu      time.Duration
	io       int64
	children []process

	unread, diskOnly bool
}

var began = time.Date(2026, 9, 9, 14, 0, 0, 0, time.UTC)

func after(seconds int) time.Time { return began.Add(time.Duration(seconds) * time.Second) }

func read(processes []process, second, parent int) (infos []proc.Info) {
	for i, p := range processes {
		pid := parent*10 + i + 1
		infos = append(infos, proc.Info{
			PID: pid, Name: p.name, Born: after(p.born),
			CPU: p.cpu * time.Duration(second), IO: p.io * int64(second), Children: read(p.children, second, pid),
			Unread: p.unread, DiskOnly: p.diskOnly,
		})
	}
	return infos
}

func TestSample(t *testing.T) {
	const flatOut = time.Second
	sleeper := process{name: "sleep"}
	for _, tc := range []struct {
		name      string
		shared    time.Time
		processes []process
		want      string
	}{
		{name: "no process of its own", want: "unknown []"},
		{name: "a build", processes: []process{{name: "sh", children: []process{{name: "cc", born: 90, cpu: flatOut}}}}, want: "busy [cc sh]"},
		{name: "a download", processes: []process{{name: "curl", io: 50_000}}, want: "busy [curl]"},
		{name: "a wait", processes: []process{sleeper}, want: "inactive [sleep]"},
		{name: "a runtime ticking over", processes: []process{{name: "node", cpu: time.Millisecond, io: 16}}, want: "inactive [node]"},
		{name: "a download that the system does not count", processes: []process{{name: "curl", cpu: time.Millisecond, diskOnly: true}}, want: "unknown []"},
		{name: "a wait on such a system", processes: []process{{name: "sleep", diskOnly: true}}, want: "inactive [sleep]"},
		{name: "a build on such a system", processes: []process{{name: "cc", cpu: flatOut, diskOnly: true}}, want: "busy [cc]"},
		{name: "another user's process", processes: []process{{name: "sh", children: []process{{name: "apt", unread: true}}}}, want: "unknown []"},
		{name: "another user's build", processes: []process{{name: "cc", cpu: flatOut, unread: true}}, want: "busy [cc]"},
		{name: "only what keeps the machine awake", processes: []process{{name: "caffeinate", born: 90}}, want: "unknown []"},
		{name: "a build that keeps it awake itself", processes: []process{{name: "caffeinate", children: []process{{name: "cc", cpu: flatOut}}}}, want: "busy [caffeinate cc]"},
		{name: "beside an older server", processes: []process{{name: "server", born: -60, cpu: flatOut}, sleeper}, want: "inactive [sleep]"},
		{name: "beside our own hook", processes: []process{{name: "meanwhile", cpu: flatOut}, sleeper}, want: "inactive [sleep]"},
		{name: "in a persistent shell", processes: []process{{name: "bash", born: -60, children: []process{{name: "make", cpu: flatOut}}}}, want: "busy [make]"},
		{name: "a watcher's rebuild", processes: []process{{name: "watch", born: -60, children: []process{{name: "tsc", born: 90, cpu: flatOut}}}}, want: "unknown []"},
		{name: "two calls begun together", shared: began, processes: []process{{name: "make", cpu: flatOut}, sleeper}, want: "unknown []"},
		{name: "work that may be a later call's", shared: after(30), processes: []process{sleeper, {name: "make", born: 31, cpu: flatOut}}, want: "unknown []"},
		{name: "work that began before a later call", shared: after(30), processes: []process{{name: "make", cpu: flatOut}, {name: "sleep", born: 31}}, want: "busy [make]"},
	} {
		call := probe.Call{StartedAt: began, SharedAt: tc.shared, Ours: "meanwhile"}
		var found []string
		for second := 180; second < 185; second++ {
			f := call.Sample(probe.Reading{At: after(second), Others: read(tc.processes, second, 0)})
			found = append(found, fmt.Sprint(f.State, " ", f.Programs))
		}
		if found[0] != "unknown []" || found[4] != tc.want {
			t.Errorf("%s: five samples gave %q, want unknown first and %q last", tc.name, found, tc.want)
		}
	}
}
