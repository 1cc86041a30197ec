package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/credential"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/grants"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/permission"
)

type credentialSummary struct {
	ID           string     `json:"id"`
	Issuer       didkey.DID `json:"issuer"`
	Subject      didkey.DID `json:"subject"`
	AgentID      string     `json:"agent_id"`
	Issued       time.Time  `json:"issued"`
	Expires      time.Time  `json:"expires"`
	SecondsLeft  int64      `json:"seconds_left"`
	ManifestHash string     `json:"manifest_hash"`

	Manifest *permission.Manifest `json:"manifest"`
}

func summarizeCredential(c *credential.Credential, at time.Time) *credentialSummary {
	return &credentialSummary{
		c.ID, c.Issuer, c.Subject, c.AgentID, c.Issued, c.Expires, max(0, c.Expires.Unix()-at.Unix()), c.Manifest.Hash(), c.Manifest,
	}
}

func newCredentialShowCommand() *cobra.Command {
	var flags sourceFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show [FILE]",
		Short: "Print a credential's grants and the time that it has left",
		Long:  "Print a credential's grants and the time that it has left. With no FILE, show the one in use. It opens no connection.",
		Args:  cobra.MaximumNArgs(1),
		RunE: withConfig(func(cmd *cobra.Command, args []string, dirs home.Dirs, cfg *config.Config) error {
			from, err := flags.options(dirs, cfg)
			if err != nil {
				return err
			}
			c, err := credentialToShow(cmd, from, args)
			switch {
			case err != nil:
				return err
			case asJSON:
				return cli.PrintJSON(cmd.OutOrStdout(), summarizeCredential(c, time.Now()))
			}
			return errors.Join(printCredential(cmd.OutOrStdout(), c, time.Now()), printSignedManifest(cmd.OutOrStdout(), c.Manifest))
		}),
	}
	flags.register(cmd)
	for _, unused := range []string{"manifest", "refresh", "live-reload"} {
		cmd.Flags().Lookup(unused).Hidden = true
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func credentialToShow(cmd *cobra.Command, o policy.Options, args []string) (*credential.Credential, error) {
	switch {
	case len(args) > 0:
		return readSigned(cmd, args[0], o)
	case o.Credential != "":
		return readSigned(cmd, o.Credential, o)
	case o.Token == "":
		return nil, cli.Usagef("no credential is in use\nhint: run `wombat credential show FILE`")
	}
	snapshot, err := grants.InForce(o)
	if err != nil {
		return nil, err
	}
	return snapshot.Credential, nil
}

// readSigned warns if the credential's root is not trusted.
func readSigned(cmd *cobra.Command, path string, o policy.Options) (*credential.Credential, error) {
	data, err := readCredentialArgument(cmd, path)
	if err != nil {
		return nil, err
	}
	c, err := verifyUnderOwnRoot(data)
	if roots, _ := o.Roots(); err == nil && !slices.Contains(roots, c.Issuer) {
		fmt.Fprintln(cmd.ErrOrStderr(), "wombat: warning: its root is not trusted here, so anyone could have made this credential")
	}
	return c, err
}

// verifyUnderOwnRoot shows only that a credential is as its signer left it: good for reading, never for deciding.
func verifyUnderOwnRoot(data []byte) (*credential.Credential, error) {
	claimed, err := credential.ParseInsecure(data)
	if err != nil {
		return nil, err
	}
	return credential.Verify(data, credential.Expect{Roots: []didkey.DID{claimed.Issuer}, AnySubject: true, At: claimed.Issued})
}

func printCredential(out io.Writer, c *credential.Credential, at time.Time) error {
	return cli.PrintTable(out, [][]string{
		{"Credential:", c.ID},
		{"Agent:", c.AgentID},
		{"Gateway:", c.Subject.String()},
		{"Root:", c.Issuer.String()},
		{"Starts:", c.Issued.Format(time.RFC3339)},
		{"Expires:", fmt.Sprintf("%s (%s)", c.Expires.Format(time.RFC3339), credentialTimeLeft(c, at))},
		{"Grants:", strconv.Itoa(len(c.Manifest.Grants))},
	})
}

func credentialTimeLeft(c *credential.Credential, at time.Time) string {
	const day = 24 * 60 * 60
	switch seconds := c.Expires.Unix() - at.Unix(); {
	case !at.Before(c.Expires):
		return "expired"
	case at.Before(c.Issued):
		return "not valid yet"
	case seconds > 3*day:
		return fmt.Sprintf("%d days left", seconds/day)
	default:
		return config.Duration(time.Duration(seconds)*time.Second).String() + " left"
	}
}

func printSignedManifest(out io.Writer, m *permission.Manifest) error {
	fallback := "umask " + m.Umask.String()
	if m.Sudo.Enabled {
		fallback += ", and the rest asks (sudo)"
	}
	rows := [][]string{{}}
	for _, grant := range m.Grants {
		rows = append(rows, []string{grant.String(), cmp.Or(strings.TrimSpace(grant.Comment), "-")})
	}
	for _, budget := range m.Budgets {
		rows = append(rows, []string{"budget " + budget.String()})
	}
	for _, setting := range m.Gateway.Lines() {
		rows = append(rows, []string{"gateway: " + setting})
	}
	return cli.PrintTable(out, append(rows, []string{fallback}))
}
