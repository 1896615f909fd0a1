//go:build e2e

package e2e

import (
	"bufio"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/meanwhile/meanwhile/internal/testkit/scripted"
)

// mountSmallDisk makes the state folder a file system of 4 MiB that only the
// world's commands see. A mode would not stop root, and nothing else gets full.
func (w *world) mountSmallDisk() {
	state := w.daemon.Home.State
	must(w.t, os.MkdirAll(state, 0o700))
	holder := w.command("unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=4m,mode=700 none "$0" && echo && exec cat`, state)
	holder.Stderr = os.Stderr
	stdin, err := holder.StdinPipe()
	must(w.t, err)
	stdout, err := holder.StdoutPipe()
	must(w.t, err)
	must(w.t, holder.Start())
	w.t.Cleanup(func() {
		_ = w.command("meanwhile", "daemon", "stop").Run()
		stdin.Close()
		_ = holder.Wait()
	})
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		w.t.Fatal("this test needs user namespaces")
	}
	w.enter = []string{"nsenter", "--target", fmt.Sprint(holder.Process.Pid), "--user", "--mount", "--preserve-credentials", "env", "--chdir", w.project}
}

// inState runs a shell line in the state folder.
func (w *world) inState(line string) {
	w.t.Helper()
	if out, err := w.command("sh", "-c", `cd "$0" && `+line, w.daemon.Home.State).CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

func (w *world) setSchemaVersion(version int) {
	db, err := sql.Open("sqlite", w.daemon.Home.Journal())
	must(w.t, err)
	defer db.Close()
	_, err = db.Exec(fmt.Sprint("PRAGMA user_version = ", version))
	must(w.t, err)
}

// Each fault strikes while a child is in a call, and lasts past its parent's end.
func TestTheAgentGoesOnAndTheDoctorNamesTheFault(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		smallDisk    bool
		strike, mend func(*world)
		named        string
		// forgets says that the history from before is no longer shown.
		forgets bool
	}{
		"full disk": {
			smallDisk: true, named: "no space left on device",
			strike: func(w *world) { w.inState(`! cat /dev/zero > filler`) },
			mend:   func(w *world) { w.inState(`rm filler`) },
		},
		"read-only state folder": {
			smallDisk: true, named: "read-only file system",
			strike: func(w *world) { w.inState(`mount --bind . . && mount -o remount,bind,ro "$0"`) },
			mend:   func(w *world) { w.inState(`mount -o remount,bind,rw "$0"`) },
		},
		"deleted socket": {
			named:  "its socket was deleted",
			strike: func(w *world) { w.inState(`rm daemon.sock`) },
		},
		"corrupt database": {
			named: "a corrupt database was set aside", forgets: true,
			strike: func(w *world) { w.inState(`meanwhile daemon stop && yes | head -c 9000 > journal.db`) },
		},
		"newer database": {
			named: "written by a newer meanwhile",
			strike: func(w *world) {
				w.meanwhile("daemon", "stop")
				w.setSchemaVersion(999)
			},
			mend: func(w *world) { w.setSchemaVersion(1) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, claude, scripted.Script{
				"main": claude.parentOf(false, "kid"),
				"kid":  {Steps: []scripted.Step{claude.blocked("call"), claude.echo("after")}},
			})
			if fault.smallDisk {
				w.mountSmallDisk()
			}
			w.emit(`{"agent":"earlier","kind":"end"}`)
			p := w.start()
			w.waitBlocked("call")
			fault.strike(w)
			w.release("call")
			p.finish()
			p.wantNoComplaint()
			w.wantRealResult("main", "kid")
			if r := w.last("kid"); r.Count("released call") != 1 || r.Texts[len(r.Texts)-1] != "after" || r.Count("hook error") > 0 {
				t.Errorf("the child was told: %.200q", r.Texts[len(r.Texts)-2:])
			}
			w.wait("the doctor to say "+fault.named, func() bool {
				report, _ := w.command("meanwhile", "doctor", "claude").Output()
				return strings.Contains(string(report), fault.named)
			})

			if fault.mend != nil {
				fault.mend(w)
			}
			w.emit(`{"agent":"later","kind":"start"}`)
			if status := w.meanwhile("status", "--all", "--json"); !strings.Contains(status, `"later"`) || strings.Contains(status, `"earlier"`) == fault.forgets {
				t.Errorf("afterwards the agents are:\n%s", status)
			}
		})
	}
}

func (w *world) emit(event string) {
	w.t.Helper()
	cmd := w.command("meanwhile", "emit")
	cmd.Stdin = strings.NewReader(event)
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != `{"directives":[]}`+"\n" {
		w.t.Fatalf("%s got %s, %v", event, out, err)
	}
}
