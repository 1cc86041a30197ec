package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/grants"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

type allowFlags struct {
	viewerFlags
	narrowing   grants.Narrowing
	in, agent   string
	options     []string
	yes, dryRun bool
}

func newAllowCommand() *cobra.Command {
	var flags allowFlags
	cmd := &cobra.Command{
		Use:   "allow (RESOURCE [MODE] | SEQ)",
		Short: "Allow a resource, or what a logged call lacked",
		Long: "Add a grant to the manifest. MODE is the letters to add, such as rw. It is x for a command or a tool\n" +
			"and r for anything else, unless you give it. The other letters stay as they were.\n" +
			"With a number from `wombat audit`, add the narrowest grant that allows that call.\n" +
			"On a terminal it asks first. Elsewhere it asks only about a grant that is very wide,\n" +
			"or that makes an exception to a ---- grant.",
		Example: `  wombat allow shell/docker/build --in .
  wombat allow filesystem/~/notes rw`,
		Args: cobra.RangeArgs(1, 2),
		RunE: withConfig(flags.run),
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.in, "in", "", "allow RESOURCE only in the project that holds `DIR`")
	cmd.Flags().StringVar(&flags.agent, "agent", "", "allow RESOURCE only to the agent with this `NAME`")
	cmd.Flags().StringSliceVar(&flags.options, "options", nil,
		"allow a command only with one of these `OPTIONS`, as inline code needs")
	cmd.Flags().StringVar(&flags.narrowing.Resource, "resource", "",
		"with SEQ, spell out a shell/ or web/ `RESOURCE` that the log cut short")
	cmd.Flags().BoolVar(&flags.narrowing.ThisAgent, "this-agent", false, "with SEQ, grant it only to the agent that made the call")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only show the grant")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return cli.Usagef("%w\nhint: write MODE without dashes, as in x or rw; `wombat allow --help` lists the options", err)
	})
	return cmd
}

func (f *allowFlags) run(cmd *cobra.Command, args []string, dirs home.Dirs, cfg *config.Config) error {
	seq, err := strconv.ParseUint(strings.Trim(args[0], " #"), 10, 64)
	isCall := err == nil
	switch {
	case isCall && (len(args) > 1 || f.in != "" || f.agent != "" || f.options != nil):
		return cli.Usagef("MODE, --in, --agent and --options go with a resource, not with a call's number")
	case isCall:
		return f.allowCall(cmd, seq, dirs, cfg)
	case f.narrowing != grants.Narrowing{}:
		return cli.Usagef("--resource and --this-agent go with a call's number, not with a resource")
	}
	want, err := f.wanted(args, dirs)
	if err != nil {
		return err
	}
	policy, err := f.find(dirs, cfg, "")
	if err != nil {
		return err
	}
	proposal, err := grants.ForResource(policy.Manifest, dirs.User, want)
	if errors.Is(err, permission.ErrWouldNarrow) {
		return hint.Errorf("%w\nhint: leave --in out, or name something narrower", err)
	}
	if err != nil {
		return cli.Usagef("%w\nhint: %s", err, resourceHint)
	}
	return f.add(cmd, dirs, policy, proposal)
}

const resourceHint = "give a resource such as shell/docker/build or web/example.com, or a number from `wombat audit`"

// wanted reads RESOURCE, MODE and the options that narrow them.
func (f *allowFlags) wanted(args []string, dirs home.Dirs) (want permission.Grant, err error) {
	want.Resource = strings.TrimRight(strings.TrimSpace(args[0]), "/")
	namespace, _, hasMore := strings.Cut(want.Resource, "/")
	// A plugin's namespace cannot be told from a typing error, but it has no dot, space or tilde.
	if !slices.Contains(permission.Namespaces(), namespace) && (!hasMore || namespace == "" || strings.ContainsAny(namespace, ".~: ")) {
		return want, cli.Usagef("%q is not a resource or a call's number\nhint: %s", args[0], resourceHint)
	}
	want.Mode = permission.UsualMode(want.Resource)
	if len(args) > 1 {
		if want.Mode, err = permission.ParseLetters(args[1]); err != nil {
			return want, cli.Usagef("%w", err)
		}
	}
	if f.agent != "" {
		want.Agents = []string{f.agent}
	}
	if len(f.options) > 0 && namespace != "shell" && namespace != "outside" {
		return want, cli.Usagef("--options goes with a command, such as shell/python3")
	}
	when := permission.When{Options: f.options}
	if f.in != "" {
		if _, err := os.ReadDir(dirs.Abs(f.in)); err != nil {
			return want, cli.Usagef("--in: %w", err)
		}
		project := permission.Tilde(projectOf(dirs, f.in), resolve.FromOS(dirs.User))
		when.Project = permission.ProjectDir(project)
	}
	if f.in != "" || len(f.options) > 0 {
		want.When = &when
	}
	return want, nil
}

func (f *allowFlags) allowCall(cmd *cobra.Command, seq uint64, dirs home.Dirs, cfg *config.Config) error {
	call, err := audit.Find(f.log.path(dirs), seq)
	if err != nil {
		return err
	}
	policy, err := f.find(dirs, cfg, call.Manifest)
	if err != nil {
		return err
	}
	if call.CredentialID != "" && policy.CredentialID == "" && !f.source.given() {
		return hint.Errorf("call %d was decided by a signed credential\n"+
			"hint: give the manifest that it was signed from with --manifest, then sign that again", seq)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, formatCall(call))
	proposals, err := grants.ForCall(policy.Manifest, dirs.User, call, f.narrowing)
	if errors.Is(err, grants.ErrAllowed) {
		fmt.Fprintf(out, "Nothing to add: %v.\n", err)
		return nil
	}
	if err != nil {
		return fmt.Errorf("no grant can allow call %d: %w", seq, err)
	}
	fmt.Fprintln(out, "\nIt needs:")
	return f.add(cmd, dirs, policy, proposals...)
}

// add writes the grants only into the very text that the preview was made from.
func (f *allowFlags) add(cmd *cobra.Command, dirs home.Dirs, to *policy.Snapshot, proposals ...grants.Proposal) error {
	for _, proposal := range proposals {
		printProposal(cmd.OutOrStdout(), proposal)
	}
	if to.CredentialID != "" {
		return hint.Errorf("a signed credential cannot be edited here\n" +
			"hint: add this to the policy at your issuer, or to the manifest that you sign")
	}
	path := to.Path
	before, err := os.ReadFile(path)
	after, needsConsent := before, false
	for _, proposal := range proposals {
		if err == nil {
			after, err = permission.SetGrant(after, proposal.Grant)
		}
		needsConsent = needsConsent || proposal.Wider != "" || proposal.LiftsBan()
	}
	if err == nil {
		err = printGains(cmd.OutOrStdout(), path, before, after, proposals)
	}
	if err != nil || f.dryRun {
		return err
	}
	if !f.yes && (needsConsent || cli.Interactive(cmd)) && !cli.Confirm(cmd, "Add it?") {
		return hint.Errorf("nothing was added\nhint: --yes adds it as shown, and `wombat allow --help` says how to narrow it")
	}
	err = grants.Replace(dirs, path, before, after)
	if err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), "Added.")
	}
	return err
}

// printGains leaves out what a comparison of any two manifests must suspect of the letters that were not added:
// a proposal repeats those as they were.
func printGains(out io.Writer, path string, before, after []byte, proposals []grants.Proposal) error {
	changes, err := diffTexts(before, after)
	if err != nil {
		return err
	}
	var added permission.Mode
	for _, proposal := range proposals {
		added |= proposal.Adds
	}
	changes = slices.DeleteFunc(changes, func(c permission.Change) bool {
		return c.Possible && strings.HasPrefix(c.Resource, "filesystem/") && (!c.Widens || c.Mode&added == 0)
	})
	fmt.Fprintf(out, "\nIn %s, that changes:\n", display.Line(path))
	if len(changes) == 0 {
		fmt.Fprintln(out, "  nothing: the manifest allows it already")
	} else {
		printReview(out, changes)
	}
	if slices.ContainsFunc(proposals, grants.Proposal.MayNarrowAProject) {
		fmt.Fprintln(out, "In a project that holds this path, the grant also takes the place of the project's own letters.")
	}
	return nil
}
