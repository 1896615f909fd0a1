package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/system/config"
)

func newCheckins() *cobra.Command {
	return &cobra.Command{
		Use:   "checkins on|off|default",
		Short: "Switch check-ins on or off for every agent, running ones included",
		Long: `Switch check-ins on or off for live and future agents, whatever their settings
say, until "meanwhile checkins default". Off means no reminder, aside or extra model
call; rows and signals go on. With no argument, say how they stand.`,
		Example: `  meanwhile checkins off
  meanwhile checkins default`,
		ValidArgs: []string{"on", config.Off, "default"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || cobra.OnlyValidArgs(cmd, args) != nil {
				return errors.New("checkins takes one of: on, off, default")
			}
			return nil
		},
		RunE: lenient(func(in *invocation, args []string) error {
			if len(args) > 0 {
				if err := switchCheckins(in, args[0]); err != nil {
					return err
				}
			}
			if override := config.Override(in.env.Home); override != "" {
				in.print("Check-ins are " + override + " for every agent, until `meanwhile checkins default`.")
			} else {
				in.print("Check-ins follow each agent's settings; in this folder they are " + in.settings.Get(config.CheckinsEnabled) + ".")
			}
			return nil
		}),
	}
}

func switchCheckins(in *invocation, value string) error {
	if value == "default" {
		value = ""
	}
	if err := config.SetOverride(in.env.Home, value); err != nil {
		return err
	}
	ctx, cancel := in.context()
	defer cancel()
	// Starting the daemon if need be, since one that is just starting may have read the old value.
	if err := in.daemon.ReloadCheckins(ctx); err != nil {
		return fmt.Errorf("the switch is stored, but running agents may not have it: %w", err)
	}
	return nil
}
