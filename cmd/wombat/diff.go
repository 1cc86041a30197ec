package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/jsonc"
)

func newDiffCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what access one manifest or credential gains and loses against another",
		Long: "Show what access NEW gains and loses against OLD. Each is a manifest or a credential.\n" +
			"Exit 0 if nothing widens, 1 if anything may, and 2 if a file cannot be read.\n" +
			"A credential's signature must hold; whether to trust its root is for `wombat credential verify`.",
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			before, beforeErr := readPolicy(cmd, paths[0])
			after, afterErr := readPolicy(cmd, paths[1])
			if err := errors.Join(beforeErr, afterErr); err != nil {
				return &cli.ExitError{Code: 2, Err: err}
			}
			changes := permission.Review(before, after)
			if !asJSON {
				printReview(cmd.OutOrStdout(), changes)
			} else if err := cli.PrintJSON(cmd.OutOrStdout(), changes); err != nil {
				return err
			}
			if slices.ContainsFunc(changes, func(c permission.Change) bool { return c.Widens }) {
				return &cli.ExitError{Code: 1}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// readPolicy reads a manifest, by itself or inside a credential. It reads the file once, since it may be a pipe.
func readPolicy(cmd *cobra.Command, path string) (*permission.Manifest, error) {
	data, err := readCredentialArgument(cmd, path)
	if err != nil {
		return nil, err
	}
	if doc, err := jsonc.Open(data); err == nil && doc.Get("@context") != nil {
		signed, err := verifyUnderOwnRoot(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return signed.Manifest, nil
	}
	m, err := permission.ParseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}
