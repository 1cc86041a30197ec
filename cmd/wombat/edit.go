package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/grants"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
)

type editFlags struct {
	manifest     manifestFlag
	from         string
	project, yes bool
}

func newEditCommand() *cobra.Command {
	var f editFlags
	cmd := &cobra.Command{
		Use:   "edit",
		Short: "Edit the manifest, and see what widens before it is saved",
		Long: "Open a copy of the manifest in $VISUAL or $EDITOR, check it, show what it changes, and save it.\n" +
			"On a terminal it asks before it saves a widening. A copy that is not saved is kept.",
		Args: cobra.NoArgs,
		RunE: withDirs(f.run),
	}
	f.manifest.register(cmd)
	cmd.Flags().BoolVar(&f.project, "project", false, "edit this project's "+check.ProjectFile+" instead")
	cmd.Flags().StringVar(&f.from, "from", "", "start from the text in `FILE`, such as a copy that was kept")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.MarkFlagsMutuallyExclusive("project", "manifest")
	return cmd
}

// editing is one file being edited through a draft.
type editing struct {
	*editFlags
	cmd         *cobra.Command
	dirs        home.Dirs
	path, draft string
	before      []byte // nil if there is no file yet
}

func (f *editFlags) run(cmd *cobra.Command, _ []string, dirs home.Dirs) error {
	e := editing{editFlags: f, cmd: cmd, dirs: dirs}
	start, err := e.open()
	if err != nil {
		return err
	}
	editor, err := findEditor(cmd)
	if err != nil {
		return err
	}
	if e.draft, err = writeDraft(e.dirs, e.path, start); err != nil {
		return err
	}
	err = e.edit(editor)
	if text, readErr := os.ReadFile(e.draft); err != nil && readErr == nil && !bytes.Equal(text, start) {
		return hint.Errorf("%w\n%s is unchanged, and your text is kept in %s\n"+
			"hint: go on with `%s`", err, e.path, e.draft, e.resumeCommand())
	}
	_ = os.Remove(e.draft) // it holds nothing that is not elsewhere
	return err
}

// open finds and reads the file, and returns the text to start from.
func (e *editing) open() (start []byte, err error) {
	if e.project {
		e.path, start = filepath.Join(currentProject(e.dirs), check.ProjectFile), []byte(grants.EmptyProjectFile)
	} else if e.path, err = e.manifest.path(e.dirs); err != nil {
		return nil, err
	} else {
		start = []byte(grants.Empty)
	}
	switch e.before, err = grants.ReadIfPresent(e.path); {
	case err != nil:
		return nil, err
	case e.from != "":
		return os.ReadFile(e.dirs.Abs(e.from))
	case len(e.before) > 0:
		return e.before, nil
	}
	return start, nil
}

func (e *editing) resumeCommand() string {
	words := []string{"wombat", "edit", "--from", e.draft}
	if e.project {
		words = append(words, "--project")
	} else if e.manifest.source.Manifest != "" {
		words = append(words, "--manifest", e.path)
	}
	return display.Command(words...)
}

// writeDraft puts the copy among Wombat's own files, where no agent may change it.
func writeDraft(dirs home.Dirs, path string, text []byte) (string, error) {
	dir := dirs.DraftsDir()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, strings.TrimSuffix(strings.TrimLeft(filepath.Base(path), "."), ".json")+"-*.jsonc")
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	return file.Name(), cmp.Or(err, file.Close())
}

func (e *editing) edit(editor string) error {
	for {
		if err := runEditor(e.cmd, editor, e.draft); err != nil {
			return err
		}
		after, err := os.ReadFile(e.draft)
		if err != nil {
			return err
		}
		manifest, err := permission.ParseManifest(after)
		if err == nil {
			return e.save(manifest, after)
		}
		if cli.Interactive(e.cmd) {
			fmt.Fprintln(e.cmd.ErrOrStderr(), display.Text(err.Error()))
		}
		if !cli.Interactive(e.cmd) || !cli.Confirm(e.cmd, "Edit it again?") {
			return fmt.Errorf("the text is not a valid manifest: %w", err)
		}
	}
}

func (e *editing) save(manifest *permission.Manifest, after []byte) error {
	out := e.cmd.OutOrStdout()
	if bytes.Equal(e.before, after) {
		fmt.Fprintln(out, "No change. If your editor is still open, make it wait, as in EDITOR='code --wait'.")
		return nil
	}
	printWarnings(out, e.dirs, manifest)
	old, err := permission.ParseManifest(grants.OrEmpty(e.before))
	if err != nil {
		return err
	}
	if e.project { // it has a say only where its grants cover
		old.Umask, manifest.Umask = permission.AllModes, permission.AllModes
	}
	changes := permission.Review(old, manifest)
	printReview(out, changes)
	if len(changes) > 0 && changes[0].Widens && !e.yes && cli.Declined(e.cmd, "This widens access. Save it?") {
		return errors.New("nothing was saved")
	}
	if err := grants.Replace(e.dirs, e.path, e.before, after); err != nil {
		return err
	}
	fmt.Fprintf(out, "Saved %s.\n", display.Line(e.path))
	if e.project && e.before == nil {
		return os.Chmod(e.path, 0o644) // it is shared, like the project's other files
	}
	return nil
}
