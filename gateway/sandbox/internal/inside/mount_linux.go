package inside

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/sandbox/plan"
)

// stage is where the views are built. It covers a directory that every Linux has and no view takes from outside.
const stage = "/dev/pts"

// Root returns the path of a view's root, as links under /proc give it to a process outside.
func Root(view string) string { return stage + "/views/" + view + "/root" }

// The kinds of mount beyond a plan's.
const (
	// LookAlike is an unreadable file with the size and time of the one that it hides.
	LookAlike plan.Kind = "look-alike"
	// Gone takes a mount away, and the name that was made for it.
	Gone plan.Kind = "gone"
)

const sealed = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV

// view is one picture of the disk, with the commands that see it.
type view struct {
	*process
	dir      string
	root     int
	writable []string    // the private directories
	made     int         // files on the stage
	jobs     chan func() // for the thread that starts commands
}

func prepare() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot mount: %w", err)
	}
	if err := unix.Mount("tmpfs", stage, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0700"); err != nil {
		return fmt.Errorf("cannot mount a tmpfs: %w", err)
	}
	for _, m := range []struct{ kind, options string }{{"proc", ""}, {"devpts", "newinstance,ptmxmode=0666,mode=0620"}} {
		dir := stage + "/" + m.kind
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(m.kind, dir, m.kind, unix.MS_NOSUID|unix.MS_NOEXEC, m.options); err != nil {
			return fmt.Errorf("cannot mount %s: %w", m.kind, err)
		}
	}
	return raiseLoopback()
}

// newView makes a root that holds only /proc and /dev. Its directories are made in a skeleton, which it shows read-only.
func (p *process) newView(name string) (root int, err error) {
	v := &view{process: p, dir: path.Dir(Root(name)), jobs: make(chan func())}
	err = errors.Join(os.MkdirAll(v.dir+"/skeleton/dev", 0o755), os.Mkdir(v.dir+"/root", 0o755))
	if err != nil {
		return 0, err
	}
	tree, err := cloneTree(v.dir+"/skeleton", sealed)
	if err != nil {
		return 0, err
	}
	if err := unix.MoveMount(tree, "", unix.AT_FDCWD, Root(name), unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
		return 0, err
	}
	v.root, p.views[name] = tree, v
	// Root may write to much of /proc without any capability, so it is read-only.
	err = errors.Join(v.bind(stage+"/proc", "/proc", sealed), v.bind(stage+"/devpts", "/dev/pts", unix.MOUNT_ATTR_NOSUID),
		v.mount(plan.Scratch, "/dev/shm", ""))
	err = errors.Join(err, v.mountAll([]string{string(plan.Hidden), "/proc/keys", ""})) // it names the user's keys
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"} {
		err = errors.Join(err, v.bind(device, device, sealed&^unix.MOUNT_ATTR_NODEV))
	}
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		err = errors.Join(err, v.mount(plan.Link, "/dev/"+name, target))
	}
	if err != nil {
		return 0, err
	}
	return unix.FcntlInt(uintptr(v.root), unix.F_DUPFD_CLOEXEC, 0)
}

func (v *view) drop() error {
	return errors.Join(unix.Close(v.root), unix.Unmount(v.dir+"/root", unix.MNT_DETACH), os.RemoveAll(v.dir))
}

// mountAll passes over a path that has gone or become a link since it was seen. What took its place is reported anew.
func (v *view) mountAll(fields []string) error {
	for ; len(fields) >= 3; fields = fields[3:] {
		err := v.mount(plan.Kind(fields[0]), fields[1], fields[2])
		if err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ELOOP) && !errors.Is(err, unix.ENOTDIR) {
			return fmt.Errorf("cannot make %s %s: %w", fields[1], fields[0], err)
		}
	}
	return nil
}

func (v *view) mount(kind plan.Kind, name, detail string) error {
	switch kind {
	case plan.Hidden, LookAlike:
		return v.hide(name, kind == LookAlike, detail == "dir")
	case plan.Readable:
		return v.show(name, sealed|unix.MOUNT_ATTR_NOEXEC)
	case plan.Runnable:
		return v.show(name, sealed)
	case Gone:
		return v.remove(name)
	case plan.Link:
		v.makeRoom(name, func(root *os.Root, rel string) error { return root.Symlink(detail, rel) })
		return nil
	}
	dir, err := v.privateDir(kind, name, detail)
	if err == nil {
		err = v.bind(dir, name, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
		v.writable = append(v.writable, name)
	}
	return err
}

// supply puts a file into the view that has the contents of a descriptor.
func (v *view) supply(name string, contents int) error {
	text, err := os.ReadFile("/proc/self/fd/" + strconv.Itoa(contents))
	if err != nil {
		return err
	}
	file := v.newFile()
	if err := os.WriteFile(file, text, 0o555); err != nil {
		return err
	}
	if err := v.bind(file, name, sealed); !errors.Is(err, unix.ENOENT) { // a real directory has no room for a new name
		return err
	}
	return nil
}

// remove is for a path whose real file has left. Its mounts may lie several deep.
func (v *view) remove(name string) error {
	for {
		target, err := v.open(name)
		if err != nil {
			return err
		}
		err = unix.Unmount("/proc/self/fd/"+strconv.Itoa(target), unix.MNT_DETACH)
		_ = unix.Close(target)
		if err != nil {
			break // it was the last
		}
	}
	for _, above := range v.writable {
		if rel, ok := strings.CutPrefix(name, above+"/"); ok {
			inRoot(v.private[above], func(root *os.Root) { _ = root.Remove(rel) })
		}
	}
	inRoot(v.dir+"/skeleton", func(root *os.Root) { _ = root.RemoveAll(name[1:]) })
	return nil
}

func inRoot(dir string, act func(*os.Root)) {
	if root, err := os.OpenRoot(dir); err == nil {
		act(root)
		_ = root.Close()
	}
}

func (v *view) newFile() string {
	v.made++
	return v.dir + "/" + strconv.Itoa(v.made)
}

// privateDir returns the directory that stands in for a real one in every view. kept is where it lies on the disk;
// without that, it is in memory.
func (p *process) privateDir(kind plan.Kind, name, kept string) (string, error) {
	if dir, ok := p.private[name]; ok {
		return dir, nil
	}
	dir := stage + "/private/" + strconv.Itoa(len(p.private))
	err := os.MkdirAll(dir, 0o777)
	if err == nil && kept != "" {
		err = os.MkdirAll(kept+"/files", 0o700)
		// Where the disk cannot hold an overlay, the cache starts empty.
		if kind != plan.Overlay || mountOverlay(name, kept, dir) != nil {
			dir = kept + "/files"
		}
	}
	if err == nil && kind == plan.Scratch {
		err = unix.Chmod(dir, 0o1777)
	}
	if err == nil {
		p.private[name] = dir
	}
	return dir, err
}

// mountOverlay mounts without syncing, since ending a sandbox would otherwise flush the whole disk.
func mountOverlay(lower, kept, at string) error {
	if err := errors.Join(os.RemoveAll(kept+"/work"), os.Mkdir(kept+"/work", 0o700)); err != nil {
		return err
	}
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace
	options := fmt.Sprintf("userxattr,volatile,lowerdir=%s,upperdir=%s/files,workdir=%[2]s/work", escape(lower), escape(kept))
	if err := unix.Mount("overlay", at, "overlay", 0, options); err != nil {
		return err
	}
	// The kernel leaves these with no permissions, which would stop rm -r.
	for _, dir := range []string{"/work/work", "/work/work/incompat", "/work/work/incompat/volatile"} {
		_ = os.Chmod(kept+dir, 0o700)
	}
	return nil
}

// show mounts a real file or directory at its own path, unless the view already shows it in that way.
func (v *view) show(name string, attributes uint64) error {
	if target, err := v.open(name); err == nil {
		defer unix.Close(target)
		var shown, outside unix.Stat_t
		var volume unix.Statfs_t
		err := errors.Join(unix.Fstat(target, &shown), unix.Lstat(name, &outside), unix.Fstatfs(target, &volume))
		sameWay := (volume.Flags&unix.ST_NOEXEC != 0) == (attributes&unix.MOUNT_ATTR_NOEXEC != 0)
		if err == nil && sameWay && shown.Dev == outside.Dev && shown.Ino == outside.Ino {
			return nil
		}
	}
	err := v.bind(name, name, attributes)
	if errors.Is(err, unix.EACCES) { // root can see into other users' directories only outside
		return nil
	}
	return err
}

// hide covers a directory with an empty one, and a file with a device that cannot be opened. Programs that load
// a file such as .env if it is there then pass over it.
func (v *view) hide(name string, lookAlike, needsDir bool) error {
	target, err := v.open(name)
	if errors.Is(err, unix.ENOENT) && needsDir {
		v.makeRoom(name, makeDir)
		target, err = v.open(name)
	}
	if errors.Is(err, unix.EACCES) { // no command can reach what this process cannot
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(target)
	var info unix.Statx_t
	if err := unix.Statx(target, "", unix.AT_EMPTY_PATH, unix.STATX_BASIC_STATS, &info); err != nil {
		return err
	}
	kind, cover := info.Mode&unix.S_IFMT, "/dev/null"
	switch {
	case info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 && isMask(&info):
		return nil
	case kind == unix.S_IFDIR:
		cover = v.dir + "/skeleton" + name
		inRoot(v.dir+"/skeleton", func(root *os.Root) {
			err = errors.Join(root.MkdirAll(name[1:], 0o755), root.Chmod(name[1:], 0o111))
		})
	case kind == unix.S_IFREG && lookAlike:
		cover = v.newFile()
		modified := unix.Timespec{Sec: info.Mtime.Sec, Nsec: int64(info.Mtime.Nsec)}
		err = errors.Join(os.WriteFile(cover, nil, os.FileMode(info.Mode&0o100)), os.Truncate(cover, int64(info.Size)),
			unix.UtimesNano(cover, []unix.Timespec{modified, modified}))
	}
	if err != nil {
		return err
	}
	return attach(cover, target, sealed|unix.MOUNT_ATTR_NOEXEC)
}

func isMask(info *unix.Statx_t) bool {
	var staged unix.Stat_t
	onStage := unix.Stat(stage, &staged) == nil && staged.Dev == unix.Mkdev(info.Dev_major, info.Dev_minor)
	return info.Mode&unix.S_IFMT == unix.S_IFCHR || onStage && info.Mode&0o444 == 0
}

// open finds a path in the view. It follows no link, since commands can make links.
func (v *view) open(name string) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(v.root, "."+name, &how)
}

// bind mounts source, a path outside, at a path in the view.
func (v *view) bind(source, name string, attributes uint64) error {
	target, err := v.open(name)
	if errors.Is(err, unix.ENOENT) {
		info, statErr := os.Stat(source)
		if statErr != nil {
			return statErr
		}
		if info.IsDir() {
			v.makeRoom(name, makeDir)
		} else {
			v.makeRoom(name, func(root *os.Root, rel string) error { return root.WriteFile(rel, nil, 0o444) })
		}
		target, err = v.open(name)
	}
	if err != nil {
		return err
	}
	defer unix.Close(target)
	return attach(source, target, attributes)
}

func makeDir(root *os.Root, rel string) error { return root.Mkdir(rel, 0o755) }

// makeRoom creates a path in the skeleton and in the private directories above it, any of which may be what shows there.
func (v *view) makeRoom(name string, create func(root *os.Root, rel string) error) {
	makeIn := func(dir, rel string) {
		inRoot(dir, func(root *os.Root) {
			if root.MkdirAll(path.Dir(rel), 0o755) == nil {
				_ = create(root, rel) // the caller looks whether it is there
			}
		})
	}
	makeIn(v.dir+"/skeleton", name[1:])
	for _, above := range v.writable {
		if rel, ok := strings.CutPrefix(name, above+"/"); ok {
			makeIn(v.private[above], rel)
		}
	}
}

func attach(source string, target int, attributes uint64) error {
	tree, err := cloneTree(source, attributes)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return unix.MoveMount(tree, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// cloneTree returns a detached copy of a path's mounts. It has its attributes before any command can see it.
func cloneTree(source string, attributes uint64) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	file, err := unix.Openat2(unix.AT_FDCWD, source, &how)
	if err != nil {
		return 0, err
	}
	defer unix.Close(file)
	tree, err := unix.OpenTree(file, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return 0, err
	}
	err = unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	if err != nil {
		_ = unix.Close(tree)
		return 0, err
	}
	return tree, nil
}
