package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
)

func newAuditExportCommand() *cobra.Command {
	var (
		log         logFlag
		key, output string
	)
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the whole log, signed, for checking elsewhere",
		Long: "Export joins the log's files into one and signs its end with the gateway's key.\n" +
			"If a rotated file is damaged, it starts after that file and says so.\n" +
			"Anyone with the did:key can check it: wombat audit verify --audit FILE --signer DID",
		Args: cobra.NoArgs,
		RunE: withConfig(func(cmd *cobra.Command, _ []string, dirs home.Dirs, cfg *config.Config) (err error) {
			var report audit.Report
			verifier, done := verifierWithProgress(log.path(dirs), cmd.ErrOrStderr())
			export := func(w io.Writer) (err error) {
				defer done()
				report, err = verifier.Export(cmd.Context(), w, keyPath(dirs, cfg, key))
				return err
			}
			if output == "" || output == "-" {
				output, err = "FILE", export(cmd.OutOrStdout())
			} else {
				err = writeNewFile(dirs.Abs(output), export)
			}
			if err == nil {
				printExported(cmd.ErrOrStderr(), report, output)
			}
			return err
		}),
	}
	log.register(cmd)
	cmd.Flags().StringVar(&key, "key", "", keyUsage)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to the new `FILE` instead of standard output")
	return cmd
}

func printExported(w io.Writer, report audit.Report, file string) {
	if report.Skipped != nil {
		fmt.Fprintf(w, "warning: the log is broken: %s\n", display.Line(report.Skipped.Error()))
		fmt.Fprintf(w, "warning: the export starts after that, at seq %d, and leaves out all before\n", report.FirstSeq)
	}
	verify := display.Command("wombat", "audit", "verify", "--audit", file, "--signer", report.Signer)
	fmt.Fprintf(w, "Exported %d lines. Check them anywhere with:\n  %s\n", report.Lines, display.Line(verify))
}

// writeNewFile never replaces a file, which could be an earlier export or the log itself.
func writeNewFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return hint.Errorf("%s already exists\nhint: name a new file", path)
	}
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
