package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/keystore/atomicfile"
)

// AsOwner is Machine.AsOwner for a write that carries out the plan.
func (p *Plan) AsOwner(write func() error) error {
	var targets []string
	for _, c := range p.pending() {
		targets = append(targets, c.target)
	}
	return p.machine.AsOwner(write, targets...)
}

// AsOwner runs write. Under sudo it then gives each new file in Wombat's directories, or at one of the further paths,
// to the owner of the directory above it. The user's hooks could not use root's files, and would deny every call.
func (m Machine) AsOwner(write func() error, further ...string) error {
	if os.Geteuid() != 0 {
		return write()
	}
	roots := append([]string{followLinks(m.Home.Config), followLinks(m.Home.State)}, further...)
	existed := map[string]bool{}
	for _, path := range existingPaths(roots) {
		existed[path] = true
	}
	faults := []error{write()}
	for _, path := range existingPaths(roots) {
		dir, err := os.Stat(filepath.Dir(path))
		if existed[path] || err != nil {
			continue
		}
		user, group := atomicfile.Owner(dir)
		if user != 0 {
			faults = append(faults, os.Lchown(path, user, group))
		}
	}
	return errors.Join(faults...)
}

// existingPaths lists what exists above, at and below each root. A directory comes before what it holds.
func existingPaths(roots []string) (paths []string) {
	for _, root := range roots {
		for _, dir := range slices.Backward(slices.Collect(agents.Ancestors(filepath.Dir(root)))) {
			if home.Exists(dir) {
				paths = append(paths, dir)
			}
		}
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}
