package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/pin"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/permission/resolve"
)

func newCheckCommand() *cobra.Command {
	var manifest string
	var strict bool
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Validate a manifest, and warn of grants that cross or can match nothing",
		Long:  "Validate a manifest, and warn of grants that cross or can match nothing. With no FILE, check the configured one.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			dirs, cfg, err := loadConfig()
			if err != nil {
				return err
			}
			if manifest != "" || len(paths) == 0 {
				paths = append(paths, cmp.Or(manifest, cfg.Manifest, dirs.Manifest()))
			}
			for _, path := range paths {
				err = errors.Join(err, checkManifest(cmd, dirs, dirs.Abs(path), strict))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&manifest, "manifest", "", "check the manifest at `PATH`")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on a warning too")
	return cmd
}

func checkManifest(cmd *cobra.Command, dirs home.Dirs, path string, strict bool) error {
	m, err := policy.ReadManifest(path)
	if err != nil {
		return err
	}
	warnings := lintHere(dirs, m)
	for _, warning := range warnings {
		fmt.Fprintln(cmd.OutOrStdout(), "warning:", display.Line(warning.Message))
	}
	if strict && len(warnings) > 0 {
		return fmt.Errorf("%s has warnings, and --strict is set", path)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s is valid (grants: %d, warnings: %d)\n", display.Line(path), len(m.Grants), len(warnings))
	return nil
}

// lintHere is Lint with this machine's directories and this project's plugins.
func lintHere(dirs home.Dirs, m *permission.Manifest) []permission.Warning {
	env := permission.LintEnv{MeantToCross: preset.MeantToCross, FromPreset: preset.Has}
	env.Exists = func(path string) bool {
		_, err := os.Stat(resolve.OSPath(path))
		return err == nil
	}
	env.Agents = []string{agents.Claude, agents.Codex, agents.Gemini, agents.OpenCode, agents.Copilot, agents.Antigravity, agents.Cursor}
	project := resolve.Project(resolve.Disk, resolve.FromOS(dirs.User), resolve.FromOS(dirs.Abs(".")))
	for _, file := range pin.New(dirs).PluginFiles(resolve.OSPath(project)) {
		for _, plugin := range file.Plugins {
			env.Namespaces = append(env.Namespaces, plugin.Name())
		}
	}
	return permission.Lint(m, env)
}
