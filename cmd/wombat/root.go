package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/mcp/servers"
	"github.com/wombat/wombat/keystore"
)

// rootFlags are serve's flags, and those that print something instead.
type rootFlags struct {
	serveFlags
	keygen, list, example bool
}

func newRootCommand() *cobra.Command {
	var flags rootFlags
	root := &cobra.Command{
		Use:   "wombat",
		Short: "A permission gateway for AI agents",
		Long: `A permission gateway for AI agents.

Given a manifest or a credential and the servers to stand in front of, wombat is
an MCP server on stdio that decides and logs every call before it forwards it.`,
		Example: `  wombat --manifest permissions.json --upstream filesystem
  wombat --token AGENT_ID.SECRET --upstream filesystem --upstream github`,
		Args:                       flags.checkArgs,
		RunE:                       flags.run,
		SuggestionsMinimumDistance: 2,
	}
	flags.register(root)
	root.Flags().BoolVar(&flags.keygen, "keygen", false, "create the gateway's key unless there is one, and print its did:key")
	root.Flags().BoolVar(&flags.list, "list", false, "list the servers that --upstream can name")
	root.Flags().BoolVar(&flags.example, "example", false, "print the path of an example manifest")
	root.MarkFlagsMutuallyExclusive("keygen", "list", "example", "upstream")
	return root
}

func (f *rootFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case f.keygen:
		return withKeyFile(cmd, f.Key, keystore.EnsureGateway)
	case f.example:
		return withDirs(printExample)(cmd, args)
	case f.list:
		_, cfg, err := loadConfig()
		if err != nil {
			return err
		}
		return cli.PrintTable(cmd.OutOrStdout(), servers.List(cfg))
	case cmd.Flags().NFlag() == 0:
		return cmd.Help()
	}
	return f.serve(cmd, args)
}

// checkArgs takes further words as servers only after --upstream, so that a mistyped command is still an error.
func (f *serveFlags) checkArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || len(f.upstreams) > 0 {
		return nil
	}
	if nearest := cmd.SuggestionsFor(args[0]); len(nearest) > 0 {
		return fmt.Errorf("unknown command %q; the nearest is %q", args[0], nearest[0])
	}
	return cobra.NoArgs(cmd, args)
}
