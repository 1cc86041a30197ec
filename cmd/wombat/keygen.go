package main

import (
	"crypto/ed25519"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/keystore"
)

const keyUsage = "the gateway's private key is at `PATH` (default ~/.config/wombat/gateway.key)"

func newKeyCommand() *cobra.Command {
	var path string
	importer := &cobra.Command{
		Use:     "import",
		Short:   "Store a gateway key read from stdin, as PEM",
		Long:    "Store a gateway key read from stdin, for a throwaway CI runner. Another key is never replaced.",
		Example: `  printenv GATEWAY_KEY | wombat key import`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withKeyFile(cmd, path, func(path string) (ed25519.PrivateKey, error) {
				return keystore.ImportGateway(path, cmd.InOrStdin())
			})
		},
	}
	importer.Flags().StringVar(&path, "key", "", keyUsage)
	cmd := &cobra.Command{Use: "key", Short: "Manage the gateway's key, which `wombat --keygen` creates"}
	cmd.AddCommand(importer)
	return cmd
}

// withKeyFile gets the key at the path that flag, the value of --key, chooses, and prints its DID.
func withKeyFile(cmd *cobra.Command, flag string, get func(path string) (ed25519.PrivateKey, error)) error {
	dirs, cfg, err := loadConfig()
	if err != nil {
		return err
	}
	path := keyPath(dirs, cfg, flag)
	key, err := get(path)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "[wombat] Gateway did:key : %s\n[wombat] Key file        : %s\n",
		didkey.Gateway(key), display.Line(path))
	return err
}

func keyPath(dirs home.Dirs, cfg *config.Config, flag string) string {
	return policy.Choice{Key: flag}.KeyFile(dirs, cfg)
}
