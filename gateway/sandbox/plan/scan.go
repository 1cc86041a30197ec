package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

const (
	// maxScanned bounds the entries that one search looks at, which takes a few seconds.
	maxScanned = 3_000_000
	// maxDirBytes leaves room for two more names within the longest path that Linux opens.
	maxDirBytes = 3500
)

// Scanner finds the files inside a plan's trees whose kind is not their directory's. It is for one goroutine,
// and lists directories on several of its own.
type Scanner struct {
	Plan *Plan
	// Enter is called before a directory is listed, so that it can be watched for what arrives later.
	// Several goroutines call it at once.
	Enter func(*Dir)
	// FindSockets is set if the back end cannot keep a program from a socket that it sees.
	FindSockets bool
	// HasMount, if set, reports whether a file was given a kind of its own, which it keeps when it is moved.
	HasMount func(fs.FileInfo) bool

	helpers sync.WaitGroup
	busy    atomic.Int32 // how many helpers there are
	scanned atomic.Int64

	mu     sync.Mutex
	listed map[string]bool // the points that a whole scan has reached
	found  []Mount
	err    error
}

// Dir is a directory that a Scanner has listed.
type Dir struct {
	Path string

	kind       Kind
	publicOnly bool                // it shows only what every user may read
	foldsCase  bool                // its volume ignores case, so no quick test holds
	below      []*permission.Below // of each policy that has patterns left
}

// mayDiffer reports whether an entry may be decided unlike the directory.
func (d *Dir) mayDiffer(name string) bool {
	return d.foldsCase || slices.ContainsFunc(d.below, func(below *permission.Below) bool { return below.MayDiffer(name) })
}

func (d *Dir) enter(name string, kind Kind) *Dir {
	inner := &Dir{Path: d.Path + "/" + name, kind: kind, publicOnly: d.publicOnly, foldsCase: d.foldsCase}
	for _, outer := range d.below {
		if below := outer.Enter(name); below != nil {
			inner.below = append(inner.below, below)
		}
	}
	return inner
}

// Scan searches every tree of the plan, and returns the mounts to add to its outline.
func (s *Scanner) Scan() ([]Mount, error) {
	s.listPoints(false)
	return s.result()
}

func (s *Scanner) listPoints(isNew bool) {
	s.listed = map[string]bool{}
	defer func() { s.listed = nil }()
	for _, name := range slices.Sorted(maps.Keys(s.Plan.points)) {
		at := s.Plan.points[name]
		if at.searched && at.kind.Real() && at.info != nil && at.info.IsDir() && !s.listed[name] {
			s.list(s.newDir(name, at.kind), isNew)
			s.helpers.Wait()
		}
	}
}

// Arrived returns the mounts that a new or changed entry of a directory needs, with those below it.
func (s *Scanner) Arrived(dir *Dir, name string, isDir bool) ([]Mount, error) {
	file := dir.Path + "/" + name
	if isDir || s.FindSockets || s.HasMount != nil || dir.mayDiffer(name) || dir.publicOnly || s.Plan.points[file] != nil {
		if info, err := s.Plan.disk.Lstat(file); err == nil {
			s.entry(dir, fs.FileInfoToDirEntry(info), true, dir.mayDiffer(name))
		}
	}
	return s.result()
}

// Review returns the mounts that one file needs, wherever it lies.
func (s *Scanner) Review(file string) ([]Mount, error) {
	dir := path.Dir(file)
	parent := s.newDir(strings.TrimSuffix(dir, "/"), s.Plan.KindAt(dir))
	if info, err := s.Plan.disk.Lstat(dir); err == nil && parent.kind.Real() {
		parent.kind = s.Plan.kindOf(dir, info, parent.kind)
	}
	if info, err := s.Plan.disk.Lstat(file); err == nil {
		s.entry(parent, fs.FileInfoToDirEntry(info), true, true)
	}
	return s.result()
}

// Rescan is Scan for a disk that has changed in unknown ways since the plan was made.
func (s *Scanner) Rescan() ([]Mount, error) {
	s.listPoints(true)
	return s.result()
}

// OtherNames returns a mask for each name of some files that have several.
func (s *Scanner) OtherNames(dirs []*Dir, isOne func(fs.FileInfo) bool) (masks []Mount) {
	for _, dir := range dirs {
		entries, _ := s.Plan.disk.ReadDir(dir.Path)
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				continue
			}
			if info, err := entry.Info(); err == nil && isOne(info) {
				masks = append(masks, Mount{Path: dir.Path + "/" + entry.Name(), Kind: Hidden, Info: info})
			}
		}
	}
	return masks
}

func (s *Scanner) result() ([]Mount, error) {
	s.helpers.Wait()
	found, err := s.found, s.err
	s.found, s.err = nil, nil
	if s.scanned.Swap(0) > maxScanned {
		return nil, hint.Errorf("the manifest lets programs read more than %d files, which is too many to search for "+
			"the ones that it denies\nhint: grant narrower directories", maxScanned)
	}
	slices.SortStableFunc(found, func(a, b Mount) int { return strings.Compare(a.Path, b.Path) })
	return found, err
}

// locked is for what the helpers share.
func (s *Scanner) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Scanner) add(mount Mount) { s.locked(func() { s.found = append(s.found, mount) }) }

// maxHelpers is as many as still speed a search up. They take turns at the kernel's one list of watches.
var maxHelpers = int32(min(runtime.NumCPU(), 4))

// listBeside has a helper list a directory, if there is room for one more.
func (s *Scanner) listBeside(dir *Dir, isNew bool) {
	if s.busy.Add(1) > maxHelpers {
		s.busy.Add(-1)
		s.list(dir, isNew)
		return
	}
	s.helpers.Go(func() {
		defer s.busy.Add(-1)
		s.list(dir, isNew)
	})
}

func (s *Scanner) newDir(name string, kind Kind) *Dir {
	dir := &Dir{Path: name, kind: kind}
	resource, _ := permission.FileResource(name) // a directory that exists has a valid name
	for _, policy := range s.Plan.policies {
		if below := policy.Below(resource); below != nil {
			dir.below = append(dir.below, below)
		}
	}
	return dir
}

// list visits a directory's entries. Unless it is new, those that the outline has decided are passed over.
func (s *Scanner) list(dir *Dir, isNew bool) {
	hasPoints := s.Plan.points[dir.Path] != nil
	if hasPoints {
		if s.listed != nil {
			s.locked(func() { s.listed[dir.Path] = true })
		}
		grant, _ := s.Plan.checker.RuntimeGrant(dir.Path)
		dir.publicOnly = grant.Kind == check.Public
		dir.foldsCase = s.Plan.disk.FoldsCase(dir.Path)
	}
	s.Enter(dir)
	entries, err := s.Plan.disk.ReadDir(dir.Path)
	if errors.Is(err, fs.ErrPermission) { // a name in it could still be guessed
		s.hide(dir.Path)
		return
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		s.locked(func() { s.err = fmt.Errorf("cannot search for the files to hide: %w", err) })
	}
	if s.scanned.Add(int64(len(entries))) > maxScanned {
		return
	}
	for _, entry := range entries {
		mayDiffer := dir.mayDiffer(entry.Name())
		isPlain := entry.Type().IsRegular() && !hasPoints && !dir.publicOnly && !isNew
		if mayDiffer || !isPlain {
			s.entry(dir, entry, isNew, mayDiffer)
		}
	}
}

// hide covers a directory that cannot be searched.
func (s *Scanner) hide(dir string) {
	if info, err := s.Plan.disk.Lstat(dir); err == nil {
		s.add(Mount{Path: dir, Kind: Hidden, Info: info})
	}
}

func (s *Scanner) entry(dir *Dir, entry fs.DirEntry, isNew, mayDiffer bool) {
	if entry.Type()&fs.ModeSymlink != 0 { // what it leads to is decided under its own name
		return
	}
	file, kind := dir.Path+"/"+entry.Name(), dir.kind
	at := s.Plan.points[file]
	if at != nil && (at.kind.Private() || at.info != nil && !isNew) {
		return
	}
	if entry.IsDir() && len(file) > maxDirBytes {
		s.hide(file)
		return
	}
	wasMoved := isNew && s.hasMount(entry)
	isSpecial := at != nil || wasMoved || entry.Type()&fs.ModeSocket != 0
	if isSpecial || mayDiffer || dir.publicOnly && !isPublic(entry) {
		info, err := entry.Info()
		if err != nil {
			return
		}
		if kind = s.Plan.kindOf(file, info, dir.kind); kind != dir.kind || wasMoved {
			s.add(Mount{Path: file, Kind: kind, Info: info})
		}
	}
	if !entry.IsDir() || kind == Hidden || at != nil && at.info != nil && !at.searched {
		return
	}
	inner := dir.enter(entry.Name(), kind)
	if at != nil || len(inner.below) > 0 || inner.publicOnly || inner.foldsCase || isNew && s.HasMount != nil ||
		s.FindSockets && s.mayHoldSockets(file) {
		s.listBeside(inner, isNew)
	}
}

func (s *Scanner) hasMount(entry fs.DirEntry) bool {
	if s.HasMount == nil {
		return false
	}
	info, err := entry.Info()
	return err == nil && s.HasMount(info)
}

func isPublic(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.Mode().Perm()&0o004 != 0
}

// mayHoldSockets keeps a manifest that allows everything from costing a search of the whole disk.
func (s *Scanner) mayHoldSockets(dir string) bool {
	return !s.Plan.showsRoot || resolve.IsBelow(dir, "/tmp") || resolve.IsBelow(dir, "/var") || resolve.IsBelow(dir, s.Plan.project)
}
