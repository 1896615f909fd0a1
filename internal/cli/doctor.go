package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/setup/doctor"
)

func newDoctor() *cobra.Command {
	var asJSON, notify bool
	cmd := &cobra.Command{
		Use:   "doctor [HARNESS]",
		Short: "Find out why meanwhile is silent, and how to fix it",
		Long: `Check each harness, the daemon, the spool, the log and the config, as seen from
this folder, and give the fix for each finding. It starts no agent and prints no
secret. It exits 1 if there is a problem; warnings alone exit 0.`,
		Example: `  meanwhile doctor
  meanwhile doctor --notify
  meanwhile doctor claude --json`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: harnessNames(),
		// A broken setting is one of the findings.
		RunE: silent(func(in *invocation, args []string) error { return runDoctor(in, args, asJSON, notify) }),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&notify, "notify", false, "send a test notification, and say what happened to it")
	return cmd
}

func runDoctor(in *invocation, args []string, asJSON, notify bool) error {
	if len(args) > 0 {
		if _, err := setupFor(args); err != nil {
			return err
		}
	}
	var subjects []doctor.Subject
	for _, setup := range setups() {
		if len(args) == 0 || slices.Contains(args, setup.Name) {
			adapter, _ := adapterFor([]string{setup.Name})
			subjects = append(subjects, doctor.Subject{Setup: setup, Phases: adapter.Phases, InstallOnly: adapter.Launch == nil, Named: len(args) > 0})
		}
	}
	report := doctor.Examine(in.cmd.Context(), in.env, subjects)
	if notify {
		report.Notify(in.cmd.Context(), in.settings)
	}
	if !asJSON {
		report.Print(in.out, in.view())
	} else if err := in.printJSON(report); err != nil {
		return err
	}
	if !report.OK {
		return errors.New("doctor found a problem")
	}
	return nil
}
