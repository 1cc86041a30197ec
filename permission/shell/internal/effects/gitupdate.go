package effects

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/permission/shell/internal/gitrepo"
)

// This file finds the files that a switch, merge, rebase or reset writes and deletes. Git overwrites an ignored file
// without a word, so these can destroy the only copy of a secret.

// commit returns the hash that a revision will name when the command runs, or "" if it names no commit yet.
func (g *gitRun) commit(revision string) string {
	repo := g.repository()
	if revision == "-" {
		revision = "@{-1}"
	}
	name, steps := revision, ""
	if i := strings.IndexAny(revision, "~^"); i > 0 {
		name, steps = revision[:i], revision[i:]
	}
	if name == "@" {
		name = "HEAD"
	}
	if moved := g.cmd.Fact("ref " + repo.Dir + " " + name); moved != "" {
		revision = moved + steps
	}
	if name == "FETCH_HEAD" && g.cmd.Fact(fetched) != "" { // the one on disk is from an earlier fetch
		g.mayArrive()
		return ""
	}
	countsFromNewCommit := steps != "" && g.cmd.Fact(committed) != "" && (name == "HEAD" || name == g.branch())
	if !argv.Known(revision) || countsFromNewCommit {
		g.unknown("the commit whose files git %s writes is not known before it runs", g.command)
		return ""
	}
	return repo.Commit(revision)
}

// noteRef records where a branch, a tag or HEAD points for the rest of the line.
func (g *gitRun) noteRef(name, commit string) {
	if commit != "" {
		g.cmd.Note("ref "+g.repository().Dir+" "+strings.TrimPrefix(name, "refs/heads/"), commit)
	}
}

// noteStart is noteRef for a new branch or tag, whose start need not be known unless a later command goes there.
func (g *gitRun) noteStart(name, start string) {
	if argv.Known(start) {
		start = g.commit(cmp.Or(start, "HEAD"))
	}
	g.noteRef(name, start)
}

// checkOut reports the files that differ between the current commit and another, which becomes the current one.
// With force, the index is overwritten too.
func (g *gitRun) checkOut(commit string, force bool) {
	if commit == "" {
		g.mayArrive()
		return
	}
	head := g.commit("HEAD")
	if head != "" && head != commit {
		g.update(g.repo.Diff([]string{head, commit}, nil))
	}
	if head != commit && g.cmd.Fact(committed) != "" { // the files of the new commit go back too
		g.discard(nil)
	}
	if head == "" || force {
		g.update(g.repo.Diff([]string{"--cached", "-R", commit}, nil))
	}
	g.noteRef("HEAD", commit)
}

// update reports writing or deleting each file of a diff.
func (g *gitRun) update(changes []gitrepo.Change) {
	if len(changes) > 0 {
		g.needWorkTree()
	}
	for _, change := range changes {
		access := resolve.Access{Path: change.Path, Mode: write, NoFollow: true}
		if change.Deleted {
			access.Mode = remove
		}
		g.report(access)
		info := g.disk.real(change.Path)
		switch {
		case change.Submodule != "":
			if g.Has("--recurse-submodules") || g.settingOn("submodule.recurse") {
				g.updateSubmodule(change)
			}
		case info != nil && info.IsDir() && !change.Deleted: // a file takes the place of a directory
			g.report(resolve.Access{Path: change.Path, Mode: remove, Walk: new(resolve.Walk)})
		}
	}
}

func (g *gitRun) updateSubmodule(submodule gitrepo.Change) {
	if inner := g.inSubmodule(submodule.Path); inner != nil {
		inner.checkOut(inner.repo.Commit(submodule.Submodule), g.Has("-f"))
	}
}

// bringFiles reports the files that a command copies out of a commit.
func (g *gitRun) bringFiles(revision string, paths []string) {
	commit := g.commit(revision)
	if commit == "" || !argv.AllKnown(paths) {
		if g.repo.HasObject(revision) {
			g.unknown("the files in %s are not known; name a commit", argv.Show(revision))
		}
		return
	}
	changes := g.repo.Diff([]string{"--cached", "-R", commit}, paths)
	if g.command == "checkout" && !g.Has("--no-overlay") { // it leaves files that the commit lacks
		changes = slices.DeleteFunc(changes, isDeletion)
	}
	g.update(changes)
}

func isDeletion(c gitrepo.Change) bool { return c.Deleted }

// bringIn reports what a commit has changed since it forked from the current one.
func (g *gitRun) bringIn(revision string) {
	head, commit := g.commit("HEAD"), g.commit(revision)
	switch {
	case commit == "" && strings.HasSuffix(revision, "@{upstream}"): // git refuses a branch that follows none
	case commit == "":
		g.mayArrive()
	case head == "":
		g.checkOut(commit, false)
	case g.repo.MergeBase(head, commit) == "":
		g.update(slices.DeleteFunc(g.repo.Diff([]string{head, commit}, nil), isDeletion))
	default:
		g.update(g.repo.Diff([]string{head + "..." + commit}, nil))
	}
}

// mayArrive is for a revision that names no commit yet. If the line fetches, it may name one when git gets there.
func (g *gitRun) mayArrive() {
	if g.cmd.Fact(fetched) == "" || g.commit("HEAD") == "" {
		return
	}
	const reason = "the files of a branch that has not been fetched yet are not known, and git overwrites ignored ones"
	if g.firstTime(reason) {
		g.scope.Add(resolve.Access{Unknown: reason, Advice: "run git fetch on its own first", Containable: true})
	}
}

// upstream names the branch that the current one follows.
func (g *gitRun) upstream() string {
	if branch := g.branch(); argv.Known(branch) {
		return branch + "@{upstream}"
	}
	return "@{upstream}"
}

func gitMerge(g *gitRun) {
	for _, strategy := range g.Values("-s") {
		if !hasWord("ort recursive resolve octopus ours subtree", strategy) {
			g.Unknown("a merge strategy is a program")
		}
	}
	if g.Has("--abort") {
		g.checkOut(g.commit("HEAD"), true)
	} else if len(g.Operands) == 0 && !g.Has("--continue", "--quit") {
		g.bringIn(g.upstream())
	}
	for _, revision := range g.Operands {
		g.bringIn(revision)
	}
}

// gitPick covers cherry-pick and revert.
func gitPick(g *gitRun) {
	if g.Has("--abort", "--skip") {
		g.checkOut(g.commit("HEAD"), true)
	}
	args := []string{"--no-walk", "-m"}
	if g.command == "revert" {
		args = append(args, "-R")
	}
	for _, revision := range g.Operands {
		var commits []string
		for _, end := range commitsIn(revision) {
			commits = append(commits, g.commit(end))
		}
		if len(commits) == 2 && strings.Contains(revision, "...") {
			commits[1] = "." + commits[1]
		}
		if !slices.Contains(commits, "") && !slices.Contains(commits, ".") {
			g.update(g.repo.Log(append(slices.Clip(args), strings.Join(commits, "..")), nil))
		}
	}
}

// replay reports the files of a rebase, which checks out a base and then applies the branch's own commits again.
func (g *gitRun) replay(upstream, onto string) {
	head, base := g.commit("HEAD"), g.commit(upstream)
	if onto != "" || g.Has("-i") { // commits may be dropped
		g.checkOut(g.commit(cmp.Or(onto, upstream)), false)
		g.noteRef("HEAD", head)
	} else {
		g.bringIn(upstream)
	}
	if head == "" || base == "" && !g.Has("--root") {
		return
	}
	commits := head
	if base != "" {
		commits = base + ".." + head
	}
	g.update(g.repo.Log([]string{"-m", commits}, nil))
}

// gitPull goes by what has been fetched before, since a check fetches nothing.
func gitPull(g *gitRun) {
	gitFetch(g)
	sources := []string{g.upstream()}
	if len(g.Operands) > 1 {
		sources = nil
		for _, refspec := range g.Operands[1:] {
			source, _, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
			if g.Operands[0] != "." {
				source = "refs/remotes/" + g.Operands[0] + "/" + strings.TrimPrefix(source, "refs/heads/")
			}
			sources = append(sources, source)
		}
	}
	config := g.config()
	for _, source := range sources {
		if g.Has("-r") || config.On("pull.rebase") || config.On("branch."+g.branch()+".rebase") {
			g.replay(source, "")
		} else {
			g.bringIn(source)
		}
	}
}

func gitSparseCheckout(g *gitRun) {
	if !hasWord("list check-rules", cmp.Or(g.Operand(0), "list")) {
		g.Unknown("the files that git sparse-checkout adds and removes, ignored ones too, are not known")
	}
}

// stashName returns the revision of a stash that is given by its number, or not at all.
func stashName(name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return "stash@{" + cmp.Or(name, "0") + "}"
	}
	return name
}

// stashed returns the files that a stash holds, untracked ones included.
func (g *gitRun) stashed(name string) []gitrepo.Change {
	stash := g.commit(stashName(name))
	if stash == "" {
		return nil
	}
	changes := g.repo.Diff([]string{stash + "^1", stash}, nil)
	if untracked := g.repo.Commit(stash + "^3"); untracked != "" {
		changes = append(changes, g.repo.Log([]string{untracked}, nil)...)
	}
	return changes
}
