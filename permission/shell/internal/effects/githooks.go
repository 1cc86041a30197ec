package effects

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/permission/shell/internal/gitrepo"
	"github.com/wombat/wombat/permission/shell/internal/ignore"
)

// gitHooks says which commands may run which hooks, after githooks(5).
var gitHooks = [...]struct{ hooks, commands string }{
	{"pre-commit prepare-commit-msg commit-msg post-commit post-rewrite pre-auto-gc", "commit merge pull rebase cherry-pick revert"},
	{"pre-merge-commit post-merge", "merge pull"},
	{"pre-rebase", "rebase pull"},
	{"applypatch-msg pre-applypatch post-applypatch post-rewrite", "am rebase"},
	{"post-checkout", "checkout switch restore worktree rebase pull bisect"},
	{"pre-push", "push"},
	{"pre-auto-gc", "gc fetch am"},
	{"reference-transaction", "commit merge pull rebase cherry-pick revert am checkout switch worktree bisect push fetch " +
		"gc reset stash branch tag notes update-ref"},
	{"post-index-change", "commit merge pull rebase cherry-pick revert am checkout switch restore reset stash status diff " +
		"add stage rm mv apply update-index"},
}

// IsGitHook reports whether a name is among gitHooks.
func IsGitHook(name string) bool {
	return slices.ContainsFunc(gitHooks[:], func(row struct{ hooks, commands string }) bool { return hasWord(row.hooks, name) })
}

// checkPrograms looks for programs that an agent could have given git without being asked.
func (g *gitRun) checkPrograms() {
	if !argv.Known(g.cmd.Dir) {
		return
	}
	var hooks []string
	for _, row := range gitHooks {
		if hasWord(row.commands, g.command) {
			hooks = append(hooks, strings.Fields(row.hooks)...)
		}
	}
	// A command that only looks, such as git status, starts no process unless the settings call for one.
	if g.repository().Guarded() && !g.movesRefs() && g.command != "push" && !g.repo.MayMention("hook") {
		if !g.builtIn {
			g.runHookFiles([]string{g.repo.Dir + "/hooks", g.repo.Common + "/hooks"}, hooks)
		}
		return
	}
	config, err := g.repo.Config()
	// In a repository that the line has just made, or has just edited with approval, there is nothing more to learn.
	if err != nil && (!errors.Is(err, gitrepo.ErrChanging) || !g.repo.Guarded()) {
		g.unknown("git's configuration cannot be read: %v", err)
	}
	ownProgram := func(s gitrepo.Setting) bool { return s.Own && mayNameProgram(s) }
	if !g.repo.Guarded() && slices.ContainsFunc(config, ownProgram) {
		g.Unknown("the repository's configuration lies outside a .git directory, and may name programs for git to run")
	}
	for _, included := range g.repo.Includes() {
		// An alias is followed where it is used.
		if included.Unread || slices.ContainsFunc(included.Settings,
			func(s gitrepo.Setting) bool { return mayNameProgram(s) && !strings.HasPrefix(s.Key, "alias.") }) {
			g.runFromTree(included.File)
		}
	}
	if !g.builtIn { // the git server's table lists its own
		dirs, _ := g.repo.HookDirs() // the error is reported above
		g.runHookFiles(dirs, hooks)
	}
	config.Subsections("hook", "event", func(name, event string) {
		if slices.Contains(hooks, event) {
			g.runHookCommand(config.Get("hook." + name + ".command"))
		}
	})
}

// runHookCommand reports running each file that a hook.NAME.command names, as in "sh scripts/lint".
func (g *gitRun) runHookCommand(command string) {
	words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"`", c) })
	quoted, _ := gitrepo.SplitAlias(command)
	for _, word := range slices.Concat(words, quoted) {
		file, err := g.scope.Join(g.repo.Top, g.assignedPath(word))
		if err == nil && !g.disk.isDir(file) {
			g.runFromTree(file)
		}
	}
}

func mayNameProgram(s gitrepo.Setting) bool {
	return !harmlessSetting(s) && !ignore.Match("remote.*.url", s.Key) && !ignore.Match("remote.*.fetch", s.Key) &&
		!strings.HasPrefix(s.Key, "branch.")
}

func (g *gitRun) runHookFiles(dirs, hooks []string) {
	for _, dir := range dirs {
		for _, hook := range hooks {
			g.runFromTree(path.Join(dir, hook))
		}
	}
}

// runFromTree reports running a file, if it is in the working tree or the project. Those in .git are protected.
func (g *gitRun) runFromTree(file string) {
	at := g.disk.locate(file, false)
	if at.Info == nil || !g.repo.Exists || strings.Contains(at.Path, "/.git/") {
		return
	}
	if resolve.IsBelow(at.Path, g.repo.Top) || resolve.IsBelow(at.Path, g.physical(g.scope.Project)) {
		g.report(resolve.Access{Path: at.Path, Mode: execute})
	}
}
