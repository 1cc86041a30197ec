package resolve

import (
	"path"
	"slices"
)

// IsThrowaway reports whether a directory is one in which nobody starts an agent: an installed package, such as
// node_modules/left-pad, or a temporary directory outside the project and the home, such as /tmp/clone.
func (s *Scope) IsThrowaway(dir string) bool {
	var own []string
	for _, name := range append([]string{s.Home, s.Start, s.Project}, s.Worktrees...) {
		at, _ := Locate(s.FS, name, false) // with an error it is empty, and the written name still counts
		own = append(own, name, at.Path)
	}
	for ; len(dir) > 1; dir = path.Dir(dir) {
		if slices.ContainsFunc(own, func(name string) bool { return IsBelow(name, dir) }) {
			return false
		}
		isPackages := path.Base(dir) == "node_modules" || path.Base(dir) == "site-packages"
		if isPackages || path.Dir(dir) == "/tmp" {
			return true
		}
	}
	return false
}
