package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents/hook"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/keeper"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/internal/hint"
)

type hookFlags struct {
	gatewayFlags
	agent, home string
	timeout     config.Duration
	managed     bool
}

func newHookCommand() *cobra.Command { return new(hookFlags).command() }

func (f *hookFlags) command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook --agent NAME",
		Short: "Decide one tool call of an agent CLI, read from stdin",
		Long: "Decide one tool call of an agent CLI, read from stdin, and answer in that CLI's dialect.\n" +
			"`wombat init` has each CLI run this before every tool. Any failure refuses the call.",
		Args: cobra.ArbitraryArgs,
		RunE: f.run,
	}
	cmd.SetFlagErrorFunc(f.refuse)
	flags := cmd.Flags()
	flags.StringVar(&f.agent, "agent", "", "the CLI's `NAME`: "+strings.Join(hook.Agents(), ", "))
	flags.StringVar(&f.home, "home", "", "use `DIR` as WOMBAT_HOME, or with \"default\" none, whatever the CLI's environment says")
	flags.Var(&f.timeout, "timeout", "how long the CLI waits for the hook, if its entry changes the CLI's default")
	flags.BoolVar(&f.managed, "managed", false, "this is the hook in the CLI's managed settings, to which a user's own yields")
	f.register(cmd)
	return cmd
}

func (f *hookFlags) hookOptions(args []string) (hook.Options, error) {
	if len(args) > 0 {
		return hook.Options{}, fmt.Errorf("unexpected argument %.40q", args[0])
	}
	err := f.check()
	o := hook.Options{Agent: f.agent, Timeout: f.timeout.Duration(), Source: f.Choice, Audit: f.audit, DryRun: f.dryRun}
	o.Managed = f.managed
	if f.isSet("home") {
		o.Home = &f.home
	}
	return o, err
}

func (f *hookFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.hookOptions(args)
	if err != nil {
		return f.refuse(cmd, err)
	}
	return &cli.ExitError{Code: answerHook(cmd.Context(), options, ownCall()).Print()}
}

func ownCall() *link.Call {
	program, _ := os.Executable() // without it no keeper starts
	return link.Own(program)
}

// answerHook asks the keeper, or where there is none decides in this process.
func answerHook(ctx context.Context, options hook.Options, call *link.Call) link.Answer {
	answer, noKeeper := keeper.Ask(options, call)
	if noKeeper == nil {
		return answer
	}
	var stdout, stderr bytes.Buffer
	options = keeper.WithCall(options, call)
	options.Stdout, options.Stderr = &stdout, &stderr
	options.Runs, options.NoKeeper = new(gateway.Runs), noKeeper
	code := hook.Run(ctx, options)
	return link.Answer{Code: code, Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}
}

// refuse turns a wrong command line into the CLI's refusal.
func (f *hookFlags) refuse(cmd *cobra.Command, err error) error {
	if i := slices.Index(os.Args, "--agent"); f.agent == "" && i >= 0 && i+1 < len(os.Args) {
		f.agent = os.Args[i+1] // parsing stopped before it
	}
	options := hook.Options{Agent: f.agent, Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()}
	return &cli.ExitError{Code: hook.Refuse(options, hint.Errorf("%w\nhint: run `wombat init` to write the hook's entry", err))}
}

func newKeeperCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "keeper",
		Short:  "Answer the hooks of one agent, in the background; a hook starts it",
		Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return keeper.Serve(cmd.Context(), args, parseHook, newProxy)
		},
	}
}

// parseHook reads the arguments of a hook that runs in another process, starting with the word "hook".
func parseHook(args []string) (hook.Options, error) {
	f := new(hookFlags)
	cmd := f.command()
	if err := cmd.ParseFlags(args); err != nil {
		return hook.Options{}, err
	}
	rest := cmd.Flags().Args()
	return f.hookOptions(rest[min(1, len(rest)):])
}
