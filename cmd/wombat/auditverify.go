package main

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/home"
)

func newAuditVerifyCommand() *cobra.Command {
	var (
		log    logFlag
		expect audit.Expect
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check that no line was edited, moved, inserted or removed",
		Long:  "Verify exits 0 with the count of lines and the head hash, or 1 with the first broken line.",
		Args:  cobra.MaximumNArgs(1),
		RunE: withDirs(func(cmd *cobra.Command, args []string, dirs home.Dirs) error {
			if len(args) == 1 && log != "" {
				return cli.Usagef("two logs were named\nhint: give FILE or --audit FILE")
			} else if len(args) == 1 {
				log = logFlag(args[0])
			}
			if err := normalizeExpect(cmd, &expect); err != nil {
				return err
			}
			verifier, done := verifierWithProgress(log.path(dirs), cmd.ErrOrStderr())
			report, err := verifier.Verify(cmd.Context(), expect)
			done()
			if asJSON {
				return errors.Join(err, cli.PrintJSON(cmd.OutOrStdout(), verifyResult{err == nil, report}))
			}
			if err == nil {
				printReport(cmd.OutOrStdout(), report)
			}
			return err
		}),
	}
	log.register(cmd)
	cmd.Flags().StringVar(&expect.Head, "head", "", "fail unless a line has this `HASH`, which an earlier verify printed")
	cmd.Flags().StringVar(&expect.Signer, "signer", "", "fail unless the gateway with this `DID` signed the end of the export")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

type verifyResult struct {
	OK bool `json:"ok"`
	audit.Report
}

// normalizeExpect refuses an empty value too: an unset variable in a script must not switch a check off.
func normalizeExpect(cmd *cobra.Command, expect *audit.Expect) error {
	if cmd.Flags().Changed("head") {
		head, err := hex.DecodeString(strings.TrimSpace(expect.Head))
		if err != nil || len(head) != sha256.Size {
			return cli.Usagef("--head %q is not a hash\n"+
				"hint: give the 64 hexadecimal digits that `wombat audit verify` printed", expect.Head)
		}
		expect.Head = hex.EncodeToString(head)
	}
	if cmd.Flags().Changed("signer") {
		did, err := didkey.ParseGateway(expect.Signer)
		if err != nil {
			return cli.Usagef("--signer: %w", err)
		}
		expect.Signer = did.String()
	}
	return nil
}

func printReport(w io.Writer, r audit.Report) {
	fmt.Fprintf(w, "ok: %d lines, head %s\n", r.Lines, r.Head)
	if r.Signer != "" {
		fmt.Fprintf(w, "signed by %s at %s, with %d lines since\n", r.Signer, r.SignedAt.Format(time.RFC3339), r.Unsigned)
	}
	if r.FirstSeq > 1 {
		fmt.Fprintf(w, "note: it starts at seq %d; the rotated files before that are not here\n", r.FirstSeq)
	}
	if r.Torn > 0 {
		fmt.Fprintf(w, "note: torn lines recorded after a crash: %d\n", r.Torn)
	}
	if r.Lost > 0 {
		fmt.Fprintf(w, "note: times that a running gateway found its earlier lines gone: %d\n", r.Lost)
	}
}

// verifierWithProgress reports on a run that takes long enough to wonder about. Call done when it ends.
func verifierWithProgress(path string, w io.Writer) (v *audit.Verifier, done func()) {
	end, pause := "\n", time.Second
	if cli.IsTerminal(w) {
		end, pause = "\r", 100*time.Millisecond
	}
	next, shown := time.Now().Add(200*time.Millisecond), 0
	v = audit.NewVerifier(path)
	v.Progress = func(read, total int64) {
		now := time.Now()
		if now.After(next) {
			shown, _ = fmt.Fprintf(w, "verifying: %d%% of %d MiB%s", 100*read/total, total>>20, end)
			next = now.Add(pause)
		}
	}
	return v, func() {
		if shown > 0 && end == "\r" {
			fmt.Fprintf(w, "%*s\r", shown, "")
		}
	}
}
