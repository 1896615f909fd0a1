package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/harness/claude"
	"github.com/meanwhile/meanwhile/internal/harness/codex"
	"github.com/meanwhile/meanwhile/internal/harness/gemini"
	"github.com/meanwhile/meanwhile/internal/harness/opencode"
	"github.com/meanwhile/meanwhile/internal/harness/pi"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/relay/hook"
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
	if isTerminal(os.Stderr) {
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
