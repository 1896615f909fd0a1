package probe_test

import (
	"fmt"
	"testing"

	"github.com/meanwhile/meanwhile/internal/daemon/probe"
	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

func TestTie(t *testing.T) {
	// marked is a call or a process, begun at a second. A process's pid is its place, from 1.
	type marked struct {
		value, command, words string
		at                    int
	}
	for _, tc := range []struct {
		name             string
		calls, processes []marked
		want             string
	}{
		{"by id", []marked{{value: "x"}, {value: "y"}}, []marked{{value: "y"}, {}, {value: "x"}}, "[[3] [1]]"},
		{"by text", []marked{{command: "a"}, {command: "b"}}, []marked{{command: "b"}, {command: "a"}}, "[[2] [1]]"},
		{"equal commands at once", []marked{{command: "a"}, {command: "a"}}, []marked{{command: "a"}, {command: "a"}}, "[[] []]"},
		{"one of them not yet begun", []marked{{command: "a"}, {command: "a"}}, []marked{{command: "a"}}, "[[] []]"},
		{"equal commands apart", []marked{{command: "a", at: 9}, {command: "a"}}, []marked{{command: "a"}, {command: "a", at: 9}}, "[[2] [1]]"},
		{"what an earlier call left running", []marked{{command: "a", at: 9}}, []marked{{command: "a"}}, "[[]]"},
		{"a twin that no call accounts for", []marked{{command: "a"}}, []marked{{command: "a"}, {command: "a"}}, "[[]]"},
		{"equal commands of named agents", []marked{{"p", "a", "", 0}, {"q", "a", "", 0}}, []marked{{"q", "a", "", 0}, {"p", "a", "", 0}}, "[[2] [1]]"},
		{"a shell that gave way, and a script", []marked{{"p", "a", "", 0}, {"p", "b", "w", 0}}, []marked{{"p", "", "w", 0}, {"p", "", "v", 0}}, "[[2] [1]]"},
		{"two scripts of one agent", []marked{{"p", "a", "", 0}, {"p", "b", "", 0}}, []marked{{value: "p"}, {value: "p"}}, "[[] []]"},
		{"another text, and no agent named", []marked{{command: "a"}}, []marked{{command: "b"}}, "[[]]"},
	} {
		var claims []probe.Claim
		for _, c := range tc.calls {
			claims = append(claims, probe.Claim{Tie: &event.Tie{Marks: event.Marks{Value: c.value, Command: c.command, Words: c.words}}, StartedAt: after(c.at)})
		}
		var children []proc.Info
		marks := map[int]event.Marks{}
		for i, p := range tc.processes {
			children = append(children, proc.Info{PID: i + 1, Born: after(p.at)})
			marks[i+1] = event.Marks{Value: p.value, Command: p.command, Words: p.words}
		}
		tied, _ := probe.Tie(claims, children, marks)
		pids := make([][]int, len(tied))
		for i, processes := range tied {
			for _, p := range processes {
				pids[i] = append(pids[i], p.PID)
			}
		}
		if got := fmt.Sprint(pids); got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}
