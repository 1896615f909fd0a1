// Package doctor finds out why meanwhile is silent. It starts no agent and
// changes no setting, and what it reports holds no secret.
package doctor

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/redact"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
	"github.com/meanwhile/meanwhile/internal/system/config"
)

// Report is everything that one examination found.
type Report struct {
	// OK says that no finding is a problem.
	OK        bool      `json:"ok"`
	Version   string    `json:"version"`
	Harnesses []Harness `json:"harnesses"`
	Daemon    Daemon    `json:"daemon"`
	Config    Config    `json:"config"`
	// Notifications is set by Notify.
	Notifications []Delivery `json:"notifications,omitempty"`
	// Findings holds the problems, then the warnings.
	Findings []Finding `json:"findings"`
}

// Finding is a harness.Finding and, if it concerns one, the harness's name.
type Finding struct {
	Harness string `json:"harness,omitempty"`
	harness.Finding
}

// Config is the settings that an agent started here would get.
type Config struct {
	File     string `json:"file"`
	Checkins string `json:"checkins"`
	After    string `json:"after"`
	Scope    string `json:"scope"`
}

// Subject is a harness that meanwhile knows.
type Subject struct {
	harness.Setup
	Phases map[meanwhile.Phase]harness.Sight
	// InstallOnly says that `run` cannot attach to it.
	InstallOnly bool
	// Named says that the user asked about this one, so that its absence is a problem.
	Named bool
}

// exam is one examination under way.
type exam struct {
	env      harness.Env
	scrubber *redact.Scrubber
	findings []Finding
}

func (e *exam) find(harnessName string, severity harness.Severity, code, message, fix string) {
	e.findings = append(e.findings, Finding{harnessName, harness.Finding{
		Severity: severity, Code: code, Message: redact.Plain(message), Fix: redact.Plain(fix),
	}})
}

// Examine looks at the given harnesses from env.Dir, and at meanwhile itself.
func Examine(ctx context.Context, env harness.Env, subjects []Subject) Report {
	e := &exam{env: env, scrubber: env.Scrubber(""), findings: []Finding{}}
	r := Report{Version: buildinfo.Version(), Harnesses: make([]Harness, len(subjects))}

	var versions sync.WaitGroup
	for i, s := range subjects {
		versions.Go(func() { r.Harnesses[i] = findProgram(ctx, env, s, versionTimeout) })
	}
	var agents []meanwhile.Agent
	r.Daemon, agents = e.daemon(ctx)
	versions.Wait()
	for i, s := range subjects {
		e.harness(&r.Harnesses[i], s, agents)
	}
	r.Config = e.config()
	e.log()

	isProblem := func(f Finding) bool { return f.Severity == harness.Problem }
	warnings := slices.DeleteFunc(slices.Clone(e.findings), isProblem)
	problems := slices.DeleteFunc(e.findings, func(f Finding) bool { return !isProblem(f) })
	r.Findings, r.OK = append(problems, warnings...), len(problems) == 0
	return r
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func (e *exam) config() Config {
	h := e.env.Home
	settings, err := config.Resolve(config.Sources{Getenv: e.env.Getenv, Dir: e.env.Dir, UserFile: h.ConfigFile})
	if err != nil {
		for _, line := range configProblems(err.Error()) {
			e.find("", harness.Problem, "config-invalid", line, "correct it; `meanwhile config` shows the value. Until then it is passed over")
		}
	}
	settings = settings.Overridden(h)
	for _, s := range settings {
		if s.Key == config.CheckinsEnabled && s.Value == config.Off {
			fix := "set checkins.enabled to on there"
			if config.Override(h) != "" {
				fix = "meanwhile checkins default"
			}
			e.find("", harness.Warning, "checkins-off", "check-ins are off, by "+s.Source, fix)
		}
	}
	return Config{
		File: h.ConfigFile, Checkins: settings.Get(config.CheckinsEnabled),
		After: settings.Get(config.CheckinsAfter), Scope: settings.Get(config.CheckinsScope),
	}
}

// configProblems drops the values that the config's errors quote, since a
// secret may have been pasted in the wrong place. It keeps the name of a key.
func configProblems(text string) []string {
	value := regexp.MustCompile(`: "(?:[^"\\]|\\.)*" is `)
	return strings.Split(value.ReplaceAllString(text, ": the value is "), "\n")
}
