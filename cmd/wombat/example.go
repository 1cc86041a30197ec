package main

import (
	_ "embed"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/keystore/atomicfile"
)

//go:embed example.json
var exampleManifest []byte

// printExample writes the example out first, since an installed binary has no files beside it.
func printExample(cmd *cobra.Command, _ []string, dirs home.Dirs) error {
	path := filepath.Join(dirs.ExampleDir(), "permissions.json")
	if err := atomicfile.Write(path, exampleManifest, 0o644); err != nil {
		return err
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), path)
	return err
}
