package sandbox

import (
	"cmp"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/permission/check"
)

// maxAttribute is Linux's own limit for the value of an extended attribute.
const maxAttribute = 64 << 10

// file is how the calls that change a file's attributes name it. With no address, dir is the file's descriptor.
type file struct {
	dir     int
	address uint64
	flags   int
}

// locateFile leaves a descriptor that the broker gave out to the kernel: it was opened for writing.
func (c *call) locateFile(f file) (*target, error) {
	if f.address != 0 {
		name, err := c.text(f.address)
		if err != nil {
			return nil, err
		}
		if name != "" || f.flags&unix.AT_EMPTY_PATH == 0 {
			return c.locateName(f.dir, name, f.flags&unix.AT_SYMLINK_NOFOLLOW == 0)
		}
	}
	name, err := c.pathOf(f.dir)
	if err != nil {
		return nil, err
	}
	return c.locateName(unix.AT_FDCWD, name, false)
}

// alteration is what a change to an existing file amounts to.
type alteration struct {
	isInert   bool // it cannot steer git
	onlyTimes bool // it may reach the file's other names. Git touches its packs, which a local clone shares and which are large
}

// change decides a write to an existing file, and gives act a path that leads to that very file.
func (c *call) change(t *target, what alteration, act func(self string) error) error {
	if t.kind.Real() && t.missing() != nil {
		return t.missing()
	}
	ruling := c.peek(t, check.FileUse{Mode: "w"})
	if err := cmp.Or(c.settleUnless(what.isInert && ruling.OnlySteersGit(), t, ruling), t.missing()); err != nil {
		return err
	}
	if !what.onlyTimes {
		if err := c.unshare(t); err != nil {
			return err
		}
	}
	fd, err := unix.Openat(t.dir, t.name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return act("/proc/self/fd/" + strconv.Itoa(fd))
}

func (c *call) chmod(f file, mode uint32) error {
	t, err := c.locateFile(f)
	if err != nil {
		return err
	}
	if t.is(unix.S_IFLNK) {
		return unix.EOPNOTSUPP
	}
	isInert := t.name == "config" || isSampleHook(t.path) // git init tries the execute bit on its config
	err = c.change(t, alteration{isInert: isInert}, func(self string) error { return unix.Chmod(self, mode) })
	if err == nil && t.is(unix.S_IFREG) && mode&0o111 != 0 && t.info.Mode&0o111 == 0 {
		err = c.masks.review(t.path) // only now does it matter whether it may be run
		c.failClosed(err)
	}
	return err
}

// chown leaves the owner as it is under root: a file that was given away could no longer be read inside.
func (c *call) chown(f file, user, group int) error {
	t, err := c.locateFile(f)
	if unix.Geteuid() == 0 && errors.Is(err, errProceed) {
		return nil // tar and cp, as root, fail if they cannot
	}
	if err != nil {
		return err
	}
	if unix.Geteuid() == 0 {
		user = -1
	}
	return c.change(t, alteration{}, func(self string) error { return unix.Chown(self, user, group) })
}

// The units of the second number of a time, in nanoseconds.
const (
	inSeconds      = 0 // there is no second number
	inMicroseconds = 1000
	inNanoseconds  = 1
)

func (c *call) setTimes(f file, address uint64, unit int64) error {
	t, err := c.locateFile(f)
	if err != nil {
		return err
	}
	var times []unix.Timespec
	size := 16
	if unit == inSeconds {
		size = 8
	}
	for i := 0; i < 2 && address != 0; i++ {
		data, err := c.bytes(address+uint64(i*size), size)
		if err != nil {
			return err
		}
		seconds, rest := binary.NativeEndian.Uint64(data), binary.NativeEndian.Uint64(data[size-8:])
		times = append(times, unix.Timespec{Sec: int64(seconds), Nsec: int64(rest) * unit})
	}
	return c.change(t, alteration{onlyTimes: true}, func(self string) error {
		return unix.UtimesNanoAt(unix.AT_FDCWD, self, times, 0)
	})
}

// setAttribute keeps to the attributes that need no capability, since the broker has them all under root.
func (c *call) setAttribute(f file, remove bool) error {
	t, err := c.locateFile(f)
	if err != nil {
		return err
	}
	name, err := c.text(c.args[1])
	if err != nil {
		return err
	}
	if !strings.HasPrefix(name, "user.") && !strings.HasPrefix(name, "system.posix_acl_") {
		return unix.EOPNOTSUPP
	}
	if remove {
		return c.change(t, alteration{}, func(self string) error { return unix.Removexattr(self, name) })
	}
	if c.args[3] > maxAttribute {
		return unix.E2BIG
	}
	value, err := c.bytes(c.args[2], int(c.args[3]))
	if err != nil {
		return err
	}
	return c.change(t, alteration{}, func(self string) error { return unix.Setxattr(self, name, value, int(int32(c.args[4]))) })
}
