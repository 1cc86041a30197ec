package agents

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/agentfiles"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestEveryListedFileIsProtected(t *testing.T) {
	root := testkit.Must(filepath.EvalSymlinks(t.TempDir()))
	home, project := filepath.Join(root, "home"), filepath.Join(root, "project")
	manifest := testkit.Must(permission.ParseManifest([]byte(`{"version":"0.1","grants":[{"resource":"**","mode":"rwxd"}]}`)))
	for _, moved := range []string{"", filepath.Join(root, "moved")} {
		var env resolve.Env
		for _, cli := range agentfiles.CLIs {
			for _, move := range cli.Moves {
				env = append(env, move.Variable+"="+filepath.Join(moved, cli.Name)) // a relative one moves nothing
			}
		}
		checker := check.New(check.Config{Manifest: manifest, FS: resolve.Disk, Home: home, Start: project, Env: env})
		for _, cli := range all(home, env.Get) {
			for use, want := range map[agentfiles.Use]permission.Verdict{
				agentfiles.Skills: permission.Ask, ^agentfiles.Skills: permission.Deny,
			} {
				paths := append(cli.UserFiles(use), cli.ProjectFiles(use, filepath.Join(project, "sub"))...)
				if want == permission.Deny {
					paths = append(paths, cli.ManagedFiles()...)
				}
				for _, path := range paths {
					call := testkit.Must(resolve.NewCall("filesystem__write_file", fmt.Appendf(nil, `{"path":%q}`, path)))
					if got := checker.Check(call); got.Verdict != want {
						t.Errorf("%s: %s", path, got.Reason())
					}
				}
			}
		}
	}
}

func TestWhatTheCLIsRunIsListed(t *testing.T) {
	root := testkit.Must(filepath.EvalSymlinks(t.TempDir()))
	manifest := testkit.Must(permission.ParseManifest([]byte(`{"version":"0.1","grants":[{"resource":"**","mode":"rwxd"}]}`)))
	checker := check.New(check.Config{Manifest: manifest, FS: resolve.Disk, Home: root, Start: filepath.Join(root, "app")})
	for _, name := range []string{
		"app/tui.json", "app/.opencode/tui.jsonc", "app/.opencode/node_modules/zod/index.js", ".opencode/plugins/a.js",
		".cache/opencode/packages/a/index.js", "app/.codex/hooks/a.sh", "app/.codex/environments/environment.toml",
		"app/.agents/plugins/marketplace.json", "app/.cursor/sandbox.json", "app/.cursor/permissions.json",
		"app/.cursor/worktrees.json", ".config/cursor/cli-config.json",
	} {
		args := fmt.Appendf(nil, `{"path":%q}`, filepath.Join(root, name))
		got := checker.Check(testkit.Must(resolve.NewCall("filesystem__write_file", args)))
		if got.Verdict != permission.Deny {
			t.Errorf("%s: %s", name, got.Reason())
		}
	}
}
