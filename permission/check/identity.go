package check

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wombat/wombat/permission/resolve"
)

// guardLifetime is how long one look at the protected places is used. They are made and replaced as Wombat runs.
const guardLifetime = time.Second

// freshGuard returns a function that gives a guard no older than guardLifetime.
func freshGuard(build func() *guard) func() *guard {
	var latest atomic.Pointer[guard]
	return func() *guard {
		g := latest.Load()
		if g == nil || time.Since(g.built) > guardLifetime {
			g = build()
			g.built = time.Now()
			latest.Store(g)
		}
		return g
	}
}

// landmark is a protected file, or a directory on the way to one.
type landmark struct {
	path string
	info fs.FileInfo
}

// landmarks returns the files and directories that the follower has passed, and the root.
func (f *follower) landmarks() []landmark {
	_, _ = f.Lstat("/")
	var all []landmark
	for name, info := range f.seen {
		if info != nil && info.Mode()&fs.ModeSymlink == 0 {
			all = append(all, landmark{name, info})
		}
	}
	slices.SortFunc(all, func(a, b landmark) int { return strings.Compare(a.path, b.path) })
	return all
}

// usualNames returns the names under which the protections know a file that is reached by a second path: a hard link,
// a bind mount, or /System/Volumes/Data on macOS. If /data is a mount of the home directory, /data/.ssh gives ~/.ssh.
func (j *judge) usualNames(a *resolve.Access, at resolve.Location) []string {
	landmarks := j.guard().secrets.landmarks
	if a.Mode&changes != 0 || a.Handed {
		landmarks = j.guard().all().landmarks
	}
	var names []string
	for dir := at.Path; dir != "/"; dir = path.Dir(dir) {
		info := at.Info
		i, isLandmark := slices.BinarySearchFunc(landmarks, dir, func(l landmark, dir string) int {
			return strings.Compare(l.path, dir)
		})
		if isLandmark {
			info = landmarks[i].info // most paths run through the home directory, which saves a system call
		} else if dir != at.Path {
			info, _ = j.world.FS.Lstat(dir)
		}
		for _, known := range landmarks {
			if known.path == dir || !j.isStill(known, info) {
				continue
			}
			name := path.Join(known.path, at.Path[len(dir):])
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isStill reports whether a landmark is the given file. It looks again, since a new file may get a deleted one's identity.
func (j *judge) isStill(known landmark, file fs.FileInfo) bool {
	if file == nil || !os.SameFile(known.info, file) {
		return false
	}
	now, err := j.world.FS.Lstat(known.path)
	return err == nil && os.SameFile(now, file)
}

// secondPath decides a file under its usual names too, where grants and protections can only restrict.
func (j *judge) secondPath(a *resolve.Access, at resolve.Location, fold bool) error {
	names := j.usualNames(a, at)
	if len(names) == 0 {
		return nil
	}
	limit := *a
	limit.LimitOnly = true
	// A project on a second mount of the home directory must not draw the asks of a grant on ~.
	j.protectionsOnly = resolve.IsBelow(at.Path, j.world.Project)
	defer func() { j.protectionsOnly = false }()
	for _, name := range names {
		if err := j.name(&limit, name, at, fold); err != nil {
			return err
		}
	}
	if a.Walk == nil {
		return nil
	}
	return j.tree(&limit, at, names, fold)
}
