package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/notes"
	"github.com/wombat/wombat/gateway/state"
)

// boardFlags are shared by the commands that show a project's board.
type boardFlags struct {
	project    string
	id, delete int64
	limit      int
	asJSON     bool
}

func (f *boardFlags) register(cmd *cobra.Command, remove func(*notes.Board, int64) error,
	run func(cmd *cobra.Command, args []string, board *notes.Board) error) {
	cmd.Flags().StringVar(&f.project, "project", ".", "a `directory` in the project")
	cmd.Flags().Int64Var(&f.id, "id", 0, "show this one in full")
	cmd.Flags().Int64Var(&f.delete, "delete", 0, "delete the one with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("id", "delete")
	cmd.Flags().IntVarP(&f.limit, "limit", "n", 50, "list `N` at most; 0 lists all")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	cmd.RunE = withState(func(cmd *cobra.Command, args []string, db *state.DB, dirs home.Dirs) error {
		if f.limit = cmp.Or(f.limit, math.MaxInt); f.limit < 0 {
			return cli.Usagef("--limit %d is negative\nhint: 0 lists all", f.limit)
		}
		if _, err := os.Stat(dirs.Abs(f.project)); err != nil {
			return cli.Usagef("--project: %w", err)
		}
		board := notes.New(db, projectOf(dirs, f.project))
		if !cmd.Flags().Changed("delete") {
			return run(cmd, args, board)
		}
		err := remove(board, f.delete)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "deleted", f.delete)
		}
		return err
	})
}

// show prints one note or handoff.
func (f *boardFlags) show(cmd *cobra.Command, item interface{ Describe() string }, err error) error {
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return cli.PrintJSON(cmd.OutOrStdout(), item)
	}
	fmt.Fprint(cmd.OutOrStdout(), item.Describe())
	return nil
}

// list prints items, of which rows is the table.
func (f *boardFlags) list(cmd *cobra.Command, board *notes.Board, items any, rows [][]string) error {
	none := fmt.Sprintf("No %s found in %s.", cmd.Name(), board.Project())
	return cli.PrintList(cmd.OutOrStdout(), f.asJSON, items, rows, none)
}

func newNotesCommand() *cobra.Command {
	var flags boardFlags
	cmd := &cobra.Command{Use: "notes [WORD...]", Short: "List or search the notes that agents left in a project"}
	flags.register(cmd, (*notes.Board).Delete, func(cmd *cobra.Command, words []string, board *notes.Board) error {
		if flags.id != 0 {
			note, err := board.Read(flags.id)
			return flags.show(cmd, note, err)
		}
		found, err := board.Search(strings.Join(words, " "), flags.limit)
		if err != nil {
			return err
		}
		rows := [][]string{{"ID", "WRITTEN", "BY", "TITLE", "TEXT"}}
		for _, n := range found {
			rows = append(rows, []string{strconv.FormatInt(n.ID, 10), n.Created.Format(time.DateOnly), n.Author, n.Title, n.Excerpt})
		}
		return flags.list(cmd, board, found, rows)
	})
	return cmd
}

func newHandoffsCommand() *cobra.Command {
	var flags boardFlags
	var inState string
	cmd := &cobra.Command{Use: "handoffs", Short: "List the tasks that agents left for each other in a project", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&inState, "state", "all", "open, taken, done or all")
	flags.register(cmd, (*notes.Board).DeleteHandoff, func(cmd *cobra.Command, _ []string, board *notes.Board) error {
		if flags.id != 0 {
			handoff, err := board.Handoff(flags.id)
			return flags.show(cmd, handoff, err)
		}
		found, err := board.Handoffs(strings.ToLower(inState), "", flags.limit)
		if err != nil {
			return err
		}
		rows := [][]string{{"ID", "WRITTEN", "BY", "FOR", "STATE", "TITLE"}}
		for _, h := range found {
			rows = append(rows, []string{strconv.FormatInt(h.ID, 10), h.Created.Format(time.DateOnly), h.Author, h.To, h.Status(), h.Title})
		}
		return flags.list(cmd, board, found, rows)
	})
	return cmd
}
