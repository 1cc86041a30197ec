package main

import (
	"os"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/sandbox/aws"
	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/gateway/sandbox/kube"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/sandbox"
	"github.com/wombat/wombat/gateway/sandbox/join"
)

type runFlags struct {
	gatewayFlags
	agent string
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a command, with the kernel holding it to the manifest",
		Long: "Run a command in a sandbox that holds it, and all that it starts, to the manifest. It needs Linux.\n" +
			"The exit status is the command's. It is 125 if there could be no sandbox, 126 if the command cannot be\n" +
			"run, and 127 if it is not found.",
		Example: "  wombat run -- sh -c 'ls > files.txt'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := f.run(cmd, args)
			return &cli.ExitError{Code: status, Err: err}
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.agent, "agent", "", "apply the grants for the agent `NAME`; without it, they only restrict")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) (status int, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return join.StatusRefused, err
	}
	dirs, cfg, err := loadConfig()
	if err != nil {
		return join.StatusRefused, err
	}
	cfg.Contain = new(true) // so that the cloud logins that the proxy uses are protected
	g, err := f.openGateway(cmd.Context(), dirs, cfg)
	if err != nil {
		return join.StatusRefused, err
	}
	defer g.Close()
	box, closeBox, err := newSandbox(g, f.agent)
	if err != nil {
		return join.StatusRefused, err
	}
	defer closeBox()
	return box.Run(join.Request{Args: args, Dir: dir, Env: os.Environ()}, sandbox.Terms{Line: display.Command(args...)})
}

// newProxy returns the proxy for a sandbox's network, with every service that has resources of its own.
func newProxy(g *gateway.Gateway) (*egress.Proxy, error) {
	return egress.New(g, aws.New(g), kube.New(g))
}

// newSandbox returns a sandbox with a proxy of its own, and the function that ends both.
func newSandbox(g *gateway.Gateway, agent string) (box *sandbox.Sandbox, end func(), err error) {
	proxy, err := newProxy(g)
	if err != nil {
		return nil, nil, err
	}
	if box, err = sandbox.New(sandbox.Options{Gateway: g, Agent: agent, Proxy: proxy}); err != nil {
		proxy.Close()
		return nil, nil, err
	}
	return box, func() {
		_ = box.Close() // its processes are gone whatever else fails
		proxy.Close()
	}, nil
}
