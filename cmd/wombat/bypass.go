package main

import (
	"fmt"
	"math"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
)

func newBypassCommand() *cobra.Command {
	var (
		paneID string
		short  bool
		span   = config.Duration(30 * time.Minute)
	)
	// Every subcommand ends by printing the state that it leaves.
	after := func(change func(approval.Pane, home.Dirs) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			dirs, err := home.Locate()
			pane := approval.CurrentPane(os.Getenv)
			if err == nil && cmd.Flags().Changed("pane") {
				pane, err = pane.Sibling(paneID)
			}
			if err == nil && change != nil {
				err = change(pane, dirs)
			}
			if err == nil {
				fmt.Fprint(cmd.OutOrStdout(), describeBypass(pane, pane.Left(dirs), short))
			}
			return err
		}
	}
	cmd := &cobra.Command{
		Use: "bypass", Short: "Turn asks into allows in this tmux or zellij pane",
		Long: "Turn asks into allows in this tmux or zellij pane, for a time.\nDenials still hold, and each use is logged.\n" +
			"Codex's shared server belongs to no pane, so start Codex with --no-daemon.",
		Args: cobra.NoArgs, RunE: after(nil),
	}
	cmd.PersistentFlags().StringVar(&paneID, "pane", "", "another pane's `id`, for key bindings and status bars")
	on := &cobra.Command{
		Use: "on", Short: "Switch the bypass on", Args: cobra.NoArgs,
		RunE: after(func(pane approval.Pane, dirs home.Dirs) error {
			if forbidsBypass(dirs) {
				return hint.Errorf("the manifest forbids a bypass\nhint: ask whoever keeps it for the grants that you need")
			}
			return pane.Start(dirs, span.Duration())
		}),
	}
	on.Flags().Var(&span, "for", "how long it lasts")
	off := &cobra.Command{Use: "off", Short: "Switch the bypass off", Args: cobra.NoArgs, RunE: after(approval.Pane.Stop)}
	status := &cobra.Command{Use: "status", Short: "Show whether the bypass is on", Args: cobra.NoArgs, RunE: after(nil)}
	status.Flags().BoolVar(&short, "short", false, "print a word for a status bar, and nothing while it is off")
	cmd.AddCommand(on, off, status)
	return cmd
}

func describeBypass(pane approval.Pane, left time.Duration, short bool) string {
	minutes := math.Ceil(left.Minutes())
	switch {
	case short && left > 0:
		return fmt.Sprintf("BYPASS %.0fm\n", minutes)
	case short:
		return ""
	case left > 0:
		return fmt.Sprintf("bypass is on in %s for %.0fm: asks are allowed and logged, denials hold\n",
			display.Line(pane.String()), minutes)
	case pane.Exists():
		return fmt.Sprintf("bypass is off in %s\n", display.Line(pane.String()))
	}
	return "bypass is off: this is not a tmux or zellij pane\n"
}

// forbidsBypass only spares a person a switch that does nothing. Each call is held to its own manifest.
func forbidsBypass(dirs home.Dirs) bool {
	cfg, err := config.Load(dirs)
	if err != nil {
		return false
	}
	manifest := new(sourceFlags).manifestInForce(dirs, cfg)
	return manifest != nil && !manifest.Gateway.AllowsBypass()
}
