// Each hook would pay at its start for naming memory regions and for reading a container's CPU limit.
//go:debug decoratemappings=0
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0

// Command wombat is a permission gateway for AI agents.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/sandbox"
)

func main() {
	sandbox.Init()
	os.Exit(cli.Run(commandsFor(os.Args[1:])))
}

// commandsFor builds only what a hook, a gateway or a helper needs, since an agent waits for those to start.
func commandsFor(args []string) *cobra.Command {
	root, first := newRootCommand(), ""
	if len(args) > 0 {
		first = args[0]
	}
	switch {
	case first == "hook":
		root.AddCommand(newHookCommand())
	case first == "serve":
		root.AddCommand(newServeCommand())
	case helpers[first] != nil:
		root.AddCommand(&cobra.Command{Use: first, DisableFlagParsing: true, RunE: helpers[first]})
	default:
		addCommands(root)
	}
	if first == cobra.ShellCompRequestCmd || first == cobra.ShellCompNoDescRequestCmd {
		addCompletions(root)
	}
	return root
}

func addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Getting started", newDemoCommand(), newInitCommand(), newEnrollCommand(), newDoctorCommand(),
		newUninstallCommand(), newConfigCommand())
	group("Deciding calls", newServeCommand(), newHookCommand(), newRunCommand(), newKeeperCommand())
	group("The manifest", newCheckCommand(), newExplainCommand(), newEditCommand(), newAcceptCommand(), newDiffCommand(),
		newImportCommand(), newSuggestCommand(), newAllowCommand())
	group("Approvals", newPendingCommand(), newApproveCommand(), newDenyCommand(), newGrantsCommand(), newRevokeCommand(),
		newBypassCommand())
	group("Watching agents", newUICommand(), newDashboardCommand(), newAuditCommand(), newNotesCommand(), newHandoffsCommand())
	group("Servers", newMCPCommand(), newToolsCommand(), newPinsCommand(), newPluginsCommand())
	group("Credentials", newKeyCommand(), newTrustCommand(), newCredentialCommand(), newSecretCommand())
}
