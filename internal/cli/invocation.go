package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/relay"
	"github.com/meanwhile/meanwhile/internal/system/config"
	"github.com/meanwhile/meanwhile/internal/view"
	"github.com/meanwhile/meanwhile/internal/wire"
)

// requestTimeout bounds a command's wait for the daemon, its start included.
const requestTimeout = 10 * time.Second

// invocation is what a command works with.
type invocation struct {
	cmd *cobra.Command
	out io.Writer
	env harness.Env
	// daemon is started on demand.
	daemon wire.Client
	// flags holds the settings that were given as flags.
	flags    map[string]string
	settings config.Settings
}

type action func(in *invocation, args []string) error

// strict makes a command that refuses to run with a broken setting.
func strict(act action) func(*cobra.Command, []string) error {
	return invoke(act, func(_ *cobra.Command, problems error) error { return problems })
}

// lenient makes a command that names a broken setting and goes on, because an
// agent depends on it or because it is a way out of trouble.
func lenient(act action) func(*cobra.Command, []string) error {
	return invoke(act, func(cmd *cobra.Command, problems error) error {
		warn(cmd.ErrOrStderr(), problems)
		return nil
	})
}

// silent makes a command that passes over a broken setting without a word.
func silent(act action) func(*cobra.Command, []string) error {
	return invoke(act, func(*cobra.Command, error) error { return nil })
}

func invoke(act action, onProblems func(*cobra.Command, error) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		env, err := relay.NewEnv()
		if err != nil {
			return err
		}
		in := &invocation{
			cmd: cmd, out: cmd.OutOrStdout(), env: env, flags: map[string]string{},
			daemon: wire.Client{Home: env.Home, Executable: env.Executable},
		}
		for _, def := range config.Definitions() {
			if f := cmd.Flags().Lookup(def.Flag); f != nil && f.Changed {
				in.flags[def.Flag] = f.Value.String()
			}
		}
		// A mistyped flag is never passed over: the user is there to retype it.
		if _, err := config.Resolve(config.Sources{Flags: in.flags, Getenv: harness.Getenv(nil)}); err != nil {
			return err
		}
		var problems error
		in.settings, problems = config.Resolve(config.Sources{Flags: in.flags, Getenv: env.Getenv, Dir: env.Dir, UserFile: env.Home.ConfigFile})
		if problems != nil {
			if err := onProblems(cmd, problems); err != nil {
				return err
			}
		}
		return act(in, args)
	}
}

func addSettingFlags(cmd *cobra.Command) {
	for _, def := range config.Definitions() {
		if def.Flag != "" {
			cmd.Flags().String(def.Flag, "", fmt.Sprintf("%s (%s; %s unless set)", def.Usage, def.Env, cmp.Or(def.Default, "none")))
		}
	}
}

func (in *invocation) context() (context.Context, context.CancelFunc) {
	return context.WithTimeout(in.cmd.Context(), requestTimeout)
}

// running returns a client that starts no daemon.
func (in *invocation) running() wire.Client { return wire.Client{Home: in.env.Home} }

// view renders for stdout: in colour and to its width only if it is a terminal.
func (in *invocation) view() view.View {
	v := view.View{Language: in.settings.Get(config.Language), Now: time.Now()}
	if f, ok := in.out.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		v.Width, _, _ = term.GetSize(int(f.Fd()))
		v.Color = in.env.Getenv("NO_COLOR") == "" && in.env.Getenv("TERM") != "dumb"
	}
	return v
}

func (in *invocation) print(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(in.out, line)
	}
}

func (in *invocation) printJSON(v any) error {
	enc := json.NewEncoder(in.out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}
