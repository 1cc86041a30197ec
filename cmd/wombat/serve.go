package main

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/mcp/notes"
	"github.com/wombat/wombat/gateway/mcp/proxy"
	"github.com/wombat/wombat/gateway/mcp/servers"
	"github.com/wombat/wombat/gateway/mcp/upstream"
	"github.com/wombat/wombat/gateway/ui/dashboard"
	"github.com/wombat/wombat/permission/resolve"
)

type serveFlags struct {
	gatewayFlags
	upstreams []string
	agent     string
	noPrefix  bool
	dashboard config.Dashboard // zero unless given
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on stdio, in front of the servers in config.json",
		Args:  flags.checkArgs,
		RunE:  flags.serve,
	}
	flags.register(cmd)
	return cmd
}

func (f *serveFlags) register(cmd *cobra.Command) {
	f.gatewayFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.upstreams, "upstream", nil, "serve only the server `NAME`, from config.json or built in; repeatable")
	flags.StringVar(&f.agent, "agent", "auto", "the agent's `NAME` for grants and the log; auto takes it from the client")
	flags.BoolVar(&f.noPrefix, "no-prefix", false, "serve a single server's tools under their own names")
	flags.Var(&f.dashboard, "dashboard", "serve the dashboard on `PORT`, or off (default 7842)")
}

func (f *serveFlags) serve(cmd *cobra.Command, more []string) (err error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a client that has gone is an error to handle
	named, err := f.namedServers(cmd, more)
	if err != nil {
		return err
	}
	dirs, cfg, err := loadConfig()
	if err != nil {
		return err
	}
	cfg.Dashboard = cmp.Or(f.dashboard, cfg.Dashboard)
	g, err := f.openGateway(ctx, dirs, cfg)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.EndRun(), g.Close()) }()
	options := proxy.Options{
		Gateway: g, NoPrefix: f.noPrefix, Version: cli.Version, StateDir: dirs.State,
	}
	if agent := strings.TrimSpace(f.agent); agent != "auto" {
		options.Agent = agent
	}
	snapshot, checker, err := g.Current()
	if err != nil {
		return err
	}
	var own []string
	selection := servers.Selection{Named: named, Alone: f.noPrefix, Agent: options.Agent}
	if options.Servers, own, err = selection.Mount(dirs, cfg, snapshot.Manifest, checker); err != nil {
		return err
	}
	containServers(g, options.Agent, options.Servers)
	for _, name := range own {
		options.Builtins = append(options.Builtins, notesServer(g, name, checker.Project()))
	}
	switch count := len(options.Servers) + len(options.Builtins); {
	case f.noPrefix && count != 1:
		return cli.Usagef("--no-prefix needs exactly one server, and there are %d\nhint: name it with --upstream", count)
	case len(options.Servers)+len(f.upstreams) == 0 && !cmd.HasParent():
		return cli.Usagef("no server to stand in front of\nhint: give --upstream NAME; `wombat --list` shows the names")
	}
	defer dashboard.Beside(dirs, cfg.Dashboard, g.AuditPath(), g.Snapshot)()
	in, out, restore := proxy.Stdio()
	defer restore()
	return proxy.Serve(ctx, in, out, options)
}

// namedServers refuses an empty name, since an unset variable in a script would otherwise serve every server.
func (f *serveFlags) namedServers(cmd *cobra.Command, more []string) ([]string, error) {
	names := slices.Concat(f.upstreams, more)
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	if slices.Contains(names, "") || len(names) == 0 && cmd.Flags().Changed("upstream") {
		return nil, cli.Usagef("--upstream has an empty name\nhint: `wombat --list` shows the names")
	}
	return names, nil
}

func notesServer(g *gateway.Gateway, name, project string) proxy.Builtin {
	server := proxy.Builtin{Name: name, Call: notes.New(g.State(), resolve.FromOS(project)).Call}
	for _, tool := range notes.Tools(name) {
		definition, _ := json.Marshal(tool) // the definitions are constants
		server.Tools = append(server.Tools, upstream.Tool{Name: tool.Name, Definition: definition})
	}
	return server
}
