// Package gitrepo answers what git would do in a repository: where a push goes, what an alias means, which files
// are tracked, and which ones a commit touches. It asks git's own read-only commands, in such a way that no
// program which the repository names can run.
package gitrepo

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/ignore"
)

// Files is the disk as a command will find it. Its paths are absolute and use "/".
type Files interface {
	ReadFile(path string) ([]byte, error)
	Stat(path string) (fs.FileInfo, error)
	// Changed reports whether an earlier command of the line writes the file, which git then cannot see yet.
	Changed(path string) bool
}

// Repo is one working tree and its repository.
type Repo struct {
	Top    string // the working tree
	Dir    string // holds HEAD and the index
	Common string // holds the configuration and the refs; differs from Dir in a linked worktree
	Exists bool   // false where git finds no repository, and the rest is what git init would make

	Here    string // where the command runs, and so where its pathspecs start
	PWD     string // the shell's name for its directory, which an includeIf may match
	Literal bool   // pathspecs have no wildcards and no magic

	// Switched, if set, is the branch that a command has checked out since the files were written.
	Switched string
	// Overrides outrank the configuration files. Set them before the first use of Config.
	Overrides Config

	files     Files
	scope     *resolve.Scope
	config    *Config
	configErr error
	refNames  map[string]string
	ignores   *ignore.Tree
	excludes  ignore.Rules
	index     *index
}

// Find looks for the repository of dir, which must be clean and free of links.
func Find(files Files, scope *resolve.Scope, dir string) *Repo {
	for top := dir; ; top = path.Dir(top) {
		if r := At(files, scope, top); r != nil {
			r.Here = dir
			return r
		}
		if path.Dir(top) == top {
			return Absent(files, scope, dir)
		}
	}
}

// Absent returns the repository that git init would make in dir.
func Absent(files Files, scope *resolve.Scope, dir string) *Repo {
	return &Repo{Top: dir, Here: dir, Dir: dir + "/.git", Common: dir + "/.git", files: files, scope: scope}
}

// At returns the repository that top is the working tree of, or is itself, or nil.
func At(files Files, scope *resolve.Scope, top string) *Repo {
	r := &Repo{Top: top, Here: top, PWD: top, Dir: path.Join(top, ".git"), Exists: true, files: files, scope: scope}
	if info, err := files.Stat(r.Dir); err == nil && !info.IsDir() {
		r.Dir = r.follow(top, strings.TrimPrefix(r.line(r.Dir), "gitdir: "))
	} else if err != nil || !files.Changed(r.Dir+"/HEAD") && !r.isGitDir(r.Dir) {
		r.Dir = top
		if !r.isGitDir(top) {
			return nil
		}
	}
	r.Common = r.follow(r.Dir, r.line(r.Dir+"/commondir"))
	return r
}

func (r *Repo) isGitDir(dir string) bool {
	return r.has(dir+"/HEAD") && (r.has(dir+"/commondir") || r.has(dir+"/objects") && r.has(dir+"/refs"))
}

func (r *Repo) has(name string) bool {
	_, err := r.files.Stat(name)
	return !ignore.Missing(err)
}

func (r *Repo) line(name string) string {
	text, _ := r.files.ReadFile(name)
	return strings.TrimSpace(string(text))
}

// follow resolves a path that one of git's files gives.
func (r *Repo) follow(dir, name string) string {
	switch rest, inHome := strings.CutPrefix(name, "~/"); {
	case inHome:
		return path.Join(r.scope.Home, rest)
	case len(name) > 2 && name[1:3] == ":/": // a Windows drive
		return path.Clean("/" + name)
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// Guarded reports whether the configuration lies in a .git directory, where an agent cannot change it unasked.
func (r *Repo) Guarded() bool {
	guarded := func(dir string) bool { // below refs and logs, config is only a branch's name
		return strings.Contains(dir, "/.git/") && !strings.Contains(dir, "/.git/refs/") && !strings.Contains(dir, "/.git/logs/")
	}
	return guarded(r.Common+"/") && guarded(r.Dir+"/")
}

// InWorkTree reports whether git takes the repository's files to be in Top. It does not in a git directory,
// nor where core.worktree or $GIT_WORK_TREE puts them elsewhere.
func (r *Repo) InWorkTree() bool {
	if !r.onDisk() {
		return true
	}
	top, _ := resolve.Locate(r.scope.FS, resolve.FromOS(r.askName("rev-parse", "--show-toplevel")), false)
	return top.Path == r.Top
}

// HookDirs returns each directory that hooks may run from. Git takes one
// of them, and libraries that stand in for it do not all take the same.
func (r *Repo) HookDirs() ([]string, error) {
	dirs := []string{r.Dir + "/hooks", r.Common + "/hooks"}
	config, err := r.Config()
	if moved := config.Get("core.hookspath"); moved != "" {
		dirs = append(dirs, r.follow(r.Top, moved))
	}
	return slices.Compact(dirs), err
}

// Ignore applies .gitignore files, .git/info/exclude and the user's own list to a path in the working tree.
// It finds that list as ripgrep does, unless LoadIgnores has asked git for it.
func (r *Repo) Ignore(name string, dir bool) ignore.Verdict {
	if r.ignores == nil {
		r.loadIgnores(r.ripgrepExcludesFile())
	}
	if verdict := r.ignores.Match(name, dir); verdict != ignore.Unmatched {
		return verdict
	}
	return r.excludes.Match(r.Rel(name), dir)
}

// LoadIgnores has Ignore answer as git does.
func (r *Repo) LoadIgnores() {
	if r.ignores == nil {
		config, _ := r.Config()
		r.loadIgnores(config.Get("core.excludesfile"))
	}
}

func (r *Repo) loadIgnores(excludesFile string) {
	r.ignores = &ignore.Tree{Read: r.files.ReadFile, Name: ".gitignore", Top: r.Top}
	r.excludes = slices.Concat(
		ignore.Load(r.files.ReadFile, r.follow(r.Top, cmp.Or(excludesFile, r.userDir()+"/ignore"))),
		ignore.Load(r.files.ReadFile, r.Common+"/info/exclude"),
	)
}

var excludesLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*excludesfile\s*=\s*(\S+)\s*$`)
})

// ripgrepExcludesFile looks only in the user's own settings, and follows no include.
func (r *Repo) ripgrepExcludesFile() string {
	for _, name := range r.UserConfigFiles() {
		text, _ := r.files.ReadFile(name)
		if match := excludesLine().FindSubmatch(text); match != nil {
			return string(match[1])
		}
	}
	return ""
}

// Ignored reports whether a path, or a directory above it, is ignored.
func (r *Repo) Ignored(name string, dir bool) bool {
	for ; len(name) > len(r.Top); name, dir = path.Dir(name), true {
		if r.Ignore(name, dir) == ignore.Ignored {
			return true
		}
	}
	return false
}

// Rel returns a path in the working tree as git names it.
func (r *Repo) Rel(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, r.Top), "/")
}
