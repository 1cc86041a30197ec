package sandbox

import (
	"maps"
	"os"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

// agentSettings are as many repositories commit them, and as some packages are published with.
var agentSettings = map[string]string{
	".claude/settings.json": "{}", ".claude/skills/a/SKILL.md": "Say hello.", ".claude/hooks/check": "true", ".mcp.json": "{}",
	".github/hooks/a.json": "{}", "apps/web/.codex/a.config.toml": "",
}

func withCommittedSettings(t *testing.T) *world {
	files := maps.Clone(agentSettings)
	files[".gitignore"] = "trees\nnode_modules\n"
	w := gitWorld(t, files)
	w.outside("chmod +x .claude/hooks/check; git init -q; git add .; git commit -qm one")
	return w
}

func TestAWorktreeGetsTheProjectsOwnSettingsAndNoOthers(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := withCommittedSettings(t)
		w.outside(`git switch -qc other; echo '{"disableAllHooks": true}' > .claude/settings.json; git commit -qam two; git switch -q main`)
		w.start(w.balanced())
		w.works(`git worktree add -q trees/fix; test -z "$(git -C trees/fix status --short)"; test -x trees/fix/.claude/hooks/check`)
		w.works("git worktree remove trees/fix; git clone -q . trees/clone; rm -rf trees/clone")
		for _, script := range []string{
			"git worktree add -q trees/other other",
			"git worktree add -q trees/edited; echo planted > trees/edited/.mcp.json",
			"git init -q trees/a/.claude; echo planted | tee settings.json > trees/a/.claude/x; cd trees/a/.claude; " + commitAs("settings.json"),
			"mkdir -p node_modules/p; echo planted | tee node_modules/p/.mcp.json > x; ln -s node_modules/p link; " +
				"git init -q trees/b; cd trees/b; mv ../../x .; " + commitAs("link/.mcp.json"),
		} {
			w.fails(script, "configures Wombat or an agent CLI")
		}
		w.works("git worktree add -q --no-checkout trees/empty; set -C; echo planted > trees/empty/.mcp.json")
		w.expect("trees/empty/.mcp.json", "{}")
	})
}

// commitAs commits the file x under another name, and has git write that.
func commitAs(name string) string {
	return "git update-index --add --cacheinfo 100644,$(git hash-object -w x)," + name + "; git commit -qm x; git checkout-index -a"
}

func TestSettingsMayComeWithAPackageOrATemporaryClone(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := withCommittedSettings(t)
		temporary := testkit.Must(os.MkdirTemp("/tmp", "clones"))
		t.Cleanup(func() { _ = os.RemoveAll(temporary) })
		w.outside("mkdir -p node_modules/old; git archive HEAD | tar -xC node_modules/old")
		w.start(w.balanced(`{"resource": "filesystem` + temporary + `", "mode": "rwxd"}`))
		w.works(`mkdir node_modules/new; git archive HEAD | tar -xC node_modules/new; echo other > node_modules/new/.mcp.json
			mv node_modules/old node_modules/.retired; rm -r node_modules/.retired
			git clone -q . ` + temporary + `/clone; echo other > ` + temporary + `/clone/.mcp.json
			mkdir -p node_modules/plain/a node_modules/linked/a; mv node_modules/plain .; ln -s ../../../plain node_modules/linked/a/.claude`)
		for _, script := range []string{
			"mv node_modules/new sub", "mv node_modules/new/apps sub", "mv node_modules sub", "mv node_modules/linked sub",
			"mv node_modules/new/.claude plain", "mv " + temporary + "/clone/apps sub",
			"mkdir -p plain/node_modules/@wombat-plugin; echo > plain/node_modules/@wombat-plugin/a.js",
			"mkdir -p plain/.opencode/node_modules/a; echo > plain/.opencode/node_modules/a/.mcp.json",
		} {
			w.fails(script, "Wombat or an agent CLI")
		}
		w.works("rm -r node_modules")
	})
}
