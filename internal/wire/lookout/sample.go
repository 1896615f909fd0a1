package lookout

import (
	"strings"
	"time"

	"github.com/meanwhile/meanwhile/internal/event"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

const (
	// settling is how long a new process may take to become the program that it will be.
	settling = 2 * time.Second
	// waitLife is how long a wait is believed of a process whose totals have not moved.
	waitLife = 10 * time.Second
	// maxLooks bounds the processes under one root whose output and wait are read.
	maxLooks = 32
)

// Question says what a sample should have beside the processes.
type Question struct {
	// Shape is how to read the marks of the harness's children.
	Shape event.Shape
	// Roots are the pids whose trees' outputs are wanted, and with true their waits too.
	Roots map[int]bool
}

// Sample is the descendants of a process at one moment. Their pids are of that
// process's space, and are the keys of the maps. It has no text but their names.
type Sample struct {
	At          time.Time
	Descendants []proc.Info
	Marks       map[int]event.Marks `json:",omitempty"`
	Waits       map[int]proc.Wait   `json:",omitempty"`
	Outputs     map[int]proc.Output `json:",omitempty"`
}

// Sampler takes the samples of one harness, for a lookout or for a daemon that
// can see it. It keeps what has not changed from one to the next.
type Sampler struct {
	// Digest is the instance's keyed hash.
	Digest func(string) string

	marks map[marked]event.Marks
	waits map[standing]datedWait
}

type marked struct {
	pid   int
	start int64
	shape event.Shape
}

type standing struct {
	pid       int
	start, io int64
	cpu       time.Duration
}

type datedWait struct {
	proc.Wait
	at time.Time
}

// Take samples the descendants of pid.
func (r *Sampler) Take(pid int, q Question) Sample {
	s := Sample{At: time.Now(), Descendants: proc.Descendants(pid), Waits: map[int]proc.Wait{}, Outputs: map[int]proc.Output{}}
	if q.Shape != (event.Shape{}) {
		r.mark(&s, q.Shape)
	}
	var reader proc.Waits
	before := r.waits
	r.waits = map[standing]datedWait{}
	for _, root := range find(s.Descendants, q.Roots) {
		tree := proc.Flatten(root)
		for _, p := range tree[:min(len(tree), maxLooks)] {
			if output, ok := proc.OutputOf(p.PID); ok {
				s.Outputs[p.PID] = output
			}
			if !q.Roots[root.PID] {
				continue
			}
			key := standing{p.PID, p.Start, p.IO, p.CPU}
			wait := before[key]
			if s.At.Sub(wait.at) >= waitLife {
				wait = datedWait{reader.Of(p.PID), s.At}
			}
			if s.At.Sub(p.Born) > settling {
				r.waits[key] = wait
			}
			s.Waits[p.PID] = wait.Wait
		}
	}
	return s
}

func (r *Sampler) mark(s *Sample, shape event.Shape) {
	before := r.marks
	r.marks, s.Marks = map[marked]event.Marks{}, map[int]event.Marks{}
	for _, p := range s.Descendants {
		key := marked{p.PID, p.Start, shape}
		marks, known := before[key]
		if !known {
			marks = r.marksOf(p.PID, shape)
		}
		if s.At.Sub(p.Born) > settling {
			r.marks[key] = marks
		}
		s.Marks[p.PID] = marks
	}
}

func (r *Sampler) marksOf(pid int, shape event.Shape) event.Marks {
	var value string
	var args []string
	if shape.Variable != "" {
		for _, pair := range proc.Environ(pid) {
			if rest, ok := strings.CutPrefix(pair, shape.Variable+"="); ok {
				value = rest
			}
		}
	}
	if shape.Before != "" {
		args = proc.Arguments(pid)
	}
	return event.NewMarks(r.Digest, value, shape.Command(args), args)
}

// find returns the topmost of the processes that are among the pids.
func find(processes []proc.Info, pids map[int]bool) (found []proc.Info) {
	for _, p := range processes {
		if _, wanted := pids[p.PID]; wanted {
			found = append(found, p)
		} else {
			found = append(found, find(p.Children, pids)...)
		}
	}
	return found
}
