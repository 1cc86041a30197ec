package resolve

import (
	"path"
	"slices"
)

// IsThrowaway reports whether a directory is one in which nobody starts an agent: an installed package, such as
// node_modules/left-pad, or a temporary directory outside the project and the home, such as /tmp/clone.
func (s *Scope) IsThrowaway(dir string) bool {
	for ; len(dir) > 1; dir = path.Dir(dir) {
		isPackages := path.Base(dir) == "node_modules" || path.Base(dir) == "site-packages"
		if isPackages || path.Dir(dir) == "/tmp" {
			return !s.holdsOwnDirectory(dir)
		}
	}
	return false
}

// holdsOwnDirectory reports whether the home, the start directory, the project or a worktree is dir or lies inside it.
func (s *Scope) holdsOwnDirectory(dir string) bool {
	return slices.ContainsFunc(append([]string{s.Home, s.Start, s.Project}, s.Worktrees...), func(name string) bool {
		at, _ := Locate(s.FS, name, false) // with an error it is empty, and the written name still counts
		return IsBelow(name, dir) || IsBelow(at.Path, dir)
	})
}
