//go:build agents && linux

package e2e

import (
	"path/filepath"
	"testing"
)

// These tests sit at a CLI's terminal, and read what the person and the model see at an ask and a denial.

// atTerminal starts a script in which `see TEXT` waits for text on the CLI's screen and prints the screen.
// The CLI runs in an inner tmux, whose status line the outer one shows as a person would see it.
const atTerminal = `set -e; export TERM=xterm LANG=C.UTF-8
	screen() { tmux -L outer capture-pane -p; }
	keys() { sleep 1; tmux -L outer send-keys "$@"; }
	start() { tmux -L outer new -d -x 200 -y 60 "TMUX= tmux -L inner new '$1; sleep 999'"; }
	see() {
		for i in $(seq 240); do
			now=$(screen)
			case $now in
			*"$1"*) echo "$now" | grep . ; echo "=== saw $1"; return;;
			*"Use existing model"*) keys Down Enter;;
			esac
			sleep 0.25
		done
		echo "$now"; echo "=== never saw $1"; return 1
	}
	waiting() { until wombat pending | grep -q '^id'; do sleep 0.2; done; wombat pending | awk -F'[ ,]+' '/^id/ { print $2 }'; }
`

func newAskingSandbox(t *testing.T) *sandbox {
	box := newSandbox(t)
	box.Config(object{"approval_timeout": "60s", "dashboard": "off", "contain": false})
	box.Grants("filesystem ---- rw--", "filesystem/$PROJECT/** rw--", "filesystem/$PROJECT/mcp.txt ---- r---",
		"filesystem/**/.env ----", "shell ---- --x-", "shell/cat --x-")
	box.Files(map[string]string{"../other/outside.txt": "SEEN-OUTSIDE\nSECOND-LINE\n"})
	return box
}

func TestRealCLICodexShowsThatAPersonIsWanted(t *testing.T) {
	box, codex := newAskingSandbox(t), realCLINamed("codex")
	seen, output := box.Play(codex, atTerminal+`
		printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml
		wombat init --yes
		start "codex --no-daemon -s danger-full-access go"
		see 'Answer in'
		tmux -L outer send-keys Right # any key clears the notice
		see 'A long wait here'
		wombat approve $(waiting) --always
		see 'wants to run `+"`uname"+`'
		wombat deny $(waiting) keep that one
		see 'they said'
		see 'would read ./.env'; sleep 1`,
		codex.shell("mkdir -p A", ""), codex.shell("mkdir -p B", ""), codex.shell("uname A", ""), codex.shell("cat .env", ""))
	t.Log(output)
	wantText(t, output, "Wombat: Answer in `wombat ui`. codex wants to run `mkdir -p A`", "cannot prompt inside Codex")
	wantText(t, seen, "a person refused it; it needs approval to run `uname A`", "they said: keep that one",
		"denied: this would read ./.env. The manifest does not allow that.", "rule: read on filesystem/")
	wantList(t, box.Decisions(), "allow native__Bash", "allow native__Bash", "deny native__Bash", "deny native__Bash")
}

const startClaude = atTerminal + `
	wombat init --yes >/dev/null
	node -e 'const fs = require("fs"), file = process.env.HOME + "/.claude.json", c = JSON.parse(fs.readFileSync(file));
		c.hasCompletedOnboarding = true; c.customApiKeyResponses = { approved: ["dummy"] };
		c.projects = { [process.cwd()]: { hasTrustDialogAccepted: true } }; fs.writeFileSync(file, JSON.stringify(c))'
	start "claude --permission-mode default go"
`

func TestRealCLIClaudeAsksInPlainWordsAndOnce(t *testing.T) {
	box, claude := newAskingSandbox(t), realCLINamed("claude")
	outside := filepath.Join(box.root, "other", "outside.txt")
	line := func(n int) object { return step("Read", object{"file_path": outside, "offset": n, "limit": 1}) }
	seen, output := box.Play(claude, startClaude+`
		see 'Your manifest asks about programs'; keys Enter
		see 'Your manifest asks about files'; keys Down Enter
		see 'run `+"`uname A`"+`?'`,
		claude.shell("mkdir A", ""), claude.shell("cat .env", ""), line(1), line(2), claude.shell("uname A", ""))
	t.Log(output)
	wantText(t, output, "run `mkdir A`? Your manifest asks about programs that it does not list.", "wombat allow shell/mkdir --in")
	wantNoText(t, output, "--x-")
	wantText(t, seen, "denied: this would read ./.env. The manifest does not allow that.", "SEEN-OUTSIDE", "SECOND-LINE")
}

func TestRealCLIClaudesDialogHasTheLastWord(t *testing.T) {
	box, claude := newAskingSandbox(t), realCLINamed("claude")
	seen, output := box.Play(claude, startClaude+`
		see 'Wombat: read ./mcp.txt?'
		wombat approve $(waiting)
		keys Down Down Right; see Decline; keys Enter
		see 'mkdir A'`,
		claude.mcp(filepath.Join(box.Project, "mcp.txt")), claude.shell("mkdir A", ""))
	t.Log(output)
	wantText(t, seen, "a person refused it; it needs approval to read ./mcp.txt")
	wantNoText(t, seen, "SEEN-BY-MCP")
	wantList(t, box.Decisions(), "deny "+mcpTool, "ask native__Bash")
}
