package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/credential/issuer"
	"github.com/wombat/wombat/credential/issuer/store"
)

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the agents of every team", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return withDatabase(cmd, mustExist, func(cmd *cobra.Command, _ []string, service issuer.Issuer) error {
		teams, err := service.Teams(cmd.Context())
		if err != nil {
			return err
		}
		type listed struct {
			store.Agent
			Team string `json:"team"`
		}
		var all []listed
		rows := [][]string{{"AGENT", "NAME", "TEAM", "STATE", "POLICY", "EXPIRES", "LAST FETCH"}}
		for _, team := range teams {
			agents, err := service.Agents(cmd.Context(), team.ID, store.Filter{})
			if err != nil {
				return err
			}
			for _, a := range agents {
				all = append(all, listed{a, team.Name})
				rows = append(rows, []string{a.ID, a.Name, team.Name, string(a.State), cmp.Or(a.Policy, "-"),
					timeCell(a.Expires), timeCell(a.LastFetch)})
			}
		}
		const none = "No agents yet. Add one in the pages, or with `wombat-issuer issue`."
		return cli.PrintList(cmd.OutOrStdout(), *asJSON, all, rows, none)
	})
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format(time.RFC3339)
}
