package daemon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile/internal/core"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/proc"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/lookout"
)

const (
	// stopGrace is how long a call's processes have to exit before they are killed, and then to be gone.
	stopGrace = 2 * time.Second
	stopPoll  = 50 * time.Millisecond
)

// target is a call whose processes are certain.
type target struct {
	wire.CallPreview
	roots []proc.Info
	// harnesses are the pids of the processes that agents run in.
	harnesses []int
}

func (d *daemon) getCall(w http.ResponseWriter, r *http.Request) {
	t, err := d.target(r.URL.Query().Get("agent"), "")
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	writeJSON(w, t.CallPreview)
}

func (d *daemon) deleteCall(w http.ResponseWriter, r *http.Request) {
	var shown wire.CallPreview
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&shown); err != nil || shown.Call == "" || len(shown.Processes) == 0 {
		http.Error(w, "the body must be the call's preview", http.StatusBadRequest)
		return
	}
	if err := d.stopCall(r.URL.Query().Get("agent"), shown); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

// stopCall finds the processes afresh: those of the preview only confirm them.
func (d *daemon) stopCall(ref string, shown wire.CallPreview) error {
	t, err := d.target(ref, shown.Call)
	if err != nil {
		return err
	}
	if top, was := t.Processes[0], shown.Processes[0]; t.Agent != shown.Agent || top.PID != was.PID || top.Start != was.Start {
		return errors.New("that call's processes are no longer the ones that were shown; nothing was ended")
	}
	// Before the act, so that the thread has it ahead of the call's failure.
	if err := d.engine.Do(func(m *core.Machine, now core.Stamp) {
		m.CallStopped(now, t.Agent, cmp.Or(t.About, t.Tool)+", "+t.Programs())
	}); err != nil {
		d.Home.Logf("daemon: %v", err)
	}
	return t.end()
}

// target finds the processes of an agent's call, or says why they are not certain.
func (d *daemon) target(ref, key string) (t target, err error) {
	agent, err := d.find(ref, "")
	if err != nil {
		return t, err
	}
	var call core.Stoppable
	var calls []core.OpenCall
	var processes []core.Process
	_ = d.engine.Do(func(m *core.Machine, _ core.Stamp) {
		call, err = m.CallToStop(agent.ID, key)
		calls, processes = m.OpenCalls(), m.Processes()
	})
	if err != nil {
		return t, err
	}
	wanted := func(c core.OpenCall) bool { return c.Agent == agent.ID && c.Call == call.Call }
	harness := calls[slices.IndexFunc(calls, wanted)].Process
	local, fate := proc.Find(idOf(harness))
	if fate != proc.Running || harness.Start == 0 {
		return t, errors.New("the daemon cannot see that agent's processes, as when it runs in a container and the harness does not")
	}
	calls = slices.DeleteFunc(calls, func(c core.OpenCall) bool { return c.Process != harness })
	sampler := lookout.Sampler{Digest: d.Home.Digester()}
	v := survey(calls, nil, func(q lookout.Question) lookout.Sample { return sampler.Take(local.PID, q) })
	t.roots = v.tied[slices.IndexFunc(calls, wanted)]
	for _, p := range processes {
		if id, fate := proc.Find(idOf(p)); fate == proc.Running {
			t.harnesses = append(t.harnesses, id.PID)
		}
	}
	t.CallPreview = wire.CallPreview{
		Agent: agent.ID, Label: cmp.Or(agent.Label, agent.Name), Call: call.Call, Tool: call.Tool, About: call.About, Since: call.Since, Background: call.Background,
	}
	var scrubber redact.Scrubber
	for _, p := range t.members(t.roots) {
		if slices.Contains(t.harnesses, p.PID) {
			return t, errors.New("that call runs the harness of another agent, which meanwhile never signals; stop that agent instead")
		}
		t.Processes = append(t.Processes, wire.CallProcess{PID: p.PID, Start: p.Start, Name: scrubber.Name(p.Name)})
	}
	if len(t.Processes) == 0 {
		return t, errors.New("no process is certainly that call's: it may have just begun or ended, or another call runs the same command")
	}
	return t, nil
}

// members returns those of the known processes that still run, with all that they have
// started and all that is left in the sessions of the roots. Parents come first.
func (t target) members(known []proc.Info) (found []proc.Info) {
	seen := map[int]bool{os.Getpid(): true} // a call may have started the daemon
	var add func(processes []proc.Info, listChildren bool)
	add = func(processes []proc.Info, listChildren bool) {
		for _, p := range processes {
			if seen[p.PID] || !proc.Alive(p.PID, p.Start) {
				continue
			}
			seen[p.PID], found = true, append(found, p)
			if listChildren {
				p.Children = proc.Descendants(p.PID)
			}
			add(p.Children, false)
		}
	}
	add(known, true)
	for _, root := range t.roots {
		add(proc.Session(root.PID, root.Start), true)
	}
	return found
}

// end takes parents first, so that no shell goes on to its next command.
func (t target) end() error {
	left, asked := t.roots, false
	var failure error
	for began := time.Now(); ; time.Sleep(stopPoll) {
		left = slices.DeleteFunc(t.members(left), func(p proc.Info) bool { return slices.Contains(t.harnesses, p.PID) })
		waited := time.Since(began)
		if len(left) == 0 {
			return nil
		}
		if waited > 2*stopGrace {
			return errors.Join(fmt.Errorf("%d of that call's processes would not end, such as pid %d", len(left), left[0].PID), failure)
		}
		// What a process starts while it tidies up is left to finish.
		for _, p := range left {
			if force := waited > stopGrace; force || !asked {
				failure = cmp.Or(proc.End(p.PID, p.Start, force), failure)
			}
		}
		asked = true
	}
}
