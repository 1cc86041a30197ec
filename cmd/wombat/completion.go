package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/gateway/agents/hook"
	"github.com/wombat/wombat/gateway/mcp/servers"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/permission/resolve"
)

// addCompletions gives the flags and arguments of cmd, and of the commands below it, their values.
func addCompletions(cmd *cobra.Command) {
	words := func(list string) func() []string { return func() []string { return strings.Fields(list) } }
	for flag, values := range map[string]func() []string{
		"agent": hook.Agents, "preset": preset.Names, "upstream": upstreamNames, "resolver": upstreamNames, "tool": toolNames,
		"expect": words("allow ask deny"), "decision": words("allow ask deny"),
		"mode": words("auto direct rulesync"), "state": words("open taken done all"),
		"type": words("stdio http sse"), "transport": words("stdio http sse"), "class": words("mcp read network write edit"),
	} {
		if cmd.Flags().Lookup(flag) != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag, offer(values)) // one that the command set itself stays
		}
	}
	switch strings.TrimPrefix(cmd.CommandPath(), "wombat ") {
	case "tools", "pins show":
		cmd.ValidArgsFunction = offer(upstreamNames)
	case "mcp login", "mcp logout":
		cmd.ValidArgsFunction = completeServers
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func offer(values func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(values(), func(value string) bool { return !strings.HasPrefix(value, typed) }),
			cobra.ShellCompDirectiveNoFileComp
	}
}

func upstreamNames() (names []string) {
	if _, cfg, err := loadConfig(); err == nil {
		for _, row := range servers.List(cfg) {
			names = append(names, row[0])
		}
	}
	return names
}

// toolNames lists the tools that Wombat knows without starting a server.
func toolNames() (names []string) {
	for tool := range strings.FieldsSeq("Bash Read Write Edit Glob Grep WebFetch WebSearch") {
		names = append(names, permission.ToolName{Server: resolve.Native, Tool: tool}.String())
	}
	for _, server := range upstreamNames() {
		if table, ok := resolve.Builtin(server); ok {
			for _, tool := range table.Tools() {
				names = append(names, permission.ToolName{Server: server, Tool: tool}.String())
			}
		}
	}
	return names
}
