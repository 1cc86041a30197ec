package sandbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/internal/wait"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
)

// readerCheck is how often the opening of a named pipe looks for its reader.
const readerCheck = 5 * time.Millisecond

func (c *call) open(dir int, address uint64, flags int, mode uint32) error {
	if flags&unix.O_PATH != 0 {
		return errProceed
	}
	exclusive := isExclusive(flags)
	t, err := c.locate(dir, address, flags&unix.O_NOFOLLOW == 0 && !exclusive)
	if descriptor, ok := errors.AsType[foreignDescriptor](err); ok {
		return c.reopen(int(descriptor), flags)
	}
	switch {
	case err != nil:
		return err
	case flags&unix.O_TMPFILE == unix.O_TMPFILE: // as on a disk that lacks it: a file without a name cannot be decided
		return unix.EOPNOTSUPP
	case t.kind.Real() && (t.dirErr != nil || flags&unix.O_CREAT == 0 && t.info == nil):
		return t.missing()
	case t.kind.Real() && exclusive && t.info != nil:
		return unix.EEXIST
	case t.kind.Real() && (t.is(unix.S_IFDIR) || t.wantDir):
		return unix.EISDIR
	case t.info != nil && flags&(unix.O_ACCMODE|unix.O_TRUNC|unix.O_EXCL) == unix.O_RDONLY:
		return errProceed // it only reads
	}

	use := check.FileUse{Mode: "w"}
	if flags&unix.O_ACCMODE != unix.O_WRONLY {
		use.Mode = "rw"
		if err := c.decideRead(t); err != nil {
			return err
		}
	}
	ruling := c.peek(t, use)
	if !t.kind.Real() && flags&unix.O_CREAT == 0 && !c.passes(ruling) {
		return errProceed // it only looks for a file, as Bun does in each parent directory, and finds none as a read would
	}
	if !c.passes(ruling) && c.onlySteersGit(ruling) {
		if t.name == ".git" && (t.info == nil || c.isEmptyPointer(t)) && c.clonesSubmodule() {
			return c.writeForGit(t, "", flags, mode)
		}
		if text, ok := c.textFromGit(t); ok && t.info == nil {
			return c.writeForGit(t, text, flags, mode)
		}
	}
	if !c.passes(ruling) && t.info == nil && isExclusive(flags) && ruling.OnlyConfigures() && c.mayGoUnasked(ruling) {
		if text, ok := c.projectsCopy(t); ok {
			return c.writeForGit(t, text, flags, mode)
		}
	}
	if err := cmp.Or(c.settleUnless(isSampleHook(t.path) && ruling.OnlySteersGit(), t, ruling), t.dirErr); err != nil {
		return err
	}
	return c.openDecided(t, flags, mode)
}

func (c *call) openDecided(t *target, flags int, mode uint32) error {
	if t.info != nil && isExclusive(flags) {
		return unix.EEXIST
	}
	if t.info != nil && !t.is(unix.S_IFREG) && !t.is(unix.S_IFIFO) && !t.is(unix.S_IFLNK) {
		return unix.EACCES // a device, as on the view's own mounts
	}
	if err := c.unshare(t); err != nil {
		return err
	}
	own := flags | unix.O_NOFOLLOW | unix.O_CLOEXEC | unix.O_NOCTTY
	if t.info == nil {
		if err := c.takeUmask(); err != nil {
			return err
		}
		own |= unix.O_EXCL // so it is known to be new
	} else {
		own = own&^unix.O_CREAT | unix.O_NONBLOCK // the broker never waits
	}
	var fd int
	err := c.steadily(false, func() (err error) {
		fd, err = unix.Openat(t.dir, t.name, own, mode)
		return err
	}, t.path)
	switch {
	case t.info == nil && errors.Is(err, unix.EEXIST), t.info != nil && errors.Is(err, unix.ENOENT):
		return tryAgain // a process outside came between
	case errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.ENXIO) && t.is(unix.S_IFIFO):
		if flags&unix.O_NONBLOCK == 0 {
			return later(func(ctx context.Context) error { return wait.For(ctx, readerCheck) })
		}
		return err
	case err != nil:
		return err
	case t.info == nil:
		err = c.made(t, statAt(fd, ""))
	default:
		mode = uint32(t.info.Mode)
		_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags)
	}
	if err != nil {
		_ = unix.Close(fd)
		return err
	}
	return c.give(fd, flags, mode&0o111 != 0)
}

func isExclusive(flags int) bool { return flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL }

// reopen answers a path such as /dev/stderr with a copy of the descriptor, which gives the caller nothing new.
func (c *call) reopen(descriptor, flags int) error {
	fd, err := c.descriptor(descriptor)
	if err != nil {
		return errProceed
	}
	has, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	info := statAt(fd, "")
	fits := has&unix.O_ACCMODE == unix.O_RDWR || has&unix.O_ACCMODE == flags&unix.O_ACCMODE
	if err != nil || !fits || info == nil || info.Mode&unix.S_IFMT == unix.S_IFIFO || info.Mode&unix.S_IFMT == unix.S_IFDIR {
		_ = unix.Close(fd)
		return errProceed
	}
	return c.give(fd, flags, false)
}

func (c *call) truncate(address uint64, size int64) error {
	t, err := c.locate(unix.AT_FDCWD, address, true)
	if err != nil {
		return err
	}
	return c.change(t, alteration{}, func(self string) error { return unix.Truncate(self, size) })
}

// access answers whether a file may be written, which the read-only mounts would always deny.
func (c *call) access(dir int, address uint64, mode, flags int) error {
	t, err := c.locateFile(file{dir, address, flags})
	if err != nil {
		return err
	}
	if !t.kind.Real() {
		return errProceed
	}
	if err := t.missing(); err != nil {
		return err
	}
	ruling := c.peek(t, check.FileUse{Mode: "w"})
	mayAsk := ruling.Verdict == permission.Ask && !c.plan.IsInstalled(t.path)
	if !c.passes(ruling) && !mayAsk || mode&unix.R_OK != 0 && !c.passes(c.peek(t, check.FileUse{Mode: "r"})) {
		return unix.EACCES
	}
	return unix.Faccessat(t.dir, t.name, uint32(mode), 0)
}
