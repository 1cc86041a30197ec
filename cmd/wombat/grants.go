package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/approval"
)

func newGrantsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "grants",
		Short: "List the approvals that are remembered",
		Args:  cobra.NoArgs,
		RunE: withQueue(func(cmd *cobra.Command, _ []string, queue *approval.Queue) error {
			all, err := queue.ListRemembered()
			if err != nil {
				return err
			}
			rows := [][]string{{"ID", "AGENT", "MAY", "UNTIL", "PROJECT"}}
			for _, r := range all {
				rows = append(rows, []string{r.ID, r.Agent, r.Covers(), r.Until(), r.Project})
			}
			return cli.PrintList(cmd.OutOrStdout(), asJSON, all, rows, "No approval is remembered.")
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func newRevokeCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "revoke {ID... | --all}",
		Short: "Forget remembered approvals, so that the next such call asks again",
		RunE: withQueue(func(cmd *cobra.Command, ids []string, queue *approval.Queue) error {
			if all == (len(ids) > 0) {
				return cli.Usagef("give either ids or --all\nhint: `wombat grants` lists the ids")
			}
			if all {
				n, err := queue.RevokeAll()
				if err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), "revoked all (%d)\n", n)
				}
				return err
			}
			for _, id := range ids {
				if err := queue.Revoke(id); err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), "revoked", id)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "forget every one")
	return cmd
}
