package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/pin"
	"github.com/wombat/wombat/internal/hint"
)

func newPinsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "pins",
		Short: "List the pinned tool definitions, and those that have changed",
		Args:  cobra.NoArgs,
		RunE: withPins(func(cmd *cobra.Command, _ []string, _ pin.Store, tools []pin.Tool) error {
			return listPins(cmd.OutOrStdout(), tools, asJSON)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	cmd.AddCommand(&cobra.Command{
		Use:   "show [SERVER | SERVER__TOOL | HASH]...",
		Short: "Show how definitions have changed",
		RunE:  withPins(showPins),
	}, &cobra.Command{
		Use:   "accept HASH...",
		Short: "Accept changed definitions, by the hashes that `wombat pins show` gives",
		Args:  cobra.MinimumNArgs(1),
		RunE:  withPins(acceptPins),
	})
	return cmd
}

func withPins(run func(cmd *cobra.Command, args []string, store pin.Store, tools []pin.Tool) error) runFunc {
	return withDirs(func(cmd *cobra.Command, args []string, dirs home.Dirs) error {
		store := pin.New(dirs)
		tools, err := store.Tools()
		if err != nil {
			return err
		}
		return run(cmd, args, store, tools)
	})
}

func listPins(out io.Writer, tools []pin.Tool, asJSON bool) error {
	type listed struct {
		Tool       string `json:"tool"`
		State      string `json:"state"`
		Hash       string `json:"hash"` // of the definition last seen
		PinnedHash string `json:"pinned_hash"`
	}
	var all []listed
	rows := [][]string{{"TOOL", "STATE", "HASH"}}
	for _, tool := range tools {
		entry := listed{tool.String(), "pinned", tool.Hash, tool.Hash}
		if tool.Changed != nil {
			entry.State, entry.Hash = "changed", tool.Changed.Hash
		}
		all, rows = append(all, entry), append(rows, []string{entry.Tool, entry.State, entry.Hash})
	}
	const none = "No tool is pinned yet. Each is pinned when its server first lists it."
	return cli.PrintList(out, asJSON, all, rows, none)
}

func showPins(cmd *cobra.Command, args []string, _ pin.Store, tools []pin.Tool) error {
	for _, arg := range args {
		if !slices.ContainsFunc(tools, func(tool pin.Tool) bool { return tool.IsCalled(arg) }) {
			return hint.Errorf("no pinned tool is called %q\nhint: `wombat pins` lists them", arg)
		}
	}
	out, changes := cmd.OutOrStdout(), 0
	for _, tool := range tools {
		if tool.Changed != nil && (len(args) == 0 || slices.ContainsFunc(args, tool.IsCalled)) {
			changes++
			fmt.Fprintln(out, display.Line(tool.String()), "has changed:")
			printChange(out, indentJSON(tool.Text), indentJSON(tool.Changed.Text))
			fmt.Fprintf(out, "To accept it: wombat pins accept %s\n\n", display.Line(tool.Changed.Hash))
		}
	}
	if changes == 0 {
		fmt.Fprintln(out, "No definition has changed.")
	}
	return nil
}

func indentJSON(text string) string {
	value := jsontext.Value(text)
	if value.Indent(jsontext.WithIndent("  ")) != nil {
		return text
	}
	return string(value) + "\n"
}

// acceptPins lets the names of tools stand beside their hashes, but never in their place.
func acceptPins(cmd *cobra.Command, args []string, store pin.Store, tools []pin.Tool) error {
	var chosen []pin.Tool
	for _, arg := range args {
		if !slices.ContainsFunc(tools, func(tool pin.Tool) bool { return tool.IsCalled(arg) }) {
			return hint.Errorf("no tool has the hash %q\nhint: `wombat pins show` gives each change with its hash", arg)
		}
		for _, tool := range tools {
			if tool.Changed != nil && strings.EqualFold(strings.TrimSpace(arg), tool.Changed.Hash) {
				chosen = append(chosen, tool)
			}
		}
	}
	if len(chosen) == 0 {
		return hint.Errorf("%q is not the hash of a changed definition\nhint: `wombat pins show` gives each change with its hash", args[0])
	}
	for _, tool := range chosen {
		if err := store.AcceptTool(tool); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "accepted", display.Line(tool.String()))
	}
	return nil
}
