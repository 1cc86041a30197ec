package effects

import (
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
)

// Facts that one git command leaves for the rest of the line.
const (
	indexChanged   = "index changed"
	historyChanged = "history changed"
	fetched        = "fetched"
	committed      = "committed" // the current branch has commits that git cannot be asked about yet
)

const makeCommits = "commit merge pull rebase cherry-pick revert am"

// like gives a command the restrictions on another that does the same, as in like("reset", "--hard").
// Only a grant that misses the command itself counts, so one on all of git changes nothing.
func (g *gitRun) like(words ...string) {
	if g.builtIn {
		return
	}
	parsed := argv.Parse(words, "", 0)
	other, _ := permission.NewResource(append([]string{"shell", "git"}, parsed.Operands...)...) // the words are ours
	own, _ := permission.NewResource("shell", "git", g.command)
	g.scope.Add(resolve.Access{
		Resource: other, Mode: execute, LimitOnly: true, Respells: own, Command: g.cmd.Args, Like: "git " + strings.Join(words, " "),
		Option: func(option string) permission.Truth { return hasOption(&parsed, option) },
	})
}

// discardsTrees is for a command that overwrites the files that pathspecs select. To name one file is an edit of it.
// To name a directory or a pattern takes work away unseen, as git reset --hard does.
func (g *gitRun) discardsTrees(pathspecs []string) {
	isTree := func(text string) bool {
		return !argv.Known(text) || strings.HasPrefix(text, ":") || strings.ContainsAny(text, "*?[") ||
			g.disk.isDir(g.here(text))
	}
	if len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, isTree) {
		g.like("reset", "--hard")
	}
}

// resetsBranch is for a command that points a branch elsewhere, whatever commits it held.
func (g *gitRun) resetsBranch(name string) {
	switch {
	case argv.Known(name) && !g.repository().HasRef("refs/heads/"+strings.TrimPrefix(name, "refs/heads/")):
	case g.command == "branch":
		g.imply("--force")
	default:
		g.like("branch", "--force")
	}
}

func gitCollect(g *gitRun) {
	if g.Has("--prune") && hasWord("now all", g.Value("--prune")) {
		g.like("prune")
	}
}

// movesRefs reports whether the command may make a commit, or change what a name stands for.
func (g *gitRun) movesRefs() bool {
	verb := g.Operand(0)
	switch g.command {
	case "branch", "tag":
		lists := g.Has("-l", "--contains", "--merged", "--no-merged", "--points-at", "-a", "-r") && !g.Has("-d", "-D")
		return len(g.Operands) > 0 && !lists
	case "stash", "worktree", "notes":
		return !hasWord("list show", verb) && (verb != "" || g.command == "stash")
	case "reflog":
		return hasWord("expire delete drop", verb)
	case "symbolic-ref":
		return len(g.Operands) > 1
	case "remote":
		return hasWord("update prune set-head", verb)
	}
	return hasWord(makeCommits+" fetch reset switch checkout update-ref bisect subtree", g.command)
}

// noteChanges tells later commands that refs may have moved. A change to a repository other than the project's
// needs write access there, as a change to its files does.
func (g *gitRun) noteChanges() {
	moves := g.movesRefs()
	if moves {
		g.cmd.Note(historyChanged, "yes")
	}
	if hasWord(makeCommits, g.command) {
		g.cmd.Note(committed, "yes")
	}
	changes := moves || hasWord("add stage rm mv restore update-index gc prune repack sparse-checkout", g.command)
	if !changes || g.builtIn || !argv.Known(g.cmd.Dir) {
		return
	}
	if g.repository().Exists && g.repo.Top != g.physical(g.scope.Project) {
		g.report(resolve.Access{Path: g.repo.Top, Mode: write})
	}
}
