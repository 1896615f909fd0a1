package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/harness/gemini"
	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/relay/hook"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/system/proc"
)

func adapters() []harness.Adapter {
	return []harness.Adapter{claude.Adapter(), pi.Adapter(), codex.Adapter(), opencode.Adapter(), gemini.Adapter()}
}

func harnessNames() (names []string) {
	for _, a := range adapters() {
		names = append(names, a.Name)
	}
	return names
}

// adapterFor returns the adapter that the first argument names.
func adapterFor(args []string) (harness.Adapter, error) {
	if len(args) == 0 {
		return harness.Adapter{}, errors.New("name a harness: " + strings.Join(harnessNames(), ", "))
	}
	for _, a := range adapters() {
		if a.Name == args[0] {
			return a, nil
		}
	}
	return harness.Adapter{}, fmt.Errorf("unknown harness %q; choose from: %s", args[0], strings.Join(harnessNames(), ", "))
}

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] HARNESS [its arguments...]",
		Short: "Start a harness with meanwhile attached for this run only",
		Long: `Start a harness from PATH with meanwhile attached for this run only. None of
your files is edited, and your own hooks, settings and status line keep working.
Flags before the harness's name are meanwhile's; all that follows is the harness's.`,
		Example: `  meanwhile run claude
  meanwhile run pi
  meanwhile run --checkin-after 90s claude --continue
  meanwhile run --checkins off claude -p "fix the failing tests"`,
		ValidArgs: harnessNames(),
		RunE:      lenient(runHarness),
	}
	cmd.Flags().SetInterspersed(false)
	addSettingFlags(cmd)
	return cmd
}

func runHarness(in *invocation, args []string) error {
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
	// Hooks resolve their settings from the harness's environment.
	for _, def := range config.Definitions() {
		if value, ok := in.flags[def.Flag]; ok {
			os.Setenv(def.Env, value)
		}
	}
	if in.env.Getenv("MEANWHILE_HOME") != "" {
		// Absolute, since hooks run wherever the agent has gone.
		os.Setenv("MEANWHILE_HOME", filepath.Dir(in.env.Home.ConfigFile))
	}
	attached, err := adapter.Launch(in.env, args[1:])
	if err != nil {
		warn(in.cmd.ErrOrStderr(), fmt.Errorf("running %s unattached: %w", adapter.Name, err))
		return proc.Replace(path, args, os.Environ())
	}
	if adapter.LaunchEnv != nil {
		for variable, value := range adapter.LaunchEnv(in.env) {
			os.Setenv(variable, value)
		}
	}
	if err := in.startDaemon(); err != nil {
		warn(in.cmd.ErrOrStderr(), err)
	}
	return proc.Replace(path, append([]string{adapter.Name}, attached...), os.Environ())
}

func newHook() *cobra.Command {
	return &cobra.Command{
		Use:   "hook HARNESS",
		Short: "Handle one call of a harness's hook",
		Long: `Read a harness's hook payload on stdin and write its native reply, if there is
one, on stdout. It always exits 0, and notes failures only in meanwhile's log.
"meanwhile run" sets this up; it is not meant to be typed.`,
		Example:   "  meanwhile hook claude < payload.json",
		ValidArgs: harnessNames(),
		Run:       func(_ *cobra.Command, args []string) { runHook(args) },
	}
}

func runHook(args []string) {
	env, envErr := relay.NewEnv()
	adapter, err := adapterFor(args)
	if err == nil && adapter.Decode == nil {
		err = fmt.Errorf("%s has no command hooks; attach with `meanwhile run %[1]s`", adapter.Name)
	}
	if err = errors.Join(err, envErr); err == nil {
		hook.Run(adapter, env, os.Stdin, os.Stdout)
		return
	}
	env.Home.Logf("hook: %v", err)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		warn(os.Stderr, err)
	}
}

func newEmit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "emit",
		Short: "Send events from any other harness",
		Long: `Read one JSON event a line on stdin, and write one reply a line on stdout once
the event is committed. A bad line gets a reply with "error", and reading goes on.`,
		Example: `  echo '{"agent":"a1","kind":"start","name":"build"}' | meanwhile emit`,
		Args:    cobra.NoArgs,
		RunE: lenient(func(in *invocation, _ []string) error {
			return relay.NewEmitter(in.daemon, in.env.Environ, in.flags).Serve(in.cmd.Context(), in.cmd.InOrStdin(), in.out)
		}),
	}
	addSettingFlags(cmd)
	return cmd
}
