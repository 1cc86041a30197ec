package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/sandbox/secret"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/jsonc"
)

func newSecretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Lend credentials to contained programs, which never see them",
		Long: "Say where a credential comes from and which hosts it is for. A contained program finds a\n" +
			"placeholder in the variable of the secret's name. No command here takes or prints a value.",
		Args: cobra.NoArgs,
		RunE: withConfig(listSecrets),
	}
	cmd.AddCommand(newSecretAddCommand(),
		&cobra.Command{
			Use: "list", Aliases: []string{"ls"}, Short: "List the secrets, with their sources and hosts",
			Args: cobra.NoArgs, RunE: cmd.RunE,
		},
		&cobra.Command{
			Use: "test [NAME...]", Short: "Check that the sources of some secrets, or of all, give a value",
			RunE: withConfig(testSecrets),
		},
		&cobra.Command{
			Use: "remove NAME", Aliases: []string{"rm"}, Short: "Forget a secret; its source is left alone",
			Args: cobra.ExactArgs(1), RunE: withConfig(removeSecret),
		})
	return cmd
}

func newSecretAddCommand() *cobra.Command {
	var entry config.Secret
	cmd := &cobra.Command{
		Use:   "add NAME --host HOST [--env VARIABLE | --file PATH | --command COMMAND | --packages URL]",
		Short: "Add a secret; with no source given, it comes from the variable NAME",
		Example: "  wombat secret add STRIPE_KEY --host api.stripe.com\n" +
			"  wombat secret add GH_TOKEN --command 'gh auth token' --host github.com --host api.github.com",
		Args: cobra.ExactArgs(1),
		RunE: withConfig(func(cmd *cobra.Command, args []string, dirs home.Dirs, _ *config.Config) error {
			return addSecret(cmd, dirs, strings.TrimSpace(args[0]), entry)
		}),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&entry.Hosts, "host", nil, "a `HOST` that it may go to, as in api.stripe.com or *.example.com")
	flags.StringVar(&entry.Env, "env", "", "take it from this `VARIABLE` of the agent's environment")
	flags.StringVar(&entry.File, "file", "", "take it from the file at `PATH`, which no agent can then read")
	flags.StringVar(&entry.Command, "command", "", "take it from the output of this shell `COMMAND`")
	flags.StringVar(&entry.Packages, "packages", "", "take it from your settings for the package source at `URL`")
	flags.Var(&entry.Lifetime, "lifetime", "use the command's output for this long (default 5m)")
	flags.StringSliceVar(&entry.Headers, "header", nil, "let it stand only in the header `NAME`")
	cmd.MarkFlagsMutuallyExclusive("env", "file", "command", "packages")
	return cmd
}

func addSecret(cmd *cobra.Command, dirs home.Dirs, name string, entry config.Secret) error {
	if entry.File != "" {
		entry.File = dirs.Abs(entry.File)
	}
	if entry.Env+entry.File+entry.Command+entry.Packages == "" {
		entry.Env = name
	}
	// The name is not repeated, since people type NAME=value here.
	if !config.IsSecretName(name) {
		return cli.Usagef("a secret is named with capitals, digits and _, as in STRIPE_KEY\n" +
			"hint: give its name alone, never its value")
	}
	if len(entry.Hosts) == 0 {
		return cli.Usagef("a secret needs the hosts that it is for\nhint: add one, as in --host api.stripe.com")
	}
	err := config.Edit(dirs, func(doc *jsonc.Document, current *config.Config) error {
		if _, exists := current.Secrets[name]; exists {
			return hint.Errorf("there is a secret %s already\nhint: run `wombat secret remove %[1]s` first", name)
		}
		return doc.Set(entry, config.SecretPath(name)...)
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Added %s. New runs can use it if the manifest has:\n  %s\n",
			name, secret.Grant(name).JSON())
	}
	return err
}

func listSecrets(cmd *cobra.Command, _ []string, _ home.Dirs, cfg *config.Config) error {
	rows := [][]string{{"NAME", "SOURCE", "HOSTS"}}
	for _, name := range cfg.SecretNames() {
		entry := cfg.Secrets[name]
		rows = append(rows, []string{name, describeSource(entry), strings.Join(entry.Hosts, ", ")})
	}
	const none = "There is no secret. Add one with `wombat secret add NAME --host HOST`."
	return cli.PrintList(cmd.OutOrStdout(), false, nil, rows, none)
}

func describeSource(entry config.Secret) string {
	switch {
	case entry.Env != "":
		return "variable " + entry.Env
	case entry.File != "":
		return "file " + entry.File
	case entry.Packages != "":
		return "your settings for " + entry.Packages
	}
	lifetime := cmp.Or(entry.Lifetime, config.Duration(secret.DefaultLifetime))
	return fmt.Sprintf("command %s, every %v", entry.Program(), lifetime)
}

func testSecrets(cmd *cobra.Command, names []string, dirs home.Dirs, cfg *config.Config) error {
	if len(names) == 0 {
		names = cfg.SecretNames()
	}
	if len(names) == 0 {
		return listSecrets(cmd, nil, dirs, cfg)
	}
	store := secret.Open(cfg, dirs.User, dirs.Abs("."), os.Environ())
	var faults []error
	for _, name := range names {
		err := knownSecret(cfg, name)
		if err == nil {
			err = store.Test(cmd.Context(), name)
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "%s has a value.\n", name)
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func removeSecret(cmd *cobra.Command, args []string, dirs home.Dirs, _ *config.Config) error {
	name := strings.TrimSpace(args[0])
	err := config.Edit(dirs, func(doc *jsonc.Document, current *config.Config) error {
		doc.Remove(config.SecretPath(name)...)
		return knownSecret(current, name)
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Removed %s. An agent that is running can use it until it restarts.\n", name)
	}
	return err
}

func knownSecret(cfg *config.Config, name string) error {
	if _, exists := cfg.Secrets[name]; !exists {
		return hint.Errorf("there is no secret %.40q\nhint: `wombat secret list` shows them", name)
	}
	return nil
}
