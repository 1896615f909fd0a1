package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
	"github.com/meanwhile/meanwhile/internal/wire/spool"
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
	client := wire.Client{Home: h}
	ctx, cancel := context.WithTimeout(ctx, daemonTimeout)
	defer cancel()
	status, err := client.Status(ctx)
	if cause := writable(h); cause != nil {
		e.find("", harness.Problem, "state-unwritable", "cannot keep state: "+cause.Error(),
			"make "+h.State+" a folder that you can write to, or set MEANWHILE_HOME")
		if err != nil {
			return d, nil // that is why
		}
	}
	socket, _ := h.Socket()
	switch {
	case !errors.Is(err, wire.ErrNotRunning):
	case !exists(socket) && client.Locked():
		e.find("", harness.Warning, "socket-missing", "the daemon has no socket: it has been deleted, or the daemon is just starting or stopping",
			"none is needed unless it goes on: the daemon exits within seconds, and the next event starts a new one")
	case exists(h.Journal()) || exists(h.Path(wire.StartError)):
		// Only a start can tell whether the journal opens, and whether the cause of the last failure stands.
		client.Executable = e.env.Executable
		status, err = client.Status(ctx)
	}
	d.Running, d.Status, d.Spooled = err == nil, status, spool.Len(h.Spool())
	switch {
	case d.Running && buildinfo.Older(buildinfo.Release, status.Release):
		e.find("", harness.Warning, "daemon-newer", fmt.Sprintf("the daemon is from the newer release %s, and this program is %s", status.Release, buildinfo.Release),
			"upgrade or remove "+e.env.Executable+"; until then the newer daemon serves it")
	case d.Running && status.Version != buildinfo.Version():
		e.find("", harness.Warning, "daemon-version", fmt.Sprintf("the daemon is version %s, and this program %s", status.Version, buildinfo.Version()),
			"meanwhile daemon stop (nothing is lost, and the next event starts a new one)")
	case d.Running, errors.Is(err, wire.ErrNotRunning):
	case client.Executable != "":
		e.find("", harness.Problem, "daemon-cannot-start", err.Error(), "remove that cause; `meanwhile daemon run` tries again in the foreground")
	default:
		e.find("", harness.Problem, "daemon-mute", err.Error(), "end the process `meanwhile daemon run`; the next event starts a new one")
	}
	e.corruptJournals()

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

func (e *exam) corruptJournals() {
	h := e.env.Home
	entries, _ := os.ReadDir(h.State)
	for _, entry := range entries {
		path := h.Path(entry.Name())
		if stamp, aside := strings.CutPrefix(path, h.Journal()+home.CorruptInfix); aside && !strings.Contains(stamp, "-") {
			e.find("", harness.Warning, "journal-corrupt", "a corrupt database was set aside as "+path+", and a new one begun",
				"`sqlite3 FILE .recover` may rescue its history; delete it to clear this")
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func writable(h home.Home) error {
	probe := h.Path(fmt.Sprint(home.TempPrefix, "doctor-", os.Getpid()))
	defer os.Remove(probe)
	return home.WriteFile(probe, []byte("probe"))
}
