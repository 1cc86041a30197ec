package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/jsonc"
)

func newTrustCommand() *cobra.Command {
	var apiURL string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "trust [ROOT_DID]",
		Short: "Trust a root, whose credentials this machine then accepts, or list the roots",
		Example: "  wombat trust did:key:zUC7... --api-url https://issuer.example.com\n" +
			"  wombat trust list\n  wombat trust remove did:key:zUC7...",
		Args: cobra.MaximumNArgs(1),
		RunE: withConfig(func(cmd *cobra.Command, args []string, dirs home.Dirs, cfg *config.Config) error {
			switch {
			case len(args) > 0:
				return addTrust(cmd, dirs, cfg, args[0], apiURL)
			case apiURL != "":
				return cli.Usagef("--api-url needs a root\nhint: run `wombat trust ROOT_DID --api-url URL`")
			}
			return listTrust(cmd, cfg, asJSON)
		}),
	}
	add := &cobra.Command{Use: "add ROOT_DID", Short: "Trust a root, as `wombat trust ROOT_DID` does",
		Args: cobra.ExactArgs(1), RunE: cmd.RunE}
	for _, adder := range []*cobra.Command{cmd, add} {
		adder.Flags().StringVar(&apiURL, "api-url", "", "the `URL` of the issuer that serves this root's credentials")
	}
	list := &cobra.Command{
		Use: "list", Short: "List the trusted roots", Args: cobra.NoArgs,
		RunE: cmd.RunE,
	}
	for _, lister := range []*cobra.Command{cmd, list} {
		lister.Flags().BoolVar(&asJSON, "json", false, "list as a JSON array")
	}
	cmd.AddCommand(add, list, &cobra.Command{
		Use: "remove ROOT_DID", Aliases: []string{"rm"}, Short: "Stop trusting a root", Args: cobra.ExactArgs(1),
		RunE: withConfig(removeTrust),
	})
	return cmd
}

func addTrust(cmd *cobra.Command, dirs home.Dirs, cfg *config.Config, did, apiURL string) error {
	root, err := didkey.ParseRoot(did)
	if err != nil {
		return err
	}
	entry := config.Trust{Root: root.String()}
	if cmd.Flags().Changed("api-url") {
		if entry.APIURL, err = fetch.ParseAPIURL(apiURL); err != nil {
			return err
		}
	}
	if err := cfg.System.CheckTrust(entry); err != nil {
		return err
	}
	return pinRoot(cmd, dirs, entry)
}

func pinRoot(cmd *cobra.Command, dirs home.Dirs, entry config.Trust) error {
	err := config.Edit(dirs, func(doc *jsonc.Document, current *config.Config) error {
		i := slices.IndexFunc(current.Trust, func(t config.Trust) bool { return t.Root == entry.Root })
		if i < 0 {
			return doc.Append(entry, "trust")
		}
		entry.APIURL = cmp.Or(entry.APIURL, current.Trust[i].APIURL)
		if entry == current.Trust[i] {
			return nil
		}
		return doc.Set(entry.APIURL, "trust", jsonc.Index(i), "api_url")
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Trusted root: %s\nIts issuer:   %s\n", entry.Root,
			display.Line(cmp.Or(entry.APIURL, "none; --token needs one, given with --api-url")))
	}
	return err
}

func removeTrust(cmd *cobra.Command, args []string, dirs home.Dirs, cfg *config.Config) error {
	if cfg.System != nil {
		return config.ErrSystemTrust
	}
	root := strings.TrimSpace(args[0])
	err := config.Edit(dirs, func(doc *jsonc.Document, current *config.Config) error {
		found := false
		for i, t := range slices.Backward(current.Trust) {
			if t.Root == root {
				found = doc.Remove("trust", jsonc.Index(i))
			}
		}
		if !found {
			return hint.Errorf("%s is not a trusted root\nhint: `wombat trust list` shows them", root)
		}
		return nil
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Removed %s\nA gateway that is running trusts it until it restarts.\n", display.Line(root))
	}
	return err
}

func listTrust(cmd *cobra.Command, cfg *config.Config, asJSON bool) error {
	rows := [][]string{{"ISSUER", "ROOT"}}
	for _, t := range cfg.Trust {
		rows = append(rows, []string{cmp.Or(t.APIURL, "-"), t.Root})
	}
	return cli.PrintList(cmd.OutOrStdout(), asJSON, cfg.Trust, rows,
		"No root is trusted. Add one with `wombat trust ROOT_DID --api-url URL`.")
}
