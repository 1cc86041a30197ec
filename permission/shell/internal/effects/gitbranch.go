package effects

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/permission/shell/internal/bash"
)

func gitRebase(g *gitRun) {
	for _, command := range g.Values("-x") {
		g.cmd.Script(command, nil)
	}
	if g.Has("--abort") {
		g.checkOut(g.commit("ORIG_HEAD"), true)
	} else if !g.Has("--continue", "--skip", "--quit", "--edit-todo", "--show-current-patch") {
		upstream, branch := cmp.Or(g.Operand(0), g.upstream()), g.Operand(1)
		if g.Has("--root") {
			upstream, branch = "", g.Operand(0)
		}
		if branch != "" {
			g.checkOut(g.commit(branch), false)
		}
		g.replay(upstream, g.Value("--onto"))
	}
	if branch := g.Operand(1); branch != "" || g.Has("--root") && len(g.Operands) > 0 {
		g.switchTo(cmp.Or(branch, g.Operand(0)))
	} else if g.Has("--continue", "--abort", "--skip") { // back to the branch that was being rebased
		if name, err := g.files().ReadFile(g.repository().Dir + "/rebase-merge/head-name"); err == nil && g.repo.Switched == "" {
			g.switchTo(strings.TrimPrefix(strings.TrimSpace(string(name)), "refs/heads/"))
		}
	}
}

func gitSwitch(g *gitRun) {
	if g.Has("-f") {
		g.discard(nil)
	}
	start := g.Operand(0)
	remote, tracked := g.remoteBranch(start)
	name := g.Value("-b", "-B", "-c", "-C", "--orphan")
	g.switchFiles(name, start)
	switch {
	case g.Has("-d") || name == "" && (start == "-" || strings.ContainsAny(start, "@~^")):
		g.switchTo(argv.Text)
		return
	case name == "" && start == "", name == "" && start == "HEAD":
		return
	case name == "" && g.Has("-t") && strings.Contains(start, "/"):
		_, name, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(start, "refs/"), "remotes/"), "/")
	case name == "":
		name = start
		for _, other := range g.repository().Remotes() { // a branch that only a remote has is made, and tracks it
			if !g.repo.HasRef("refs/heads/"+name) && g.repo.HasRef("refs/remotes/"+other+"/"+name) {
				remote, tracked = other, name
			}
		}
	case remote == "" && (g.Has("-t") || !hasWord("true false simple", cmp.Or(g.setting("branch.autosetupmerge"), "true"))):
		g.set(argv.Text, "")
	}
	if remote != "" && !g.Has("--no-track") {
		g.track(name, remote, tracked)
	}
	g.switchTo(name)
}

// switchFiles reports the files that change on a switch to start, where a branch called name is made if that is not "".
func (g *gitRun) switchFiles(name, start string) {
	if g.Has("-B", "-C") {
		g.resetsBranch(name)
	}
	if g.command == "switch" && g.Has("--orphan") {
		g.cover(nil, g.repository().Top, indexed, remove)
		return
	}
	commit := g.commit(cmp.Or(start, "HEAD"))
	for _, remote := range g.repository().Remotes() { // a branch that only a remote has
		if commit == "" && argv.Known(start) {
			commit = g.repo.Commit("refs/remotes/" + remote + "/" + start)
		}
	}
	if ends := rangeEnds(start); ends != nil { // A...B is where the two forked
		ends = commitsIn(start)
		commit = g.repo.MergeBase(g.commit(ends[0]), g.commit(ends[1]))
	}
	// Where both have the name, a branch goes before a tag.
	if g.repo.HasRef("refs/tags/"+start) && g.repo.HasRef("refs/heads/"+start) {
		g.checkOut(g.commit("refs/heads/"+start), false)
	}
	g.checkOut(commit, false)
	if name != "" {
		g.noteRef(name, commit)
	}
}

func (g *gitRun) track(branch, remote, tracked string) {
	g.set("branch."+branch+".remote", remote)
	g.set("branch."+branch+".merge", "refs/heads/"+tracked)
}

// remoteBranch takes origin/main apart.
func (g *gitRun) remoteBranch(name string) (remote, branch string) {
	if !strings.Contains(name, "/") {
		return "", ""
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/")
	for _, remote := range g.repository().Remotes() {
		if branch, ok := strings.CutPrefix(name, remote+"/"); ok {
			return remote, branch
		}
	}
	return "", ""
}

func gitBranch(g *gitRun) {
	remote, tracked := g.remoteBranch(cmp.Or(g.Value("-u"), g.Operand(1)))
	renames := g.Has("-m", "-M", "-c", "-C")
	if g.Has("-M", "-C") && len(g.Operands) > 0 && g.Operands[len(g.Operands)-1] != g.branch() {
		g.resetsBranch(g.Operands[len(g.Operands)-1])
	}
	if renames && len(g.Operands) == 2 {
		g.noteStart(g.Operands[1], g.Operands[0])
	} else if g.movesRefs() && !g.Has("-d", "-D", "-u") {
		g.noteStart(g.Operand(0), g.Operand(1))
	}
	switch {
	case g.Has("--show-current") && len(g.cmd.Args) == 3:
		g.out = bash.Stream{Text: g.branch() + "\n"}
	case renames && len(g.Operands) > 0:
		from, to := g.branch(), g.Operands[len(g.Operands)-1]
		if len(g.Operands) > 1 {
			from = g.Operands[0]
		}
		for _, name := range []string{"remote", "pushremote", "merge"} {
			if value := g.setting("branch." + from + "." + name); value != "" {
				g.set("branch."+to+"."+name, value)
			}
		}
		if g.Has("-m", "-M") && from == g.branch() {
			g.switchTo(to)
		}
	case remote != "" && !g.Has("-d", "-D"):
		g.track(cmp.Or(g.Operand(0), g.branch()), remote, tracked)
	case g.Has("-u", "-t", "--unset-upstream"):
		g.set(argv.Text, "")
	}
}

// gitNewRef covers git tag and git update-ref.
func gitNewRef(g *gitRun) {
	if g.movesRefs() && !g.Has("-d") {
		g.noteStart(strings.TrimPrefix(g.Operand(0), "refs/tags/"), g.Operand(1))
	}
}

func gitSymbolicRef(g *gitRun) {
	switch {
	case g.Operand(0) == "HEAD" && len(g.Operands) == 2:
		g.switchTo(strings.TrimPrefix(g.Operands[1], "refs/heads/"))
	case len(g.Operands) > 1:
		g.set(argv.Text, "") // one branch now stands for another
	case g.Operand(0) == "HEAD" && g.Has("--short") && g.Only("--short", "-q"):
		g.out = bash.Stream{Text: g.branch() + "\n"}
	}
}

func gitRevParse(g *gitRun) {
	switch {
	case g.command == "merge-base" && len(g.Options) == 0 && len(g.Operands) == 2 && g.namesCommits(g.Operands):
		base := g.repo.MergeBase(g.repo.Commit(g.Operands[0]), g.repo.Commit(g.Operands[1]))
		g.out = bash.Stream{Text: base + "\n"}
	case g.command != "rev-parse":
		if g.command == "merge-base" || g.Only("--count") {
			g.out = bash.Stream{Text: argv.Plain + "\n"}
		}
	case len(g.Options) == 1 && g.Has("--show-toplevel") && len(g.Operands) == 0:
		if g.repository().Exists && g.repo.Guarded() && g.setting("core.worktree") == "" {
			g.out = bash.Stream{Text: g.repo.Top + "\n"}
		}
	case len(g.Options) == 1 && g.Has("--abbrev-ref") && slices.Equal(g.Operands, []string{"HEAD"}):
		g.out = bash.Stream{Text: g.branch() + "\n"}
	// It prints back an argument that it cannot read, so only HEAD is sure to give a hash.
	case g.Only("--short", "--verify") && len(g.Operands) == 1 && strings.TrimRight(g.Operands[0], "~^0123456789") == "HEAD":
		g.out = bash.Stream{Text: argv.Plain + "\n"}
	}
}
