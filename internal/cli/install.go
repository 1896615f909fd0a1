package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/setup/doctor"
	"github.com/meanwhile/meanwhile/internal/setup/install"
)

func setups() (all []harness.Setup) {
	for _, a := range adapters() {
		all = append(all, a.Setup())
	}
	return all
}

func setupFor(args []string) (harness.Setup, error) {
	if len(args) != 1 {
		return harness.Setup{}, errors.New("name one harness: " + strings.Join(harnessNames(), ", "))
	}
	adapter, err := adapterFor(args)
	if err != nil {
		return harness.Setup{}, err
	}
	return adapter.Setup(), nil
}

// installer is one call of install or uninstall.
type installer struct {
	*invocation
	setup           harness.Setup
	project, dryRun bool
}

func installerCommand(cmd *cobra.Command, act func(*installer) error) *cobra.Command {
	var i installer
	cmd.Flags().BoolVar(&i.project, "project", false, "for the project in this folder only")
	cmd.Flags().BoolVar(&i.dryRun, "dry-run", false, "show the diff and change nothing")
	cmd.ValidArgs = harnessNames()
	cmd.RunE = lenient(func(in *invocation, args []string) (err error) {
		if i.setup, err = setupFor(args); err != nil {
			return err
		}
		i.invocation = in
		return act(&i)
	})
	return cmd
}

func newInstall() *cobra.Command {
	return installerCommand(&cobra.Command{
		Use:   "install HARNESS",
		Short: "Attach meanwhile to a harness for good",
		Long: `Attach meanwhile to every future session of a harness, which need not be on PATH
yet. Your own hooks, settings and status line keep working. It asks nothing, is
safe to repeat, and "meanwhile uninstall" undoes it byte for byte.`,
		Example: `  meanwhile install claude
  meanwhile install --project pi
  meanwhile install --dry-run claude`,
	}, (*installer).install)
}

func newUninstall() *cobra.Command {
	return installerCommand(&cobra.Command{
		Use:   "uninstall HARNESS",
		Short: "Undo an install",
		Long:  `Take meanwhile out of a harness's files. What you have changed in them since stays.`,
		Example: `  meanwhile uninstall claude
  meanwhile uninstall --project pi`,
	}, (*installer).uninstall)
}

func (i *installer) places() ([]harness.Place, error) {
	places := i.setup.Places(i.env, i.project)
	if i.project && len(places) == 0 {
		return nil, fmt.Errorf("%s cannot be attached for one project; leave out --project", i.setup.Title)
	}
	if i.project && install.Overlap(places, i.setup.Places(i.env, false)) {
		return nil, fmt.Errorf("%s holds your own settings, not a project's; leave out --project, or go to the project's folder", places[0].Root)
	}
	for _, place := range places {
		if place.Needs == "" && !filepath.IsAbs(place.Root) {
			return nil, fmt.Errorf("cannot tell where %s keeps its files: %s is a relative path; set HOME, or name the folder in full", i.setup.Title, place.Root)
		}
	}
	return places, nil
}

// carryOut reports whether there was anything to change. It takes the results
// of install.Attach or install.Detach.
func (i *installer) carryOut(plan *install.Plan, err error) (bool, error) {
	if err != nil {
		return false, fmt.Errorf("%w\nnothing was changed", err)
	}
	changes := plan.Changes()
	if !i.dryRun {
		if err := plan.Apply(); err != nil {
			return false, err
		}
	}
	for _, c := range changes {
		if i.dryRun {
			fmt.Fprint(i.out, c.Diff())
		} else {
			fmt.Fprintf(i.out, "%-6s  %s\n", c.Verb(), c.Path)
		}
	}
	return len(changes) > 0, nil
}

func (i *installer) install() (err error) {
	if i.env.Executable, err = install.Executable(i.env.Executable, os.Args[0]); err != nil {
		return err
	}
	if i.setup.ReviewsHooks {
		// A shim costs each hook a little, and spares the user a review after each upgrade.
		i.env.Executable = cmp.Or(install.Shim(i.env.Executable), i.env.Executable)
	}
	places, err := i.places()
	if err != nil {
		return err
	}
	switch changed, err := i.carryOut(install.Attach(places, i.env.Executable)); {
	case err != nil || changed && i.dryRun:
		return err
	case changed:
		i.print(fmt.Sprintf("Attached to %s%s, from its next session on. `meanwhile doctor` checks it.", i.setup.Title, where(i.project)))
		if i.project && i.setup.ProjectConsent != "" {
			i.print(i.setup.ProjectConsent)
		}
	default:
		i.print(fmt.Sprintf("Already attached to %s%s; nothing to change.", i.setup.Title, where(i.project)))
	}
	for _, f := range i.setup.Check(i.env) {
		if f.Severity == harness.Problem {
			doctor.PrintFinding(i.cmd.ErrOrStderr(), f)
		}
	}
	return nil
}

func (i *installer) uninstall() error {
	places, err := i.places()
	if err != nil {
		return err
	}
	switch changed, err := i.carryOut(install.Detach(places)); {
	case err != nil || changed && i.dryRun:
		return err
	case changed:
		i.print(fmt.Sprintf("Detached from %s%s.", i.setup.Title, where(i.project)))
	default:
		i.print(fmt.Sprintf("Not installed for %s%s; nothing to change.", i.setup.Title, where(i.project)))
	}
	for _, place := range i.setup.Places(i.env, !i.project) {
		if installed, _ := install.Inspect(place); installed {
			other := map[bool]string{true: "without", false: "with"}[i.project]
			i.print(fmt.Sprintf("Another install remains in %s; uninstall %s --project to remove it.", place.Root, other))
		}
	}
	return nil
}

func where(project bool) string {
	if project {
		return " in this project"
	}
	return ""
}
