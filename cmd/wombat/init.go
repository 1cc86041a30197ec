package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/agents/setup"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/gateway/sandbox/secret"
	"github.com/wombat/wombat/keystore"
	"github.com/wombat/wombat/permission/preset"
)

type initFlags struct {
	planFlags
	sourceFlags
	preset, mode       string
	print, keepServers bool
	keepManifest       bool
	noSecrets          bool
	contain, noContain bool
	diff, importRules  bool
	system             bool
}

func newInitCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Put Wombat in front of every agent CLI on this machine",
		Long: "Write a first manifest, add Wombat's hook and MCP entry to each agent CLI, and move the CLIs'\n" +
			"own MCP servers behind Wombat. It shows a summary and asks first, and backs up each file.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.preset, "preset", "balanced", "the first manifest: `"+strings.Join(preset.Names(), "|")+"`")
	flags.StringVar(&f.Token, "token", "", "decide by the credential that `TOKEN` fetches, instead of a local manifest")
	flags.StringVar(&f.Credential, "credential", "", "decide by the signed credential in `FILE`, instead of a local manifest")
	flags.Var(&f.Refresh, "refresh", "with a token, fetch the credential again this often")
	flags.StringVar(&f.mode, "mode", string(setup.Auto), "where hooks go: `auto|direct|rulesync`; auto is rulesync if ~/.rulesync exists")
	flags.BoolVar(&f.keepServers, "keep-servers", false, "leave the CLIs' own MCP servers where they are")
	flags.BoolVar(&f.keepManifest, "keep-manifest", false, "do not bring an older preset's fixes into the manifest")
	flags.BoolVar(&f.noContain, "no-contain", false, "check agents' commands, but run them in no sandbox")
	flags.BoolVar(&f.contain, "contain", false, "run them in the sandbox again, after --no-contain")
	cmd.MarkFlagsMutuallyExclusive("contain", "no-contain")
	flags.BoolVar(&f.noSecrets, "no-secrets", false, "do not lend your logins to GitHub and to package sources to contained programs")
	flags.BoolVar(&f.print, "print", false, "print the preset, and in comments the entries for a setup by hand; change nothing")
	flags.BoolVar(&f.diff, "diff", false, "also show every line that changes")
	flags.BoolVar(&f.importRules, "import", false, "import your rules for other tools into a new manifest, without asking")
	f.registerSystem(flags)
	f.planFlags.register(cmd)
	f.changed = flags.Changed
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command) error {
	if f.system {
		return f.runSystem(cmd)
	}
	if f.isSet("root") || f.isSet("api-url") {
		return cli.Usagef("--root and --api-url need --system\nhint: for yourself, run `wombat trust ROOT_DID --api-url URL`")
	}
	dirs, cfg, err := loadConfig()
	if err != nil {
		return err
	}
	options, err := f.setupOptions(dirs, cfg)
	if err != nil {
		return err
	}
	machine, err := setup.ThisMachine(dirs)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if f.print {
		entries := "To set an agent CLI up by hand, merge these into its files.\n" + strings.TrimSuffix(setup.Entries(machine), "\n")
		_, err := fmt.Fprintf(out, "%s\n// %s\n", options.Preset, strings.ReplaceAll(display.Text(entries), "\n", "\n// "))
		return err
	}
	plan, err := setup.Init(machine, cfg, options)
	if err != nil {
		return err
	}
	if f.diff {
		fmt.Fprint(out, plan.Diff())
	}
	describeFound(out, plan)
	fmt.Fprint(out, plan.Summary())
	var rules ownRules
	if plan.NewManifest() != "" {
		rules = readOwnRules(dirs)
	}
	question := "Make these changes?"
	if len(plan.Moved) > 0 {
		question = "Make these changes, and move " + strings.Join(plan.Moved, ", ") + " behind Wombat (--keep-servers does not)?"
	}
	return f.carryOut(cmd, plan, question, func() error {
		_, err := keystore.EnsureGateway(keyPath(dirs, cfg, "")) // it signs the audit log
		err = errors.Join(err, f.offerImport(cmd, dirs, plan.NewManifest(), rules))
		if !plan.Empty() {
			fmt.Fprintln(out, "Restart the agent CLIs that are running, then check with `wombat doctor`.")
		}
		return err
	})
}

func describeFound(out io.Writer, plan *setup.Plan) {
	var titles []string
	for _, found := range plan.Found {
		titles = append(titles, found.Title)
	}
	fmt.Fprintf(out, "Agent CLIs found: %s.\n\n", cmp.Or(strings.Join(titles, ", "), "none. Run this again after installing one"))
}

func (f *initFlags) containment(dirs home.Dirs, cfg *config.Config) setup.Containment {
	var chosen *bool
	if f.contain || f.noContain {
		chosen = &f.contain
	}
	return setup.ChooseContainment(cfg, f.manifestInForce(dirs, cfg), chosen)
}

func (f *initFlags) setupOptions(dirs home.Dirs, cfg *config.Config) (setup.Options, error) {
	o := setup.Options{
		PresetChosen: f.changed("preset"), Token: strings.TrimSpace(f.Token), Refresh: f.Refresh,
		Mode: setup.Mode(strings.ToLower(strings.TrimSpace(f.mode))), KeepServers: f.keepServers,
		KeepManifest: f.keepManifest,
	}
	o.Containment = f.containment(dirs, cfg)
	if o.Containment.On && !f.noSecrets {
		o.Secrets = secret.Offers(cfg, dirs.User, os.Environ())
	}
	var known bool
	if o.Preset, known = preset.Get(strings.ToLower(strings.TrimSpace(f.preset))); !known {
		return o, cli.Usagef("there is no preset %.40q\nhint: choose one of %s", f.preset, strings.Join(preset.Names(), ", "))
	}
	if o.Mode != setup.Auto && o.Mode != setup.Direct && o.Mode != setup.Rulesync {
		return o, cli.Usagef("there is no mode %.40q\nhint: choose direct or rulesync", f.mode)
	}
	from, err := f.options(dirs, cfg)
	if err != nil || f.Token+f.Credential == "" {
		return o, err
	}
	if o.PresetChosen {
		return o, cli.Usagef("a credential brings its own manifest\nhint: drop --preset")
	}
	// Hooks that have no usable credential would deny every call.
	_, err = policy.Inspect(from)
	if err != nil && !errors.Is(err, policy.ErrNotFetched) {
		return o, fmt.Errorf("nothing was changed: %w", err)
	}
	o.Credential = from.Credential
	return o, nil
}
