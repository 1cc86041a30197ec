package check

import (
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// addGit grants what git needs outside the project.
func (l *runtimeList) addGit() {
	repo := l.Git(l.world.Project)
	files, hookDirs := repo.NamedFiles()
	for _, file := range files {
		l.addForGit(file, "what your git settings name")
	}
	for _, dir := range hookDirs {
		isProtected := dir == repo.Common+"/hooks" && IsRepository(l.disk, repo.Common)
		if isProtected || !l.agentMayWrite(dir) {
			l.addHooks(dir)
		}
	}
	l.addHistory(repo)
}

// addForGit leaves the project's own files to the manifest.
func (l *runtimeList) addForGit(name, why string) {
	isOwn := resolve.IsBelow(name, l.world.Project) && l.world.Project != l.world.Home
	if !isOwn && !resolve.IsBelow(name, "/dev") && !l.isInstalled(name) {
		l.add(name, runnable, Real, why)
	}
}

// addHooks grants the hooks in a directory that no agent may write, and what their links lead to. Git passes over a hook
// that it cannot see without a word, so hiding one would switch off a scanner for secrets.
func (l *runtimeList) addHooks(dir string) {
	entries, _ := l.disk.ReadDir(dir)
	for _, entry := range entries {
		hook := dir + "/" + entry.Name()
		if !shell.IsGitHook(entry.Name()) {
			continue
		}
		at, err := resolve.Locate(l.disk, hook, false)
		mayBePlanted := func(link string) bool { return link != hook && link != dir && l.agentMayPoint(link) }
		if err == nil && isRunnable(at.Info) && !slices.ContainsFunc(at.Links, mayBePlanted) {
			for _, name := range append(at.Via, hook) {
				l.addForGit(name, "one of git's hooks")
			}
		}
	}
}

// addHistory lets git keep the history of a project that may be written.
func (l *runtimeList) addHistory(repo *shell.GitRepo) {
	project := l.world.Project
	own, common := repo.Dir, repo.Common
	if own != common && !l.pointsBack(own, common) {
		return
	}
	if own == common && !isModuleAtOrAbove(own, project) {
		common = project + "/.git"
	}
	resource, _ := permission.FileResource(project) // with an error, it is denied
	mode := permission.Mode(0)
	for letter := range (permission.Read | permission.Write).Each() {
		if l.policy.Decide(permission.Request{Resource: resource, Mode: letter}).Verdict == permission.Allow {
			mode |= letter
		}
	}
	if mode&permission.Write != 0 {
		mode |= permission.Delete // git removes its lock files and packed objects
	}
	if mode != 0 {
		l.add(common, mode, Real, "the project's history")
	}
}

// Git returns the repository of a directory.
func (c *Checker) Git(dir string) *shell.GitRepo { return shell.FindGit(new(c.world), dir) }

// pointsBack reports whether a repository knows the project as one of its linked worktrees.
func (l *runtimeList) pointsBack(own, common string) bool {
	text, _ := resolve.ReadFile(l.world.FS, own+"/gitdir", 1<<16)
	named := strings.TrimSpace(string(text))
	if !path.IsAbs(named) {
		named = path.Join(own, named)
	}
	named, _ = l.disk.follow(named)
	project, _ := l.disk.follow(l.world.Project + "/.git")
	return named == project && IsRepository(l.disk, common) && path.Dir(own) == common+"/worktrees"
}
