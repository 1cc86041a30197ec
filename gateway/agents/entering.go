package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/permission/agentfiles"
)

// This file has what `wombat init` and the hook must agree on, for a CLI's commands to join the sandbox.

// ClaudeShellVariable names the shell in which Claude Code runs commands.
const ClaudeShellVariable = "CLAUDE_CODE_SHELL"

// ShellScripts returns where the script that stands in for a CLI's shell may be. A CLI tells the kind of its shell
// by the name, so there is one for Bash and one for zsh.
func ShellScripts(dirs home.Dirs, cli string) []string {
	return []string{filepath.Join(dirs.ShellsDir(), cli, "bash"), filepath.Join(dirs.ShellsDir(), cli, "zsh")}
}

// IsShellScript reports whether a CLI's shell is Wombat's, and can be run. A CLI passes over one that cannot.
func IsShellScript(dirs home.Dirs, cli, shell string) bool {
	info, err := os.Stat(shell)
	return err == nil && info.Mode()&0o100 != 0 && slices.Contains(ShellScripts(dirs, cli), shell)
}

// JoinWords returns the start of a command that the hook has rewritten.
func JoinWords(dirs home.Dirs) []string {
	program, _ := os.Executable() // without it the command fails
	if home.Exists(home.HookProgram(program)) {
		program = home.HookProgram(program)
	}
	words := []string{program, link.JoinCommand, dirs.KeepersDir()}
	if display.Command(program) != program { // Codex applies no rule to a line in which a program's name is quoted
		return append([]string{"/usr/bin/env"}, words...)
	}
	return words
}

// CodexRule returns the file and the text of the rule that lets a rewritten command out of Codex's own sandbox,
// which would keep it from joining Wombat's. Every other command stays in, so nothing is lost if the hook is skipped.
func (c CLI) CodexRule(dirs home.Dirs) (file, text string) {
	words := JoinWords(dirs)
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	return filepath.Join(c.Dir, "rules", "wombat.rules"),
		"# Written by `wombat init`. This command runs only what Wombat's hook has decided, in Wombat's sandbox.\n" +
			"prefix_rule(pattern=[" + strings.Join(words, ", ") + "], decision=\"allow\")\n"
}

// ClaudeSandbox reports whether Claude Code's own sandbox is on in a project, and whether it is on for the user.
func (c CLI) ClaudeSandbox(project string) (here, forUser bool) {
	isOn := func(files ...[]string) (on bool) {
		for _, file := range slices.Concat(files...) { // a later one overrides an earlier one
			settings, _ := readSettings(file) // Claude Code too skips a file that it cannot read
			if value := ValueAt(settings, "sandbox", "enabled"); value != nil {
				on = string(value) == "true"
			}
		}
		return on
	}
	user, managed := []string{c.HookFile}, c.ManagedFiles()
	return isOn(user, c.ProjectFiles(agentfiles.Switches, project), managed), isOn(user, managed)
}
