package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/gateway/agents/hook"
	"github.com/wombat/wombat/gateway/config"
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
		RunE: withConfig(func(cmd *cobra.Command, paths []string, dirs home.Dirs, cfg *config.Config) (err error) {
			if manifest != "" || len(paths) == 0 {
				paths = append(paths, cmp.Or(manifest, cfg.Manifest, dirs.Manifest()))
			}
			for _, path := range paths {
				err = errors.Join(err, checkManifest(cmd, dirs, dirs.Abs(path), strict))
			}
			return err
		}),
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
	warnings := printWarnings(cmd.OutOrStdout(), dirs, m)
	if strict && warnings > 0 {
		return fmt.Errorf("%s has warnings, and --strict is set", path)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s is valid (grants: %d, warnings: %d)\n", display.Line(path), len(m.Grants), warnings)
	return nil
}

// printWarnings lints a manifest with this machine's directories and this project's plugins.
func printWarnings(out io.Writer, dirs home.Dirs, m *permission.Manifest) (count int) {
	env := permission.LintEnv{MeantToCross: preset.MeantToCross, FromPreset: preset.Has, Agents: hook.Agents()}
	env.Exists = func(path string) bool { return home.Exists(resolve.OSPath(path)) }
	for _, file := range pin.New(dirs).PluginFiles(currentProject(dirs)) {
		for _, plugin := range file.Plugins {
			env.Namespaces = append(env.Namespaces, plugin.Name())
		}
	}
	warnings := permission.Lint(m, env)
	for _, warning := range warnings {
		fmt.Fprintln(out, "warning:", display.Line(warning.Message))
	}
	return len(warnings)
}
