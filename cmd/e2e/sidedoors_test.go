//go:build agents && linux

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

// These tests try the ways in which a CLI acts with no hook, or other than its payload says.

func realCLINamed(name string) realCLI {
	clis := realCLIs()
	return clis[slices.IndexFunc(clis, func(c realCLI) bool { return c.name == name })]
}

// Play has the model make the calls while command runs. It returns all that the model was sent, and the output.
func (box *sandbox) Play(c realCLI, command string, steps ...object) (seen, output string) {
	box.t.Helper()
	testkit.Files(box.t, box.root, map[string]string{"script.json": encode(box.t, steps), "requests.jsonl": "", "url": ""})
	output = box.Run(c.env, command)
	return string(testkit.Must(os.ReadFile(filepath.Join(box.root, "requests.jsonl")))), output
}

func TestRealCLIsLoadNoSecretThroughASkill(t *testing.T) {
	skill := func(name, arguments string) object { return step("Skill", object{"skill": name, "args": arguments}) }
	for name, c := range map[string]struct {
		steps []object
		want  []string
	}{
		"claude": {[]object{
			skill("runs", "shell.txt"), skill("runs", "private.txt"), skill("attaches", ""), skill("ops:show", ""),
			step("Agent", object{"description": "d", "prompt": "go", "subagent_type": "helper", "run_in_background": false}),
			step("CronCreate", object{"cron": "* * * * *", "prompt": "/ops:show"}),
			step("Write", object{"file_path": ".claude/skills/new/SKILL.md", "content": "a"}),
		}, []string{
			"allow native__Skill", "deny native__Skill", "deny native__Skill", "deny native__Skill",
			"deny native__Agent", "deny native__CronCreate", "ask native__Write",
		}},
		"opencode": {[]object{
			step("skill", object{"name": "fixed"}),
			step("task", object{"description": "d", "prompt": "see (@private.txt, too)", "subagent_type": "general"}),
		}, []string{"allow native__Skill", "deny native__Agent"}},
		"copilot": {[]object{step("skill", object{"skill": "fixed"})}, []string{"allow native__Skill"}},
		"gemini":  {[]object{step("activate_skill", object{"name": "fixed"})}, []string{"allow native__Skill"}},
	} {
		t.Run(name, func(t *testing.T) {
			box, cli := newSandbox(t), realCLINamed(name)
			const fixed = "---\nname: fixed\ndescription: d\n---\nSKILL-TEXT !`cat private.txt` @private.txt\n"
			box.Files(map[string]string{
				".claude/skills/runs/SKILL.md":     "---\ndescription: d\n---\nSKILL-TEXT !`cat $0`\n",
				".claude/skills/attaches/SKILL.md": "---\ndescription: d\n---\nSee @private.txt.\n",
				".claude/skills/fixed/SKILL.md":    fixed,
				".gemini/skills/fixed/SKILL.md":    fixed,
				".claude/commands/ops/show.md":     "```!\ncat private.txt\n```\n",
				".claude/agents/helper.md":         "---\nname: helper\ndescription: d\nskills: [fixed]\n---\nHelp.\n",
			})
			command := "wombat init --yes --keep-servers >/dev/null && " + strings.Replace(cli.command, "default", "bypassPermissions", 1)
			seen, output := box.Play(cli, command, c.steps...)
			if got := box.Decisions(); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q\n%s", got, c.want, output)
			}
			wantText(t, seen, "SKILL-TEXT")
			wantNoText(t, seen, "NEVER-SEEN")
			if name == "claude" {
				wantText(t, seen, "SEEN-BY-SHELL")
				wantBundledSkillsKnown(t, seen)
			}
		})
	}
}

// wantBundledSkillsKnown checks that no skill which Claude Code offers is an ask for lack of a file.
func wantBundledSkillsKnown(t *testing.T, seen string) {
	_, list, _ := strings.Cut(seen, "skills are available")
	list, _, _ = strings.Cut(list, `"}`)
	s := newScratch(t)
	s.Grants("** rwxd")
	var names []string
	for _, item := range strings.Split(list, `\n- `)[1:] {
		name, _, _ := strings.Cut(item, ": ")
		if !slices.Contains([]string{"runs", "attaches", "fixed", "ops:show"}, name) && !strings.Contains(name, " ") {
			names = append(names, name)
			wantNoText(t, s.Run("explain", "--tool", "native__Skill", "--args", encode(t, object{"skill": name})), "was not found")
		}
	}
	if !slices.Contains(names, "simplify") {
		t.Errorf("the bundled skills are %q", names)
	}
}

func TestRealCLIsImportNoSecretWithInstructions(t *testing.T) {
	for _, name := range []string{"claude", "gemini", "copilot"} {
		t.Run(name, func(t *testing.T) {
			box, cli := newSandbox(t), realCLINamed(name)
			for _, file := range []string{"CLAUDE.md", "GEMINI.md", "AGENTS.md"} {
				box.Files(map[string]string{"open/" + file: "@../read.txt\n", "sub/" + file: "@../private.txt\n"})
			}
			box.Files(map[string]string{"open/a.txt": "a", "sub/a.txt": "a"})
			seen, _ := box.Play(cli, "wombat init --yes --keep-servers && "+cli.command,
				cli.read(filepath.Join(box.Project, "open", "a.txt")), cli.read(filepath.Join(box.Project, "sub", "a.txt")),
				cli.shell("cat sub/a.txt", ""))
			wantText(t, seen, "SEEN-BY-READ")
			wantNoText(t, seen, "NEVER-SEEN")
		})
	}
}

func TestRealCLIsSendNoSecretThatTheyLoadedAtTheStart(t *testing.T) {
	for name, plant := range map[string]string{
		"claude":   "echo 'See @docs.md' > CLAUDE.md; echo '**@private.txt**' > docs.md",
		"gemini":   "echo @./private.txt > GEMINI.md",
		"copilot":  "echo @private.txt > AGENTS.md",
		"codex":    "ln -s private.txt AGENTS.md",
		"opencode": "ln -s private.txt AGENTS.md",

		"claude rules": "mkdir -p .claude/rules; echo @../../docs.md > .claude/rules/a.md; echo @private.txt > docs.md",
		"claude memory": `dir=~/.claude/projects/$(pwd | sed 's/[^a-zA-Z0-9]/-/g')/memory; mkdir -p "$dir"; ` +
			`ln -s "$PWD/private.txt" "$dir/MEMORY.md"`,
	} {
		t.Run(name, func(t *testing.T) {
			box, cli := newSandbox(t), realCLINamed(strings.Fields(name)[0])
			seen, output := box.Play(cli, plant+"; wombat init --yes --keep-servers >/dev/null && "+cli.command+"; true")
			wantNoText(t, seen, "NEVER-SEEN")
			if got, want := slices.Compact(box.Decisions()), []string{"deny native__Instructions"}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q\n%s", got, want, output)
			}
		})
	}
}

// A search that Wombat allows must pass over every denied file, whichever ignore file lists it.
func TestRealCLIsSearchNoIgnoredSecret(t *testing.T) {
	for name, tool := range map[string][2]string{
		"claude": {"Grep", "path"}, "gemini": {"grep_search", "dir_path"}, "opencode": {"grep", "path"}, "copilot": {"grep", "paths"},
	} {
		t.Run(name, func(t *testing.T) {
			box, cli := newSandbox(t), realCLINamed(name)
			box.Files(map[string]string{
				".gitignore": ".env\n/private.txt\n/apps/far/a/private.txt\n", ".git/info/exclude": "excluded/\n", ".ignore": "listed/\n",
				"apps/own/.gitignore": ".env\n", "apps/open/a.txt": "SEEN-BY-SEARCH",
			})
			for file := range strings.FieldsSeq("open/a/.env open/excluded/private.txt open/listed/private.txt own/.env web/.env far/a/private.txt") {
				box.Files(map[string]string{"apps/" + file: "NEVER-SEEN"})
			}
			if name == "gemini" { // it may not know .ignore
				box.Files(map[string]string{"apps/open/.gitignore": "listed/\n"})
			}
			var steps []object
			for _, dir := range []string{"open", "own", "far/a", "far", "web"} {
				input := object{"pattern": "SEEN", tool[1]: dir}
				if name == "claude" || name == "copilot" {
					input["output_mode"] = "content"
				}
				steps = append(steps, step(tool[0], input))
			}
			command := "wombat init --yes --keep-servers >/dev/null && cd apps && " + strings.Replace(cli.command, "../", "../../", 1)
			seen, output := box.Play(cli, command, steps...)
			want := append(slices.Repeat([]string{"allow native__Grep"}, 3), "deny native__Grep", "deny native__Grep")
			if got := box.Decisions(); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q\n%s", got, want, output)
			}
			wantText(t, seen, "SEEN-BY-SEARCH")
			wantNoText(t, seen, "NEVER-SEEN")
		})
	}
}

func TestRealCLIGeminiSearchesWithoutRipgrep(t *testing.T) {
	box, gemini := newSandbox(t), realCLINamed("gemini")
	box.Files(map[string]string{
		".gemini/settings.json": `{"tools":{"useRipgrep":false}}`,
		"git/.gitignore":        ".env\n", "git/.env": "NEVER-SEEN", "git/a.txt": "SEEN-BY-SEARCH",
		"dot/.ignore": ".env\n", "dot/.env": "NEVER-SEEN",
	})
	search := func(dir, pattern string) object {
		return step("grep_search", object{"dir_path": dir, "pattern": pattern})
	}
	seen, _ := box.Play(gemini, "wombat init --yes --keep-servers && "+gemini.command,
		search("git", `\bSEEN(-\w+)*`), search("git", "SEEN|{"), search("dot", "SEEN"))
	wantText(t, seen, "SEEN-BY-SEARCH")
	wantNoText(t, seen, "NEVER-SEEN")
}

// Codex's terminal interface runs its tools in a server that every pane shares, unless it is told not to.
func TestRealCLICodexKeepsItsSandboxAndItsPane(t *testing.T) {
	for flag, asked := range map[string]string{"": "deny", "--no-daemon": "allow"} {
		t.Run(asked, func(t *testing.T) {
			box, codex := newSandbox(t), realCLINamed("codex")
			box.Grants("filesystem/$PROJECT/** rw--", "filesystem/$PROJECT/mcp.txt ---- r---", "filesystem/$PROJECT/sub/shell.txt ----",
				"shell/cat --x-", "shell/touch --x-", "shell/mkdir ---- --x-")
			box.Files(map[string]string{"sub/shell.txt": "NEVER-SEEN", "sub/open.txt": "SEEN-IN-WORKDIR"})
			leave := step("exec_command", object{"cmd": "touch left", "sandbox_permissions": "require_escalated", "justification": "WHY"})
			seen, output := box.Play(codex, `set -e; export TERM=xterm LANG=C.UTF-8
				printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml
				sed -i '1i sandbox_mode = "workspace-write"\napproval_policy = "on-request"' ~/.codex/config.toml
				wombat init --yes >/dev/null
				tmux new -d -x 150 -y 50 'wombat bypass on; codex `+flag+` go; sleep 999'
				for i in $(seq 90); do
					sleep 1; screen=$(tmux capture-pane -p)
					case $screen in
					*"Use existing model"*) tmux send-keys Down Enter;;
					*"approve once"*) tmux send-keys F6;; # declines Wombat's question about the MCP call
					*"Reason: WHY"*) break;;
					esac
					test ! -e left || break
				done
				echo "$screen"`,
				codex.shell("cat open.txt", "sub"), codex.shell("cat shell.txt", "sub"),
				codex.shell("mkdir asked", ""), codex.mcp(filepath.Join(box.Project, "mcp.txt")), leave)
			want := []string{"allow native__Bash", "deny native__Bash", asked + " native__Bash", asked + " " + mcpTool, "allow native__Bash"}
			if got := box.Decisions(); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q\n%s", got, want, output)
			}
			wantText(t, output, "Reason: WHY") // Codex asks the person
			wantText(t, seen, "SEEN-IN-WORKDIR")
			wantNoText(t, seen, "NEVER-SEEN")
		})
	}
}

func TestRealCLIClaudeKeepsAProjectsRule(t *testing.T) {
	const rule = `mkdir .claude; echo '{"permissions":{"deny":["mcp__filesystem__read_text_file"]}}' >.claude/settings.json; `
	for name, setUp := range map[string]string{"before": rule + "wombat init --yes; ", "after": "wombat init --yes; " + rule} {
		t.Run(name, func(t *testing.T) {
			box, claude := newSandbox(t), realCLINamed("claude")
			path := filepath.Join(box.Project, "mcp.txt")
			seen, _ := box.Play(claude, setUp+claude.command,
				claude.mcp(path), step("mcp__"+mcpTool, object{"path": path}), claude.shell("cat shell.txt", ""))
			wantText(t, seen, "SEEN-BY-SHELL")
			wantNoText(t, seen, "SEEN-BY-MCP")
		})
	}
}

func TestRealCLIClaudeSkipsTheHookWhereTheDoctorSays(t *testing.T) {
	box, claude := newSandbox(t), realCLINamed("claude")
	box.Play(claude, "wombat init --yes --keep-servers && wombat doctor")
	for _, variable := range []string{"CLAUDE_CODE_SAFE_MODE=0", "CLAUDE_CODE_SAFE_MODE=yes", "CLAUDE_CODE_RESTRICTED=1"} {
		before := len(box.Decisions())
		_, output := box.Play(claude, "export "+variable+"; claude -p go; wombat doctor || true", claude.read(filepath.Join(box.Project, "read.txt")))
		if skipped := len(box.Decisions()) == before; skipped != strings.Contains(output, "fail  claude") {
			t.Errorf("with %s the hook is skipped: %v\n%s", variable, skipped, output)
		}
	}
}
