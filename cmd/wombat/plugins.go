package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/pin"
	"github.com/wombat/wombat/permission/resolve"
)

func newPluginsCommand() *cobra.Command {
	var asJSON, yes bool
	cmd := &cobra.Command{
		Use:   "plugins",
		Short: "List your own plugins and this project's",
		Args:  cobra.NoArgs,
		RunE: withDirs(func(cmd *cobra.Command, _ []string, dirs home.Dirs) error {
			return listPlugins(cmd.OutOrStdout(), pin.New(dirs).PluginFiles(currentProject(dirs)), asJSON)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	accept := &cobra.Command{
		Use:   "accept",
		Short: "Show how plugins have changed, and accept them; on a terminal it asks first",
		Args:  cobra.NoArgs,
		RunE: withDirs(func(cmd *cobra.Command, _ []string, dirs home.Dirs) error {
			return acceptPlugins(cmd, dirs, yes)
		}),
	}
	accept.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.AddCommand(accept)
	return cmd
}

func listPlugins(out io.Writer, files []pin.PluginFile, asJSON bool) error {
	type listed struct {
		File    string   `json:"file"`
		State   string   `json:"state"`
		Servers []string `json:"servers"`
		Hash    string   `json:"hash,omitzero"`
	}
	var all []listed
	var faults error
	rows := [][]string{{"SERVERS", "STATE", "FILE"}}
	for _, file := range files {
		entry := listed{File: resolve.OSPath(file.Path), State: "pinned", Hash: file.Pin.Hash}
		switch {
		case file.Removed:
			entry.State = "removed"
		case file.Pin.Changed != nil:
			entry.State = "changed"
		case file.Fault != nil:
			entry.State, faults = "broken", errors.Join(faults, fmt.Errorf("%s: %w", entry.File, file.Fault))
		}
		for _, plugin := range file.Plugins {
			entry.Servers = append(entry.Servers, plugin.Name())
		}
		all, rows = append(all, entry), append(rows, []string{strings.Join(entry.Servers, ", "), entry.State, entry.File})
	}
	const none = "No plugins: there is no wombat.plugins.js, wombat.plugins.json or node_modules/@wombat-plugin here."
	return errors.Join(cli.PrintList(out, asJSON, all, rows, none), faults)
}

func acceptPlugins(cmd *cobra.Command, dirs home.Dirs, yes bool) (err error) {
	out, changes := cmd.OutOrStdout(), 0
	for _, file := range pin.New(dirs).PluginFiles(currentProject(dirs)) {
		name := resolve.OSPath(file.Path)
		if file.Pin.Changed == nil {
			if file.Fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, file.Fault))
			}
			continue
		}
		changes++
		fmt.Fprintln(out, display.Line(name), "has changed:")
		printChange(out, file.Pin.Text, file.Text)
		if !yes && cli.Declined(cmd, "Accept?") {
			err = errors.Join(err, fmt.Errorf("%s was not accepted, so calls to its servers are still refused", name))
		} else if acceptErr := file.Accept(); acceptErr != nil {
			err = errors.Join(err, acceptErr)
		} else {
			fmt.Fprintln(out, "Accepted.")
		}
	}
	if changes == 0 && err == nil {
		fmt.Fprintln(out, "No plugin has changed.")
	}
	return err
}

// printChange prints the difference between a pinned text and what was seen in its place.
func printChange(out io.Writer, pinned, seen string) {
	fmt.Fprint(out, display.Text(strings.ReplaceAll(udiff.Unified("pinned", "now", pinned, seen), "\t", "    ")))
}
