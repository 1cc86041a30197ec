package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/state"
	"github.com/wombat/wombat/permission/resolve"
)

// gatewayFlags are the flags of every command that decides real calls.
type gatewayFlags struct {
	sourceFlags
	audit  string
	dryRun bool
}

func (f *gatewayFlags) register(cmd *cobra.Command) {
	f.sourceFlags.register(cmd)
	cmd.Flags().StringVar(&f.audit, "audit", "", "append to the audit log at `PATH` instead of the shared one")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "let only reads through; log other calls and answer [DRY-RUN]")
}

// loadConfig finds the user's directories and reads config.json.
func loadConfig() (home.Dirs, *config.Config, error) {
	dirs, err := home.Locate()
	if err != nil {
		return dirs, nil, err
	}
	cfg, err := config.Load(dirs)
	return dirs, cfg, err
}

// openGateway starts a run in the working directory.
func (f *gatewayFlags) openGateway(ctx context.Context, dirs home.Dirs, cfg *config.Config) (*gateway.Gateway, error) {
	source, err := f.options(dirs, cfg)
	if err != nil {
		return nil, err
	}
	env := approval.UnlessShared(os.Environ(), func() []string { return agents.LaunchArguments(os.Getppid()) })
	return gateway.Open(ctx, gateway.Options{
		Home: dirs, Config: cfg, Source: source, Audit: f.audit, DryRun: f.dryRun, Env: env,
	})
}

func (f *sourceFlags) inspectGateway(ctx context.Context, dirs home.Dirs, cfg *config.Config, start string) (*gateway.Gateway, error) {
	source, err := f.options(dirs, cfg)
	if err != nil {
		return nil, err
	}
	return gateway.Inspect(ctx, gateway.Options{
		Home: dirs, Config: cfg, Source: source, Start: start, Env: os.Environ(),
	})
}

// projectOf returns the project that holds a directory, in resolve's form.
func projectOf(dirs home.Dirs, dir string) string {
	return resolve.Project(resolve.Disk, resolve.FromOS(dirs.User), resolve.FromOS(dirs.Abs(dir)))
}

func currentProject(dirs home.Dirs) string { return resolve.OSPath(projectOf(dirs, ".")) }

// runFunc is a command's RunE.
type runFunc = func(cmd *cobra.Command, args []string) error

// withDirs gives a command the user's directories.
func withDirs(run func(cmd *cobra.Command, args []string, dirs home.Dirs) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		dirs, err := home.Locate()
		if err != nil {
			return err
		}
		return run(cmd, args, dirs)
	}
}

// withConfig gives a command the user's configuration.
func withConfig(run func(cmd *cobra.Command, args []string, dirs home.Dirs, cfg *config.Config) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		dirs, cfg, err := loadConfig()
		if err != nil {
			return err
		}
		return run(cmd, args, dirs, cfg)
	}
}

// withState gives a command the state file, and closes it afterwards.
func withState(run func(cmd *cobra.Command, args []string, db *state.DB, dirs home.Dirs) error) runFunc {
	return withDirs(func(cmd *cobra.Command, args []string, dirs home.Dirs) error {
		db := state.New(dirs.StateDB())
		defer db.Close()
		return run(cmd, args, db, dirs)
	})
}

// withQueue gives a command the approval queue.
func withQueue(run func(cmd *cobra.Command, args []string, queue *approval.Queue) error) runFunc {
	return withState(func(cmd *cobra.Command, args []string, db *state.DB, dirs home.Dirs) error {
		return run(cmd, args, approval.New(db, dirs))
	})
}
