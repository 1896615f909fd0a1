package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/setup/install"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

const versionTimeout = 5 * time.Second

// Harness is what is known of one harness on this machine.
type Harness struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Path is empty if the program is not on PATH, and Version if it gave none.
	Path    string `json:"path,omitempty"`
	Version string `json:"version,omitempty"`
	// Attached says that Installs, the folders that hold an install, is not empty.
	Attached  bool      `json:"attached"`
	Installs  []string  `json:"installs"`
	LastEvent time.Time `json:"lastEvent,omitzero"`

	Shows      []meanwhile.Phase `json:"shows"`
	Infers     []meanwhile.Phase `json:"infers"`
	CannotShow []meanwhile.Phase `json:"cannotShow"`
	Limits     []string          `json:"limits,omitempty"`
}

func (h Harness) found() bool { return h.Path != "" || h.Attached || !h.LastEvent.IsZero() }

func findProgram(ctx context.Context, env harness.Env, s Subject, timeout time.Duration) Harness {
	h := Harness{Name: s.Name, Title: s.Title, Installs: []string{}, Limits: s.Limits}
	h.Path, h.Version = harness.FindProgram(ctx, env, s.Name, timeout)
	return h
}

func phasesKnownBy(s Subject, sight harness.Sight) []meanwhile.Phase {
	return slices.DeleteFunc([]meanwhile.Phase{
		meanwhile.PhaseStarting, meanwhile.PhaseWaitingModel, meanwhile.PhaseThinking, meanwhile.PhaseTool, meanwhile.PhasePreparing,
		meanwhile.PhaseRetrying, meanwhile.PhaseCompacting, meanwhile.PhaseRecovering, meanwhile.PhaseWaitingSubagents, meanwhile.PhaseWaitingBackground,
	}, func(p meanwhile.Phase) bool { return s.Phases[p] != sight })
}

func (e *exam) harness(h *Harness, s Subject, agents []meanwhile.Agent) {
	h.Shows, h.Infers, h.CannotShow = phasesKnownBy(s, harness.Seen), phasesKnownBy(s, harness.Inferred), phasesKnownBy(s, "")
	h.LastEvent = harness.LastHeard(e.env.Home, s.Name)
	for _, a := range agents {
		if a.Harness == s.Name {
			h.LastEvent = latest(h.LastEvent, a.StartedAt)
		}
	}
	e.installs(h, s, false)
	if !install.Overlap(s.Places(e.env, false), s.Places(e.env, true)) {
		e.installs(h, s, true)
	}
	h.Attached = len(h.Installs) > 0
	installIt := "install " + s.Title + ", or add its folder to PATH"
	if !h.found() {
		if s.Named {
			e.find(s.Name, harness.Problem, "not-found", s.Title+" was not found: "+s.Name+" is not on PATH, and meanwhile is not attached to it", installIt)
		}
		return
	}

	switch {
	case h.Path == "":
		e.find(s.Name, harness.Warning, "not-on-path", s.Name+" is not on PATH", installIt)
	case h.Version == "":
		e.find(s.Name, harness.Warning, "version-unknown",
			fmt.Sprintf("`%s --version` gave no version within %s", h.Path, versionTimeout), "check that "+s.Name+" runs")
	case buildinfo.Older(h.Version, s.Oldest):
		e.find(s.Name, harness.Warning, "version-old", fmt.Sprintf("%s %s is older than %s, the oldest tested", s.Title, h.Version, s.Oldest), "upgrade "+s.Title)
	}
	switch {
	case !h.Attached && s.InstallOnly:
		e.find(s.Name, harness.Warning, "not-attached", "`"+s.Name+"` runs without meanwhile", "meanwhile install "+s.Name)
	case !h.Attached:
		e.find(s.Name, harness.Warning, "not-attached", "plain `"+s.Name+"` runs without meanwhile",
			fmt.Sprintf("meanwhile install %s (or `meanwhile run %[1]s` for one run)", s.Name))
	case h.LastEvent.IsZero():
		e.find(s.Name, harness.Warning, "no-event", "no event has come from "+s.Title+" yet", "start a new "+s.Name+" session; those already open are not attached")
	}
	for _, f := range s.Check(e.env) {
		e.find(s.Name, f.Severity, f.Code, f.Message, f.Fix)
	}
}

// installs compares what is installed with what this version would install
// for the same program.
func (e *exam) installs(h *Harness, s Subject, project bool) {
	reinstall := "meanwhile install " + s.Name
	if project {
		reinstall = "meanwhile install --project " + s.Name
	}
	var bare []string
	before := len(h.Installs)
	for i, place := range s.Places(e.env, project) {
		installed, executable := install.Inspect(place)
		if !installed {
			if install.Wanted(place) {
				bare = append(bare, place.Root)
			}
			continue
		}
		h.Installs = append(h.Installs, place.Root)
		env := e.env
		if executable != "" {
			env.Executable = executable
		}
		e.compare(s, s.Places(env, project)[i], env.Executable, reinstall)
	}
	if len(h.Installs) > before {
		for _, root := range bare {
			e.find(s.Name, harness.Problem, "install-incomplete", "nothing is installed in "+root, reinstall)
		}
	}
}

func (e *exam) compare(s Subject, place harness.Place, executable, reinstall string) {
	missing, outdated, err := install.Compare(place)
	if _, gone := exec.LookPath(executable); gone != nil {
		message := fmt.Sprintf("the install in %s runs %s, which is gone", place.Root, executable)
		// What an earlier release wrote may not look on PATH.
		fallsBack := len(missing)+len(outdated) == 0 && err == nil && (!s.ReviewsHooks || harness.InVersionFolder(executable))
		if other, err := exec.LookPath("meanwhile"); err == nil && fallsBack {
			e.find(s.Name, harness.Warning, "program-gone", message+"; it runs "+other+" instead, wherever that is on PATH", reinstall)
		} else {
			e.find(s.Name, harness.Problem, "program-gone", message, reinstall)
		}
		return
	}
	if !install.SameFile(executable, e.env.Executable) && executable != install.Shim(e.env.Executable) {
		e.find(s.Name, harness.Warning, "other-program", fmt.Sprintf("the install in %s runs another meanwhile, %s", place.Root, executable), reinstall)
	}
	if err != nil {
		e.find(s.Name, harness.Problem, "install-blocked", err.Error(), "correct that, then: "+reinstall)
	}
	for _, path := range missing {
		e.find(s.Name, harness.Problem, "install-incomplete", "meanwhile's part is missing from "+path, reinstall)
	}
	for _, path := range outdated {
		e.find(s.Name, harness.Warning, "install-outdated", path+" is not as this version would install it", reinstall)
	}
}
