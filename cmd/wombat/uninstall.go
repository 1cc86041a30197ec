package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/agents/setup"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper"
	"github.com/wombat/wombat/internal/hint"
)

func newUninstallCommand() *cobra.Command {
	var f planFlags
	var system bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take Wombat out of the agent CLIs' settings",
		Long: "Take what init added out of the agent CLIs' settings, and put back what it replaced or moved.\n" +
			"Running keepers end. The manifest, the keys and the audit log stay.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if system {
				return f.uninstallSystem(cmd)
			}
			return withDirs(f.uninstall)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&system, "system", false, "as root: remove the system configuration and the managed hooks")
	f.register(cmd)
	return cmd
}

func (f *planFlags) uninstall(cmd *cobra.Command, _ []string, dirs home.Dirs) error {
	plan, err := setup.Uninstall(setup.Machine{Home: dirs})
	if err != nil {
		return err
	}
	if home.Exists(home.SystemFile) {
		plan.Notes = append(plan.Notes, "The managed hooks stay. Only root can remove them, with --system.")
	}
	fmt.Fprint(cmd.OutOrStdout(), plan.Diff())
	return f.carryOut(cmd, plan, "Make these changes?", func() error {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wombat's own files stay in %s and %s.\n", display.Line(dirs.Config),
			display.Line(dirs.State))
		return errors.Join(err, keeper.StopAll(dirs))
	})
}

func (f *planFlags) uninstallSystem(cmd *cobra.Command) error {
	plan, err := setup.UninstallSystem()
	if err != nil {
		return err
	}
	fmt.Fprint(cmd.OutOrStdout(), plan.Diff())
	return f.carryOut(cmd, plan, "Make these changes for every user?", func() error { return nil })
}

// planFlags are the flags of the commands that change the agent CLIs' settings.
type planFlags struct{ yes, dryRun bool }

func (f *planFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes, and make none")
}

// carryOut shows the notes of a plan, asks once, applies it and calls done. Whatever had to be left out is its error.
func (f *planFlags) carryOut(cmd *cobra.Command, plan *setup.Plan, question string, done func() error) (err error) {
	out := cmd.OutOrStdout()
	for _, note := range plan.Notes {
		fmt.Fprintln(out, "Note:", display.Line(note))
	}
	switch {
	case f.dryRun:
		fmt.Fprintln(out, "This was a dry run: nothing was changed.")
	case plan.Empty():
		fmt.Fprintln(out, "Nothing to change.")
		err = plan.AsOwner(done)
	case f.yes || cli.Confirm(cmd, question):
		err = plan.AsOwner(func() error {
			backups, err := plan.Apply()
			if backups != "" {
				fmt.Fprintln(out, "The old files are in", display.Line(backups))
			}
			if err != nil {
				return err
			}
			return done()
		})
	default:
		err = hint.Errorf("nothing was changed\nhint: answer y, or give --yes")
	}
	return errors.Join(append(plan.Faults, err)...)
}
