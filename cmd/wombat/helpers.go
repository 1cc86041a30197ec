package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/gateway/sandbox/aws"
	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/gateway/sandbox/join"
)

// helpers are the commands that only Wombat's own processes start. They take no flags, and help does not list them.
var helpers = map[string]runFunc{
	link.JoinCommand:  runJoin,
	link.ShellCommand: runShell,
	relayCommand:      runRelay,
	egress.SSHCommand: runGitSSH,
	aws.KeysCommand:   runAWSKeys,
}

// runJoin runs the command that a hook has issued a ticket for, in the sandbox of its run.
func runJoin(_ *cobra.Command, args []string) error { return &cli.ExitError{Code: link.Join(args)} }

// runShell stands in for the shell of an agent CLI.
func runShell(cmd *cobra.Command, _ []string) error {
	call := ownCall()
	shell, err := link.ShellCall(call)
	if err != nil {
		return &cli.ExitError{Code: link.Refused(err)}
	}
	options, err := parseHook(call.Args)
	if err != nil {
		return &cli.ExitError{Code: link.Refused(err)}
	}
	return &cli.ExitError{Code: link.RunShell(call, shell, answerHook(cmd.Context(), options, call))}
}

// runRelay runs a server in the sandbox that the gateway has made for it.
func runRelay(_ *cobra.Command, args []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	status, err := join.Run(relaySocket, join.Request{Args: args, Dir: dir, Env: os.Environ()})
	return &cli.ExitError{Code: status, Err: err}
}

// runGitSSH stands in for ssh when git runs in a sandbox.
func runGitSSH(cmd *cobra.Command, args []string) error {
	return egress.RelaySSH(args, cmd.InOrStdin(), cmd.OutOrStdout())
}

// runAWSKeys finds the keys of the AWS profile that it is given, for a sandbox's proxy.
func runAWSKeys(cmd *cobra.Command, args []string) error {
	if err := cobra.ExactArgs(1)(cmd, args); err != nil {
		return err
	}
	return aws.PrintKeys(cmd.Context(), cmd.OutOrStdout(), args[0])
}
