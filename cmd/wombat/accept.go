package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/internal/hint"
)

func newAcceptCommand() *cobra.Command {
	var manifest string
	var yes bool
	cmd := &cobra.Command{
		Use:   "accept",
		Short: "Review a changed manifest, and let running agents use it",
		Long: "Show what has changed in each local manifest that agents have been using, and let running\n" +
			"gateways and hooks adopt it. On a terminal it asks first.",
		Args: cobra.NoArgs,
		RunE: withDirs(func(cmd *cobra.Command, _ []string, dirs home.Dirs) (err error) {
			paths := []string{dirs.Abs(manifest)}
			if manifest == "" {
				paths = policy.Locked(dirs)
			}
			if len(paths) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "Nothing to accept: no agent has been using a local manifest.")
			}
			for _, path := range paths {
				err = errors.Join(err, acceptManifest(cmd, dirs, path, yes))
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&manifest, "manifest", "", "accept only the manifest at `PATH`")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func acceptManifest(cmd *cobra.Command, dirs home.Dirs, path string, yes bool) error {
	review, err := policy.NewReview(dirs, path)
	if err != nil {
		return err
	}
	out, name := cmd.OutOrStdout(), display.Line(path)
	if !review.Changed {
		fmt.Fprintf(out, "%s has not changed.\n", name)
		return review.Accept() // for an agent so old that its version is no longer on record
	}
	fmt.Fprintf(out, "%s has changed:\n", name)
	printReview(out, review.Changes)
	if len(review.Earlier) > 0 {
		fmt.Fprintln(out, "An agent that started on an older version also:")
		printReview(out, review.Earlier)
	}
	if !yes && cli.Declined(cmd, "Accept?") {
		return hint.Errorf("%s was not accepted, so its running agents stay locked\n"+
			"hint: undo the change, or correct it and run `wombat accept` again", path)
	}
	if err := review.Accept(); err != nil {
		return err
	}
	fmt.Fprintln(out, "Accepted. Running gateways and hooks use it from their next call.")
	return nil
}
