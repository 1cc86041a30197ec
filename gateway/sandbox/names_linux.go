package sandbox

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/sandbox/internal/inside"
	"github.com/wombat/wombat/gateway/sandbox/plan"
	"github.com/wombat/wombat/permission/check"
)

// made records a file that the run has created, and masks or shows it before the caller goes on.
func (c *call) made(t *target, info *unix.Statx_t) error {
	c.created.set(info, true)
	return c.arrived(t, false)
}

func (c *call) arrived(t *target, moved bool) error {
	err := c.masks.drain()
	if err == nil && (!c.plan.KindAt(path.Dir(t.path)).Real() || moved && c.masks.showsSome()) {
		err = c.masks.review(t.path)
	}
	c.failClosed(err)
	return err
}

// left takes a file out of the view if it was shown by itself, since the mount would outlast its name.
func (c *call) left(t *target) error {
	if c.plan.KindAt(path.Dir(t.path)).Real() {
		return nil
	}
	return c.mount([]plan.Mount{{Path: t.path, Kind: inside.Gone}})
}

// taken returns why a new file cannot have the target's name. Of a hidden place it tells only what the view shows.
func (c *call) taken(t *target) error {
	if !t.kind.Real() && statAt(c.root, "."+t.path) == nil {
		return nil
	}
	if t.info != nil || !t.kind.Real() {
		return unix.EEXIST
	}
	return t.dirErr
}

// steadily makes a change to names. If it concerns a link or a directory, it can alter where other paths lead, so it
// waits while a call outside the sandbox is using one of those. So does a part of a repository, which alters what
// the names beside it mean.
func (c *call) steadily(redirects bool, change func() error, names ...string) (err error) {
	isPart := slices.ContainsFunc(names, check.IsRepositoryPart)
	if isPart && !c.alone {
		return c.retryAlone()
	}
	if !redirects && !isPart || c.options.Steady == nil {
		return change()
	}
	wait := c.options.Steady.Change(names, func() { err = change() })
	if wait != nil {
		return later(wait)
	}
	return err
}

func (t *target) leadsOn() bool { return t.is(unix.S_IFLNK) || t.is(unix.S_IFDIR) }

// addition is what a new name stands for.
type addition struct {
	use       check.FileUse
	isInert   bool // it cannot steer git
	isDir     bool // being empty, it configures no agent CLI
	redirects bool // it is a link
}

// create decides a new name and has it made.
func (c *call) create(t *target, added addition, makeIt func() error) error {
	if err := c.taken(t); err != nil {
		return err
	}
	added.use.Mode = "w"
	ruling := c.peek(t, added.use)
	isHarmless := added.isInert && ruling.OnlySteersGit() || added.isDir && ruling.OnlyConfigures()
	if err := cmp.Or(c.settleUnless(isHarmless, t, ruling), t.dirErr); err != nil {
		return err
	}
	if err := c.takeUmask(); err != nil {
		return err
	}
	if err := c.steadily(added.redirects, makeIt, t.path); err != nil {
		return err
	}
	if added.use.LinkedFrom != "" { // the file itself is not new
		return c.arrived(t, false)
	}
	return c.made(t, statAt(t.dir, t.name))
}

func (c *call) mkdir(dir int, address uint64, mode uint32) error {
	t, err := c.locate(dir, address, false)
	if err != nil {
		return err
	}
	isInert := t.name == ".git" || t.name == "hooks" || c.completesHarmlessly(t)
	return c.create(t, addition{isInert: isInert, isDir: true}, func() error { return unix.Mkdirat(t.dir, t.name, mode) })
}

const whyNoDevice = "denied: no device can be made, and a hidden file such as .env looks like one\n" +
	"hint: if you are copying a directory, leave that file out"

func (c *call) mknod(dir int, address uint64, mode uint32) error {
	if kind := mode & unix.S_IFMT; kind == unix.S_IFCHR || kind == unix.S_IFBLK {
		return c.refuse(whyNoDevice) // the broker could make one, under root
	}
	t, err := c.locate(dir, address, false)
	if err != nil {
		return err
	}
	return c.create(t, addition{}, func() error { return unix.Mknodat(t.dir, t.name, mode, 0) })
}

func (c *call) symlink(textAddress uint64, dir int, address uint64) error {
	text, err := c.text(textAddress)
	if err != nil {
		return err
	}
	t, err := c.locate(dir, address, false)
	if err != nil {
		return err
	}
	use := check.FileUse{PointsTo: "."} // what it points to is decided when it is followed
	if isLinkProbe(t, text) {
		use = check.FileUse{}
	}
	return c.create(t, addition{use: use, redirects: true}, func() error { return unix.Symlinkat(text, t.dir, t.name) })
}

// locatePair finds both ends of a link or a rename. Between the real disk and a private directory there can be none.
func (c *call) locatePair(fromDir int, fromAddress uint64, toDir int, toAddress uint64, follow bool) (from, to *target, err error) {
	from, fromErr := c.locate(fromDir, fromAddress, follow)
	to, toErr := c.locate(toDir, toAddress, false)
	if errors.Is(fromErr, errProceed) && toErr == nil || fromErr == nil && errors.Is(toErr, errProceed) {
		return nil, nil, unix.EXDEV
	}
	if err = cmp.Or(fromErr, toErr); err != nil {
		return nil, nil, err
	}
	if from.kind.Real() {
		err = from.missing()
	}
	return from, to, cmp.Or(err, c.decideRead(from))
}

func (c *call) hardLink(fromDir int, fromAddress uint64, toDir int, toAddress uint64, flags int) error {
	from, to, err := c.locatePair(fromDir, fromAddress, toDir, toAddress, flags&unix.AT_SYMLINK_FOLLOW != 0)
	if err != nil {
		return err
	}
	if from.is(unix.S_IFSOCK) && !c.created.has(from.info) { // the new name would have no mask
		return unix.EPERM
	}
	use := check.FileUse{LinkedFrom: from.path}
	if ruling := c.peek(to, check.FileUse{Mode: "w", LinkedFrom: from.path}); !c.passes(ruling) &&
		c.passes(c.peek(to, check.FileUse{Mode: "w", CopiedFrom: from.path})) {
		return unix.EXDEV // programs then copy, which is allowed
	}
	return c.create(to, addition{use: use, redirects: from.leadsOn()}, func() error {
		if from.dirErr != nil {
			return from.dirErr
		}
		if from.info != nil && from.info.Nlink == 1 {
			c.linked.set(from.info, true)
		}
		return unix.Linkat(from.dir, from.name, to.dir, to.name, 0)
	})
}

func (c *call) rename(fromDir int, fromAddress uint64, toDir int, toAddress uint64, flags int) error {
	if flags&^(unix.RENAME_NOREPLACE|unix.RENAME_EXCHANGE) != 0 {
		return unix.EINVAL
	}
	from, to, err := c.locatePair(fromDir, fromAddress, toDir, toAddress, false)
	switch {
	case err != nil:
		return err
	case to.kind.Real() && to.dirErr != nil:
		return to.dirErr
	case to.kind.Real() && to.info != nil && flags == unix.RENAME_NOREPLACE:
		return unix.EEXIST
	case to.wantDir && !from.is(unix.S_IFDIR):
		return unix.ENOTDIR
	}
	ruling := c.ruleOnMove(from, to)
	if !c.passes(ruling) && c.onlySteersGit(ruling) && flags == 0 && c.saveGitConfig(from, to) {
		return nil
	}
	if err := c.settle(to, ruling); err != nil {
		return err
	}
	if flags&unix.RENAME_EXCHANGE != 0 {
		if err := c.decideExchange(from, to); err != nil {
			return err
		}
	}
	if err := cmp.Or(from.dirErr, to.dirErr); err != nil {
		return err
	}
	move := func() error { return unix.Renameat2(from.dir, from.name, to.dir, to.name, uint(flags)) }
	if err := c.steadily(from.leadsOn() || to.leadsOn(), move, from.path, to.path); err != nil {
		return err
	}
	c.replaced(from.info, to.info, flags&unix.RENAME_EXCHANGE != 0)
	if flags&unix.RENAME_EXCHANGE != 0 {
		return errors.Join(c.left(from), c.left(to), c.arrived(from, true), c.arrived(to, true))
	}
	return errors.Join(c.left(from), c.left(to), c.arrived(to, true))
}

func (c *call) decideExchange(from, to *target) error {
	if err := c.decideRead(to); err != nil {
		return err
	}
	return c.settle(from, c.ruleOnMove(to, from))
}

// replaced keeps a file that took an older one's name from counting as the run's own.
func (c *call) replaced(newer, older *unix.Statx_t, exchanged bool) {
	if older != nil && !c.created.has(older) {
		c.created.set(newer, false)
	}
	if older != nil && (older.Nlink < 2 && !exchanged || !c.created.has(newer)) {
		c.created.set(older, false)
	}
}

// createdAll reports whether the run made a file, and all that is below it.
func (c *call) createdAll(name string, info *unix.Statx_t) bool {
	if !c.created.has(info) {
		return false
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		return true
	}
	entries, err := os.ReadDir(name)
	for _, entry := range entries {
		if below := name + "/" + entry.Name(); !c.createdAll(below, statAt(unix.AT_FDCWD, below)) {
			return false
		}
	}
	return err == nil
}

func (c *call) unlink(dir int, address uint64, flags int) error {
	t, err := c.locate(dir, address, false)
	switch {
	case err != nil:
		return err
	case path.Base(t.written) == "." || path.Base(t.written) == "..":
		return unix.EINVAL
	case t.kind.Real() && t.missing() != nil:
		return t.missing()
	case t.kind.Real() && t.is(unix.S_IFDIR) && flags&unix.AT_REMOVEDIR == 0:
		return unix.EISDIR
	}
	if err := cmp.Or(c.decideRemoval(t), t.dirErr); err != nil {
		return err
	}
	remove := func() error { return unix.Unlinkat(t.dir, t.name, flags) }
	if err := c.steadily(t.is(unix.S_IFLNK), remove, t.path); err != nil {
		return err
	}
	if t.info != nil && (t.info.Nlink < 2 || t.is(unix.S_IFDIR)) {
		c.created.set(t.info, false)
	}
	return c.left(t)
}

// bind names a Unix socket. It must be bound by its whole path, which programs ask it for and hand to others.
func (c *call) bind(descriptor int, address uint64, size int) error {
	if size < 3 || size > unix.SizeofSockaddrUnix {
		return errProceed
	}
	data, err := c.bytes(address, size)
	if err != nil || binary.NativeEndian.Uint16(data) != unix.AF_UNIX || data[2] == 0 {
		return errProceed
	}
	name, _, _ := bytes.Cut(data[2:], []byte{0})
	t, err := c.locateName(unix.AT_FDCWD, string(name), false)
	if err != nil {
		return err
	}
	socket, err := c.descriptor(descriptor)
	if err != nil {
		return err
	}
	c.opened = append(c.opened, socket)
	err = c.create(t, addition{}, func() error {
		c.masks.mu.Lock() // or it could be masked as a socket from outside
		defer c.masks.mu.Unlock()
		err := unix.Bind(socket, &unix.SockaddrUnix{Name: t.path})
		if errors.Is(err, unix.EINVAL) { // the whole path is too long
			err = bindIn(t, socket)
		}
		if err == nil {
			c.created.set(statAt(t.dir, t.name), true)
		}
		return err
	})
	if errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	}
	return err
}

// bindIn binds by the last name alone, from a thread that has a working directory of its own.
func bindIn(t *target, socket int) error {
	if err := unix.Fchdir(t.dir); err != nil {
		return err
	}
	err := unix.Bind(socket, &unix.SockaddrUnix{Name: "./" + t.name})
	return errors.Join(err, unix.Chdir("/"))
}
