package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/servers"
	"github.com/wombat/wombat/permission/jsonc"
)

func newMCPCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "mcp", Short: "Manage the MCP servers behind Wombat"}
	cmd.AddCommand(newMCPAddCommand(), newMCPListCommand(), newMCPTestCommand(), newMCPEnableCommand(), newMCPDisableCommand(),
		newMCPRemoveCommand(), newMCPImportCommand(), newLoginCommand(), newLogoutCommand())
	return cmd
}

func newMCPListCommand() *cobra.Command {
	type listed struct {
		Name    string `json:"name"`
		Type    string `json:"type"`
		Enabled bool   `json:"enabled"`
		Class   string `json:"class"`
		Workers bool   `json:"workers"`
		Target  string `json:"target"`
	}
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the configured servers",
		Args:    cobra.NoArgs,
		RunE: withConfig(func(cmd *cobra.Command, _ []string, _ home.Dirs, cfg *config.Config) error {
			var all []listed
			rows := [][]string{{"NAME", "STATE", "TYPE", "CLASS", "COMMAND OR URL"}}
			for _, name := range cfg.ServerNames() {
				server := cfg.Servers[name]
				l := listed{name, server.Type, server.IsEnabled(), cmp.Or(server.Class, "mcp"), server.Workers, server.Target()}
				state := map[bool]string{true: "enabled", false: "disabled"}[l.Enabled]
				all, rows = append(all, l), append(rows, []string{name, state, l.Type, l.Class, l.Target})
			}
			return cli.PrintList(cmd.OutOrStdout(), asJSON, all, rows,
				"No server is configured. Add one with `wombat mcp add` or `wombat mcp import`.")
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func newMCPEnableCommand() *cobra.Command {
	return newServerEditCommand("enable", "Serve a disabled server again", func(doc *jsonc.Document, name string) error {
		doc.Remove(config.ServerPath(name, "enabled")...)
		return nil
	})
}

func newMCPDisableCommand() *cobra.Command {
	return newServerEditCommand("disable", "Stop serving a server, and keep its settings", func(doc *jsonc.Document, name string) error {
		return doc.Set(false, config.ServerPath(name, "enabled")...)
	})
}

func newMCPRemoveCommand() *cobra.Command {
	cmd := newServerEditCommand("remove", "Remove a server and its login; its grants stay in the manifest",
		func(doc *jsonc.Document, name string) error {
			doc.Remove(config.ServerPath(name)...)
			return nil
		})
	cmd.Aliases = []string{"rm"}
	return cmd
}

func newServerEditCommand(verb, short string, edit func(doc *jsonc.Document, name string) error) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeServers,
		RunE: withConfig(func(cmd *cobra.Command, args []string, dirs home.Dirs, cfg *config.Config) error {
			err := config.Edit(dirs, func(doc *jsonc.Document, current *config.Config) error {
				if _, err := current.Server(args[0]); err != nil {
					return err
				}
				return edit(doc, args[0])
			})
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%sd %s; running agents see that when they restart\n", verb, args[0])
			return servers.ForgetStaleLogins(dirs, cfg)
		}),
	}
}

func completeServers(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	_, cfg, err := loadConfig()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return cfg.ServerNames(), cobra.ShellCompDirectiveNoFileComp
}
