package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/agents/hook"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

type explainFlags struct {
	sourceFlags
	tool, args, request, as, agent, cwd, expect string
	asJSON                                      bool
}

func newExplainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain (--tool SERVER__TOOL [--args JSON] | --request 'METHOD URL')",
		Short: "Show how a call would be decided, without making it",
		Long: "Show how a call would be decided. It starts no server and writes no audit line.\n" +
			"With a token it fetches the credential, and offline it answers from the stored copy.\n" +
			"Built-in tools are native__Bash, native__Read and so on, with Claude Code's argument names.",
		Example: `  wombat explain --tool native__Bash --args '{"command":"git push origin main"}' --expect deny
  wombat explain --request 'POST https://api.github.com/repos/acme/api/issues'`,
		Args: cobra.NoArgs,
		RunE: withConfig(f.run),
	}
	f.register(cmd)
	flags := cmd.Flags()
	for _, unused := range []string{"refresh", "live-reload"} {
		flags.Lookup(unused).Hidden = true
	}
	flags.StringVar(&f.tool, "tool", "", "the tool's `NAME`, as in github__push_files")
	flags.StringVar(&f.args, "args", "{}", "its arguments as a `JSON` object, or - to read them from stdin")
	flags.StringVar(&f.request, "request", "", "in place of a tool, a contained program's request: its `METHOD URL`, or CONNECT HOST:PORT")
	flags.StringVar(&f.as, "as", "", "with --request, the AWS profile or Kubernetes context that it is sent with, if not the usual `NAME`")
	cmd.MarkFlagsMutuallyExclusive("as", "tool")
	cmd.MarkFlagsMutuallyExclusive("request", "tool")
	cmd.MarkFlagsMutuallyExclusive("request", "args")
	flags.StringVar(&f.agent, "agent", "",
		"the calling agent's `NAME`, as in claude or claude/Explore; without it, grants for named agents only restrict")
	flags.StringVar(&f.cwd, "cwd", ".", "the `DIR` that the agent was started in")
	flags.StringVar(&f.expect, "expect", "", "exit 1 unless the decision is this `VERDICT`: allow, ask or deny")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, _ []string, dirs home.Dirs, cfg *config.Config) error {
	expected, err := permission.ParseVerdict(f.expect)
	if err != nil && cmd.Flags().Changed("expect") {
		return cli.Usagef("--expect: %w", err)
	}
	var call gateway.Call
	if f.request == "" {
		if call, err = f.toolCall(cmd.InOrStdin()); err != nil {
			return err
		}
	}
	g, err := f.inspectGateway(cmd.Context(), dirs, cfg, f.cwd)
	if err != nil {
		return err
	}
	defer g.Close()
	if _, _, err := g.Current(); err != nil {
		return err
	}
	if f.request != "" {
		if call, err = f.requestCall(g); err != nil {
			return err
		}
	}
	explanation := g.Explain(call)
	if f.asJSON {
		err = cli.PrintJSON(cmd.OutOrStdout(), explanation)
	} else {
		printExplanation(cmd.OutOrStdout(), explanation)
	}
	if f.expect != "" && explanation.Decision != expected {
		err = errors.Join(err, fmt.Errorf("expected %s, but the decision is %s", expected, explanation.Decision))
	}
	return err
}

func (f *explainFlags) toolCall(stdin io.Reader) (gateway.Call, error) {
	args := []byte(f.args)
	if f.args == "-" {
		var err error
		if args, err = io.ReadAll(stdin); err != nil {
			return gateway.Call{}, err
		}
	}
	call, refusal := resolve.NewCall(f.tool, args)
	if call.Server == "" || call.Tool == "" {
		return gateway.Call{}, cli.Usagef("--tool: %w", refusal)
	}
	call.Agent, call.Sandbox = f.agent, hook.SandboxOf(f.agent)
	if strings.HasPrefix(call.Server, "plugin_") { // in a tool's name, that is how Claude Code spells plugin:PLUGIN:NAME
		call.Resolver = agents.Resolver(strings.ReplaceAll(call.Server, "_", ":"), config.Server{})
	}
	return gateway.Call{Call: call, Refusal: refusal}, nil
}

func (f *explainFlags) requestCall(g *gateway.Gateway) (gateway.Call, error) {
	const example = "as in 'GET https://example.com/page'"
	words := strings.Fields(f.request)
	if len(words) != 2 {
		return gateway.Call{}, cli.Usagef("--request: give a method and a URL, %s", example)
	}
	proxy, err := newProxy(g)
	if err != nil {
		return gateway.Call{}, err
	}
	defer proxy.Close()
	call, err := proxy.Call(f.agent, f.as, strings.ToUpper(words[0]), words[1])
	if err != nil {
		return call, cli.Usagef("--request: %w\nhint: write it in full, %s", err, example)
	}
	return call, nil
}

func printExplanation(out io.Writer, e *check.Explanation) {
	fmt.Fprintf(out, "%s\n%s\n", e.Decision, display.Text(e.Reason))
	for _, a := range e.Accesses {
		fmt.Fprintf(out, "\n%-5s  %s\n       %s\n", a.Verdict, display.Line(a.String()), display.Line(a.Ground))
		for _, cover := range a.Covering {
			fmt.Fprintf(out, "       - %s: %s\n", display.Line(cover.Grant.String()), display.Line(cover.Role))
		}
	}
	if len(e.Notes) > 0 {
		fmt.Fprintln(out)
	}
	for _, note := range e.Notes {
		fmt.Fprintln(out, display.Line(note))
	}
}
