package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/state"
	"github.com/wombat/wombat/gateway/ui/dashboard"
	"github.com/wombat/wombat/internal/hint"
)

type dashboardFlags struct {
	viewerFlags
	port          config.Dashboard // zero unless given
	noOpen, reset bool
}

func newDashboardCommand() *cobra.Command {
	var flags dashboardFlags
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Open the live dashboard in a browser",
		Long: "Print a link that signs one browser in to the dashboard, and open it.\n" +
			"If no gateway is serving the dashboard, serve it until interrupted.",
		Args: cobra.NoArgs,
		RunE: withState(flags.run),
	}
	flags.register(cmd)
	cmd.Flags().Var(&flags.port, "port", "use this port instead of the one in config.json, or 7842")
	cmd.Flags().Var(&flags.port, "dashboard", "the same as --port")
	cmd.Flags().BoolVar(&flags.noOpen, "no-open", false, "only print the link")
	cmd.Flags().BoolVar(&flags.reset, "reset", false, "first sign every browser out")
	return cmd
}

func (f *dashboardFlags) run(cmd *cobra.Command, _ []string, db *state.DB, dirs home.Dirs) error {
	if f.port == config.DashboardOff {
		return cli.Usagef("the dashboard needs a port\nhint: leave the flag out for the usual one")
	}
	cfg, err := config.Load(dirs)
	if err != nil {
		return err
	}
	mon, err := f.monitor(db, dirs)
	if err == nil && f.reset {
		err = dashboard.Reset(dirs)
	}
	if err != nil {
		return err
	}
	options := dashboard.Options{Home: dirs, Port: f.wantedPort(cfg), Monitor: mon, AuditPath: f.log.path(dirs)}
	if port, ok := f.running(dirs, options.Port); ok {
		fmt.Fprintln(cmd.OutOrStdout(), "Another wombat process is serving the dashboard, for as long as it runs.")
		if f.log != "" || f.source.given() {
			fmt.Fprintln(cmd.ErrOrStderr(), "wombat: it shows its own log and manifest, not those that you named\n"+
				"wombat: hint: leave out --port, and this command serves a dashboard of its own")
		}
		return f.signIn(cmd, dirs, port, func(open func()) { open() })
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := f.listen(cmd.ErrOrStderr(), options)
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Fprintln(cmd.OutOrStdout(), "Serving the dashboard until you press Ctrl-C.")
	// Some openers return only when the browser ends.
	if err := f.signIn(cmd, dirs, server.Port(), func(open func()) { go open() }); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (f *dashboardFlags) wantedPort(cfg *config.Config) int {
	for _, port := range []config.Dashboard{f.port, cfg.Dashboard} {
		if port > 0 {
			return int(port)
		}
	}
	return int(config.DefaultDashboard)
}

// running finds a dashboard to join. Unless a port was named, any of the user's will do,
// but not for a log or a manifest that was named, since it may be showing others.
func (f *dashboardFlags) running(dirs home.Dirs, wanted int) (port int, ok bool) {
	ports := dirs.DashboardPorts()
	if f.port != 0 {
		return wanted, slices.Contains(ports, wanted)
	}
	if len(ports) == 0 || f.log != "" || f.source.given() {
		return 0, false
	}
	return ports[max(0, slices.Index(ports, wanted))], true
}

func (f *dashboardFlags) listen(notes io.Writer, options dashboard.Options) (*dashboard.Server, error) {
	server, err := dashboard.Listen(options)
	if err != nil && f.port != 0 {
		return nil, hint.Errorf("cannot serve the dashboard on port %d: %w\nhint: name another with --port", options.Port, err)
	}
	if err != nil {
		fmt.Fprintf(notes, "Port %d is not available, so this dashboard takes another.\n", options.Port)
		options.Port = 0
		return dashboard.Listen(options)
	}
	return server, nil
}

// signIn prints a link and, for a person at a terminal, has run open it.
func (f *dashboardFlags) signIn(cmd *cobra.Command, dirs home.Dirs, port int, run func(open func())) error {
	link, err := dashboard.Link(dirs, port)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "This link signs one browser in, within %.0f minutes:\n\n  %s\n\n",
		dashboard.LinkLifetime.Minutes(), link)
	if !f.noOpen && cli.IsTerminal(os.Stdout) {
		run(func() { visit(link) })
	}
	return nil
}
