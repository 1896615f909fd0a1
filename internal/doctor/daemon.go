package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/buildinfo"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/home"
	"github.com/meanwhile/meanwhile/internal/spool"
	"github.com/meanwhile/meanwhile/internal/wire"
)

const daemonTimeout = 3 * time.Second

// Daemon is the state of the daemon and of its files.
type Daemon struct {
	Running bool `json:"running"`
	wire.Status
	StateDir string `json:"stateDir"`
	Log      string `json:"log"`
	// Spooled counts the hook calls that wait for it.
	Spooled int `json:"spooled"`
}

func (e *exam) daemon(ctx context.Context) (Daemon, []meanwhile.Agent) {
	h := e.env.Home
	d := Daemon{StateDir: h.State, Log: h.LogFile(), Spooled: spool.Len(h.Spool())}
	if err := writable(h); err != nil {
		e.find("", harness.Problem, "state-unwritable", "cannot keep state: "+err.Error(),
			"make "+h.State+" a folder that you can write to, or set MEANWHILE_HOME")
		return d, nil
	}

	client := wire.Client{Home: h}
	if _, err := os.Stat(h.Path(wire.StartError)); err == nil {
		// Only another start can tell whether the cause of the last failure still stands.
		client.Executable = e.env.Executable
	}
	ctx, cancel := context.WithTimeout(ctx, daemonTimeout)
	defer cancel()
	status, err := client.Status(ctx)
	d.Running, d.Status = err == nil, status
	switch {
	case d.Running && status.Version != buildinfo.Version():
		e.find("", harness.Warning, "daemon-version", fmt.Sprintf("the daemon is version %s, and this program %s", status.Version, buildinfo.Version()),
			"meanwhile daemon stop (nothing is lost, and the next event starts a new one)")
	case d.Running, errors.Is(err, wire.ErrNotRunning):
	case client.Executable != "":
		e.find("", harness.Problem, "daemon-cannot-start", err.Error(), "remove that cause; `meanwhile daemon run` tries again in the foreground")
	default:
		e.find("", harness.Problem, "daemon-mute", err.Error(), "end the process `meanwhile daemon run`; the next event starts a new one")
	}

	const fix = "`meanwhile status` starts the daemon, which reads them"
	switch {
	case d.Spooled >= spool.MaxFiles:
		e.find("", harness.Problem, "spool-full", "the spool is full, and its oldest events are being dropped", fix)
	case d.Spooled > 0 && !d.Running:
		e.find("", harness.Warning, "spool-waiting", fmt.Sprintf("hook calls that wait for the daemon: %d", d.Spooled), fix)
	}
	if !d.Running {
		return d, nil
	}
	snapshot, _ := client.Snapshot(ctx, wire.Query{All: true})
	return d, snapshot.Agents
}

func writable(h home.Home) error {
	probe := h.Path(fmt.Sprint(home.TempPrefix, "doctor-", os.Getpid()))
	defer os.Remove(probe)
	return home.WriteFile(probe, []byte("probe"))
}
