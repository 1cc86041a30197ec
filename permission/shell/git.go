package shell

import (
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/effects"
	"github.com/wombat/wombat/permission/shell/internal/gitrepo"
	"github.com/wombat/wombat/permission/shell/internal/ignore"
)

// Git reports what git would touch when run in dir, apart from the shell/git resource.
func Git(s *resolve.Scope, dir string, args ...string) { effects.Git(s, dir, args...) }

// GitHookDirs returns where the hooks of the repository at top may lie, and nothing if there is none.
func GitHookDirs(s *resolve.Scope, top string) ([]string, error) {
	repo := gitrepo.At(gitFiles{s.FS}, s, top)
	if repo == nil {
		return nil, nil
	}
	return repo.HookDirs()
}

// IsGitHook reports whether a name is that of a hook which a git command runs on this machine.
func IsGitHook(name string) bool { return effects.IsGitHook(name) }

// GitRemotes returns the URLs and absolute paths of the project's remotes.
func GitRemotes(s *resolve.Scope) []string {
	project, _ := resolve.Locate(s.FS, s.Project, false)
	repo := gitrepo.At(gitFiles{s.FS}, s, project.Path)
	if repo == nil {
		return nil
	}
	return repo.Addresses()
}

// GitIgnored returns a test of whether the .gitignore files at and below top list a path.
func GitIgnored(s *resolve.Scope, top string) func(path string, dir bool) bool {
	rules := &ignore.Tree{Read: gitFiles{s.FS}.ReadFile, Name: ".gitignore", Top: top}
	return func(path string, dir bool) bool { return rules.Match(path, dir) == ignore.Ignored }
}

// maxGitFile bounds a file of git's that says where the repository is.
const maxGitFile = 32 << 20

// gitFiles is the disk as it is now.
type gitFiles struct{ resolve.FS }

func (f gitFiles) ReadFile(name string) ([]byte, error) {
	return resolve.ReadFile(f.FS, name, maxGitFile)
}

func (gitFiles) Changed(string) bool { return false }
