package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/grants"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/convert"
)

type importFlags struct {
	manifest           manifestFlag
	print, dryRun, yes bool
}

func newImportCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Convert the rules of Claude Code, Codex, OpenCode, Gemini, agentperm or Derbent to grants",
		Long: "Convert the permission rules in each FILE to grants, show what they change, and add them to the manifest.\n" +
			"With no FILE, read each tool's own files. On a terminal it asks first. A rule that cannot be carried\n" +
			"over is listed on stderr with its line, and left stricter.",
		RunE: withDirs(f.run),
	}
	f.manifest.register(cmd)
	cmd.Flags().BoolVar(&f.print, "print", false, "write a manifest of the files alone to stdout, and change nothing")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would change")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.MarkFlagsMutuallyExclusive("print", "manifest")
	return cmd
}

func (f *importFlags) run(cmd *cobra.Command, paths []string, dirs home.Dirs) error {
	importer, err := grants.ReadRules(dirs, currentProject(dirs), paths, func(path string) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Reading", display.Line(path))
	})
	if err != nil {
		return err
	}
	if !f.print {
		return f.merge(cmd, dirs, importer)
	}
	text, notes := importer.Manifest()
	for _, s := range importer.Servers {
		notes = append(notes, convert.Note{File: s.File, Line: s.Line, Rule: "server " + s.Name,
			Why: "left out, since a manifest holds no servers; without --print it goes into config.json"})
	}
	printNotes(cmd.ErrOrStderr(), notes)
	_, err = cmd.OutOrStdout().Write(terminalSafeLines(text))
	return err
}

func terminalSafeLines(text []byte) (safe []byte) {
	for line := range bytes.Lines(text) {
		safe = fmt.Appendf(safe, "%s\n", display.JSON(bytes.TrimSuffix(line, []byte("\n"))))
	}
	return safe
}

func printNotes(w io.Writer, notes []convert.Note) {
	if len(notes) > 0 {
		fmt.Fprintln(w, "Not carried over as written:")
	}
	for _, note := range notes {
		fmt.Fprintln(w, " ", display.Line(note.String()))
	}
}

func (f *importFlags) merge(cmd *cobra.Command, dirs home.Dirs, importer *convert.Importer) error {
	path, err := f.manifest.path(dirs)
	if err != nil {
		return err
	}
	before, err := grants.ReadIfPresent(path)
	if err != nil {
		return err
	}
	var after []byte
	var notes []convert.Note
	if before == nil {
		after, notes = importer.Manifest()
	} else if after, notes, err = importer.Merge(before); err != nil {
		return hint.Errorf("%s: %w\nhint: correct it with `wombat edit`", path, err)
	}
	printNotes(cmd.ErrOrStderr(), notes)
	out := cmd.OutOrStdout()
	var servers config.ImportReport
	if importer.Servers != nil {
		if _, _, err := config.Preview(dirs, grants.AddServers(importer.Servers, &servers)); err != nil {
			return err
		}
	}
	if bytes.Equal(before, after) && servers.Added == nil {
		fmt.Fprintf(out, "Nothing to add to %s.\n", display.Line(path))
		return errors.Join(servers.Refused...)
	}
	if err := printEffect(out, path, grants.OrEmpty(before), after); err != nil {
		return err
	}
	for _, s := range servers.Added {
		fmt.Fprintf(out, "In config.json, it adds the server %s: %s\n", s.Name, display.Line(s.Server.Target()))
	}
	if f.dryRun {
		return errors.Join(servers.Refused...)
	}
	if !f.yes && cli.Declined(cmd, "Import?") {
		return hint.Errorf("nothing was imported\nhint: --print shows the grants by themselves")
	}
	if err = grants.Replace(dirs, path, before, after); err == nil && servers.Added != nil {
		err = config.Edit(dirs, grants.AddServers(importer.Servers, &servers))
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "Imported.")
	return errors.Join(servers.Refused...)
}
