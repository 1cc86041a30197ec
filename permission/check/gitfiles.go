package check

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// Agent CLIs, editors and shell prompts run `git status` unasked, and in no sandbox.
// So whatever can make git run a program is protected, in any repository that git would accept.

// steeringNames steer git in whatever directory they lie. The last is the one hook that `git status` runs.
var steeringNames = [...]string{".git", "commondir", "config.worktree", "post-index-change"}

// steersGit reports whether writing name could make git run a program or push elsewhere.
func (j *judge) steersGit(name string, isDir bool) bool {
	if !isDir && slices.Contains(steeringNames[:], path.Base(name)) || isGitSetting(name) {
		return true
	}
	mentions := func(part string) bool { return strings.Contains(name, part) }
	if !slices.ContainsFunc([]string{"/hooks", "/config", "/objects", "/refs"}, mentions) { // as nearly every file does not
		return false
	}
	for part := name; len(part) > 1; part = path.Dir(part) { // many tools make the directories above a file too
		dir, base := path.Dir(part), path.Base(part)
		isSetting := base == "hooks" || base == "config" && part == name
		if isSetting && j.willExist(dir, "objects") && j.willExist(dir, "refs") || completesRepository(j.world.FS, j.willExist, part) {
			return true
		}
	}
	return false
}

// willExist reports whether a file is there, or the call in hand makes it. One patch can add a whole repository.
func (j *judge) willExist(dir, name string) bool {
	if j.made == nil {
		j.made = map[string]bool{}
		for _, a := range j.world.Accesses {
			if a.Path == "" || a.Mode&permission.Write == 0 {
				continue
			}
			at, _ := resolve.Locate(j.world.FS, a.Path, a.NoFollow) // with an error, the call is denied
			for file := permission.FoldCase(at.Path); len(file) > 1 && !j.made[file]; file = path.Dir(file) {
				j.made[file] = true
			}
		}
	}
	return j.made[permission.FoldCase(path.Join(dir, name))] || exists(j.world.FS, dir, name)
}

// protectSubmodule asks before one of the project's submodules is moved. Its repository would go on naming the old
// path as its working tree, so a link there would send a later checkout anywhere.
func (w *walker) protectSubmodule(rel string) {
	repository := pointer(w.world.FS, w.source+rel)
	project, _ := resolve.Locate(w.world.FS, w.world.Project, false) // with an error, every submodule counts
	if isModuleAtOrAbove(repository, cmp.Or(project.Path, repository)) {
		w.askToWrite(join(w.roots[0], rel), whyGit, rel)
	}
}

// isModuleAtOrAbove reports whether a repository is that of a submodule, kept by dir or by a directory above it.
func isModuleAtOrAbove(repository, dir string) bool {
	keeper, _, isModule := strings.Cut(repository, "/.git/modules/")
	return isModule && resolve.IsBelow(dir, keeper)
}

// isGitSetting reports whether name is a configuration or a hook inside a .git directory, whatever else is there yet.
func isGitSetting(name string) bool {
	_, inside, ok := strings.Cut(name, "/.git/")
	if !ok {
		return false
	}
	if isGitSetting("/" + inside) { // a repository that is built inside .git could be moved out afterwards
		return true
	}
	top, _, _ := strings.Cut(inside, "/")
	isBranch := top == "refs" || top == "logs"
	return !isBranch && (path.Base(inside) == "config" || strings.Contains("/"+inside+"/", "/hooks/"))
}

// IsRepository reports whether git could take a directory's config and hooks for a repository's, whatever its name.
// HEAD does not count, since a linked worktree brings its own.
func IsRepository(disk resolve.FS, dir string) bool {
	return exists(disk, dir, "objects") && exists(disk, dir, "refs")
}

// IsRepositoryPart reports whether a file's name is one of the two that make its directory a repository.
func IsRepositoryPart(name string) bool {
	return path.Base(name) == "objects" || path.Base(name) == "refs"
}

// CompletesRepository reports whether creating name would put into force a config or hooks that were written unprotected.
func CompletesRepository(disk resolve.FS, name string) bool {
	return completesRepository(disk, func(dir, name string) bool { return exists(disk, dir, name) }, name)
}

func completesRepository(disk resolve.FS, has func(dir, name string) bool, name string) bool {
	dir, part, otherPart := path.Dir(name), path.Base(name), "objects"
	if !IsRepositoryPart(name) || isGitSetting(path.Join(dir, "config")) || exists(disk, dir, part) {
		return false
	}
	if part == otherPart {
		otherPart = "refs"
	}
	return has(dir, otherPart) && (exists(disk, dir, "config") || exists(disk, dir, "hooks"))
}

func exists(disk resolve.FS, dir, name string) bool {
	_, err := disk.Lstat(path.Join(dir, name))
	return err == nil
}

const (
	maxGitSettings     = 1000     // files; this ends a circle of includes that runs through links
	maxGitSettingsSize = 32 << 20 // bytes in one
)

// gitSettings finds the files that git takes its settings and hooks from in the project.
type gitSettings struct {
	world    *resolve.Scope
	includes sync.Map // for each file's name and text, what it includes; learning that starts git
}

// files does not ask git which repository it finds, since an agent can hide one for a moment by moving its HEAD.
func (g *gitSettings) files() []string {
	own := g.world.Project + "/.git"
	repo := shell.FindGit(new(*g.world), g.world.Project)
	files := append(repo.UserConfigFiles(), own+"/config", own+"/config.worktree")
	if repo.Dir != own {
		files = append(files, repo.Common+"/config", repo.Dir+"/config.worktree")
	}
	for i := 0; i < len(files); i++ {
		for _, included := range g.includedBy(repo, files[i]) {
			if !slices.Contains(files, included) && len(files) < maxGitSettings {
				files = append(files, included)
			}
		}
	}
	for _, other := range []string{own + "/hooks", repo.Common + "/hooks", g.world.Home + "/.config/git/config"} {
		if !slices.Contains(files, other) { // as a rule, the last two are listed already
			files = append(files, other)
		}
	}
	return files
}

func (g *gitSettings) includedBy(repo *shell.GitRepo, file string) []string {
	text, _ := resolve.ReadFile(g.world.FS, file, maxGitSettingsSize) // one that is missing includes nothing
	if !strings.Contains(strings.ToLower(string(text)), "[include") {
		return nil
	}
	key := file + "\x00" + string(text)
	if known, ok := g.includes.Load(key); ok {
		return known.([]string)
	}
	included, err := repo.IncludedBy(file)
	if err == nil {
		g.includes.Store(key, included)
	}
	return included
}
