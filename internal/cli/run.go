package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/setup/install"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] HARNESS [its arguments...]",
		Short: "Start a harness with meanwhile attached for this run only",
		Long: `Start a harness from PATH with meanwhile attached for this run only. None of
your files is edited, and your own hooks, settings and status line keep working.
Flags before the harness's name are meanwhile's; all that follows is the harness's.
If meanwhile cannot attach, it says why and starts the harness all the same.`,
		Example: `  meanwhile run claude
  meanwhile run pi
  meanwhile run --checkin-after 90s claude --continue
  meanwhile run --checkins off claude -p "fix the failing tests"`,
		ValidArgs: harnessNames(),
		RunE:      runHarness,
	}
	cmd.Flags().SetInterspersed(false)
	addSettingFlags(cmd)
	return cmd
}

// launcher is one call of run. It ends by becoming the harness.
type launcher struct {
	adapter harness.Adapter
	path    string
	// args are the harness's, as they were typed.
	args []string
}

func runHarness(cmd *cobra.Command, args []string) error {
	adapter, err := adapterFor(args)
	if err != nil {
		return err
	}
	if adapter.Launch == nil {
		return fmt.Errorf("%s cannot be attached for one run; `meanwhile install %[1]s` attaches it for good", adapter.Name)
	}
	path, err := exec.LookPath(adapter.Name)
	if err != nil {
		return fmt.Errorf("%s is not on PATH; install it, or add its folder to PATH", adapter.Name)
	}
	l := launcher{adapter, path, args[1:]}
	if _, err := home.Find(os.Getenv); err != nil {
		l.warnUnattached(cmd, err)
		return l.become(l.args, nil)
	}
	return lenient(l.attach)(cmd, args)
}

func (l launcher) attach(in *invocation, _ []string) error {
	// Hooks resolve their settings from the harness's environment.
	settings := map[string]string{}
	for _, def := range config.Definitions() {
		if value, ok := in.flags[def.Flag]; ok {
			settings[def.Env] = value
		}
	}
	if in.env.Getenv("MEANWHILE_HOME") != "" {
		// Absolute, since hooks run wherever the agent has gone.
		settings["MEANWHILE_HOME"] = filepath.Dir(in.env.Home.ConfigFile)
	}
	env := in.env
	env.Executable = install.Lasting(env.Executable, os.Args[0])
	for variable, value := range settings {
		env.Environ = append(slices.Clip(env.Environ), variable+"="+value)
	}

	run, err := l.adapter.Launch(env, l.args)
	switch {
	case errors.Is(err, harness.ErrNoAgent):
		return l.become(l.args, nil)
	case err != nil:
		l.warnUnattached(in.cmd, err)
		return l.become(l.args, settings) // an install may be there to obey them
	case run.HasSettings:
		clear(settings)
	}
	maps.Copy(settings, run.Variables)
	if run.Copy != "" {
		// If this fails, a later run removes the copy.
		_, _ = proc.Detach(env.Executable, []string{"tidy", l.adapter.Name, run.Copy, strconv.Itoa(os.Getpid())}, env.Environ)
	}
	if err := in.startDaemon(); err != nil {
		warn(in.cmd.ErrOrStderr(), err)
	}
	return l.become(run.Args, settings)
}

func (l launcher) warnUnattached(cmd *cobra.Command, why error) {
	warn(cmd.ErrOrStderr(), fmt.Errorf("running %s unattached: %w", l.adapter.Name, why))
}

func (l launcher) become(args []string, variables map[string]string) error {
	for variable, value := range variables {
		os.Setenv(variable, value)
	}
	return proc.Replace(l.path, append([]string{l.adapter.Name}, args...), os.Environ())
}

// tidyCopy takes a harness, the copy that a run made, and that run's pid. It
// stays until the copy has gone, since nothing else sees a harness exit at once.
func tidyCopy(in *invocation, args []string) error {
	const whileRunning, inBackground = 500 * time.Millisecond, 3 * time.Second
	adapter, err := adapterFor(args)
	pid, pidErr := strconv.Atoi(args[2])
	if err := errors.Join(err, pidErr); err != nil || adapter.Tidy == nil {
		return err
	}
	start, running := proc.Start(pid)
	for ; adapter.Tidy(in.env, args[1], running); in.env.Now = time.Now() {
		pause := inBackground
		if running {
			pause = whileRunning
		}
		time.Sleep(pause)
		running = running && proc.Alive(pid, start)
	}
	return nil
}
