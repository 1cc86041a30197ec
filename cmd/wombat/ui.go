package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/gateway/state"
	"github.com/wombat/wombat/gateway/ui"
	"github.com/wombat/wombat/gateway/ui/tui"
	"github.com/wombat/wombat/internal/hint"
)

func (f *viewerFlags) monitor(db *state.DB, dirs home.Dirs) (*ui.Monitor, error) {
	source := func() (policy.Options, error) {
		current, err := config.Load(dirs)
		if err != nil {
			return policy.Options{}, err
		}
		return f.source.options(dirs, current)
	}
	if _, err := source(); err != nil {
		return nil, err
	}
	return ui.NewMonitor(ui.Options{
		Home: dirs, Queue: approval.New(db, dirs), AuditPath: f.log.path(dirs), Policy: ui.Inspect(source),
	}), nil
}

func newUICommand() *cobra.Command {
	var flags viewerFlags
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Answer waiting calls and watch every agent, in the terminal",
		Args:  cobra.NoArgs,
		RunE: withState(func(cmd *cobra.Command, _ []string, db *state.DB, dirs home.Dirs) error {
			if !cli.IsTerminal(os.Stdin) || !cli.IsTerminal(os.Stdout) {
				return hint.Errorf("the UI needs a terminal\nhint: in a script, use `wombat pending --json`, `approve` and `deny`")
			}
			mon, err := flags.monitor(db, dirs)
			if err != nil {
				return err
			}
			return tui.Run(cmd.Context(), mon, db)
		}),
	}
	flags.register(cmd)
	return cmd
}
