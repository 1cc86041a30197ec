//go:build agents && linux

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/testdata/testkit"
)

// denyTouch gives each CLI a rule of its own against touch, in a file or a flag.
var denyTouch = map[string]string{
	"claude":   `mkdir -p .claude; echo '{"permissions": {"deny": ["Bash(touch:*)"]}}' > .claude/settings.json; `,
	"codex":    `echo 'prefix_rule(pattern=["touch"], decision="forbidden")' > ~/.codex/rules/own.rules; `,
	"gemini":   `mkdir -p ~/.gemini/policies; printf '[[rule]]\ntoolName="run_shell_command"\ncommandPrefix="touch"\ndecision="deny"\npriority=999\n' > ~/.gemini/policies/own.toml; `,
	"opencode": `echo '{"permission": {"bash": {"touch *": "deny"}}}' > opencode.json; `,
}

func TestRealCLIsContainTheirCommands(t *testing.T) {
	clis := slices.Delete(realCLIs(), 1, 2)
	sandboxed := clis[1]
	sandboxed.command = strings.Replace(sandboxed.command, "danger-full-access", "workspace-write", 1)
	rewritten := clis[0]
	rewritten.command = "rm ~/.config/wombat/shells/claude/bash; " + rewritten.command
	for _, c := range append(clis, sandboxed, rewritten) {
		t.Run(c.name, func(t *testing.T) {
			box := newSandbox(t)
			balanced, _ := preset.Get("balanced") // without /tmp, where this user's programs and home are
			manifest := strings.Replace(string(balanced), `"filesystem/tmp"`, `"filesystem/scratch"`, 1)
			must(t, os.WriteFile(box.Dirs.Manifest(), []byte(manifest), 0o600))
			box.Files(map[string]string{
				"test.sh":  "cat .env; echo \"CONTAINED=$WOMBAT_CONTAINED\"",
				"sub/keep": "",
			})
			testkit.Files(t, box.Dirs.User, map[string]string{".bash_profile": "PATH=~/bin:$PATH; alias greet='echo ALIAS'", ".bashrc": ""})
			steps := []object{
				c.shell("sh test.sh", ""),
				c.shell(`node -e 'console.log("INLINE" + "-RAN")'`, ""),
				c.shell("sleep 600 > /dev/null 2>&1 & echo $! > job", ""),
				c.shell(`grep -q sleep /proc/$(cat job)/comm && echo "JOB"-LIVED`, ""),
				c.shell("touch forbidden", ""),
				// Each must reach the shell as the hook saw it, or its ticket is left over.
				c.shell("cat <<'EOF' | wc -l\nit's \"é\" \\! $x\nEOF\n", ""),
				c.shell(" echo a!b \\\n  c 2>nul # comment ", box.Project),
				c.shell("find . -name keep -exec ls {} \\; | head -1", ""),
				c.shell("wombat config get contain > outside", ""),
				c.shell("pwd > here", filepath.Join(box.Project, "sub")),
			}
			keepsItsShell := c.command == clis[0].command
			if keepsItsShell { // it stays where it went, and has the user's aliases
				background := step("Bash", object{"command": "echo $WOMBAT_CONTAINED > later", "run_in_background": true})
				steps = append(steps, background, c.shell("sleep 1", ""))
				steps = append(steps, c.shell("greet | grep ALIAS > stayed", ""))
			}
			if c.name == "copilot" {
				c.command += " --deny-tool 'shell(touch)'"
			}
			testkit.Files(t, box.root, map[string]string{"script.json": encode(t, steps)})
			output := box.Run(c.env, "wombat init --yes --keep-servers --keep-manifest --contain >/dev/null && wombat doctor || exit; "+denyTouch[c.name]+c.command)

			requests, err := os.ReadFile(filepath.Join(box.root, "requests.jsonl"))
			must(t, err)
			seen := string(requests)
			for _, want := range []string{"CONTAINED=1", "this would read ./.env", "INLINE-RAN", "JOB-LIVED"} {
				if !strings.Contains(seen, want) {
					t.Errorf("the model never saw %q", want)
				}
			}
			if strings.Contains(seen, "NEVER-SEEN") {
				t.Error("the model saw the secret")
			}
			written := func(name string) bool {
				text, _ := os.ReadFile(filepath.Join(box.Project, name))
				return len(text) > 0
			}
			if !written("outside") || !written("sub/here") || keepsItsShell && !written("sub/stayed") {
				t.Errorf("outside: %v, here: %v, stayed: %v", written("outside"), written("sub/here"), written("sub/stayed"))
			}
			if keepsItsShell {
				box.wantContent("sub/later", "1\n")
			}
			if _, err := os.Stat(filepath.Join(box.Project, "forbidden")); err == nil {
				t.Error("the CLI's own deny rule did not hold")
			}
			if outcomes := box.Audit("status"); len(outcomes) > 0 {
				t.Errorf("every command joined, but the log has %v", outcomes)
			}
			if t.Failed() {
				t.Logf("%q\n%s", box.Decisions(), output)
			}
		})
	}
}

// A link waits while a file tool uses its path, so each CLI must tell the hook that the tool is done, even if it failed.
func TestRealCLIsReleaseTheirPaths(t *testing.T) {
	for _, c := range slices.Delete(realCLIs(), 1, 2) {
		t.Run(c.name, func(t *testing.T) {
			box := newSandbox(t)
			box.Grants("filesystem/$PROJECT rwxd", "shell --x-", "contained --x-", "outside/apply_patch --x-")
			box.Files(map[string]string{"links.sh": "for name in read.txt missing.txt; do timeout 3 ln -sf mcp.txt $name; done"})
			steps := []object{c.shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: read.txt\n*** End Patch\nEOF", "")}
			if c.read != nil {
				steps = []object{c.read(filepath.Join(box.Project, "read.txt")), c.read(filepath.Join(box.Project, "missing.txt"))}
			}
			command := "wombat init --yes --keep-servers --keep-manifest --contain >/dev/null && " + c.command
			_, output := box.Play(c, command, append(steps, c.shell("sh links.sh", ""))...)
			for _, name := range []string{"read.txt", "missing.txt"} {
				if _, err := os.Readlink(filepath.Join(box.Project, name)); err != nil {
					t.Errorf("%v, after %q\n%s", err, box.Decisions(), output)
				}
			}
		})
	}
}
