package sandbox

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/permission/check"
)

// pnpm, uv and Bun install a package as hard links to one store. A write to node_modules/a/index.js would change that
// file in every project on the machine. So before such a change, the name that was decided gets a copy of its own.

// unshare gives a target its own file, if it may have a name that was not decided.
func (c *call) unshare(t *target) error {
	if !t.is(unix.S_IFREG) || t.info.Nlink < 2 || c.created.has(t.info) || c.linked.has(t.info) {
		return nil
	}
	if err := c.decideRead(t); err != nil { // the copy would have no mask
		return err
	}
	if !c.passes(c.peek(t, check.FileUse{Mode: "r"})) { // nor would it under its passing name
		return c.refuse("denied: " + t.path + " has other names, which a change would reach too")
	}
	if !c.alone { // or another sandbox could move a file between the copy and the change
		return c.retryAlone()
	}
	copied := ".wombat-" + rand.Text()
	defer func() { _ = unix.Unlinkat(t.dir, copied, 0) }() // if it was not moved into place
	if err := cmp.Or(copyAt(t, copied), c.stillWaits()); err != nil {
		return err
	}
	if err := unix.Renameat(t.dir, copied, t.dir, t.name); err != nil {
		return err
	}
	t.info = statAt(t.dir, t.name)
	return errors.Join(c.left(t), c.arrived(t, true))
}

// copyAt copies a target's contents, owner, mode and times to a new name beside it.
func copyAt(t *target, name string) error {
	from, err := unix.Openat(t.dir, t.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	source := os.NewFile(uintptr(from), t.name)
	defer source.Close()
	to, err := unix.Openat(t.dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	copied := os.NewFile(uintptr(to), name)
	defer copied.Close()
	if _, err := io.Copy(copied, source); err != nil {
		return err
	}
	_ = unix.Fchown(to, int(t.info.Uid), int(t.info.Gid)) // only root may keep another user's
	times := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Sec: t.info.Mtime.Sec, Nsec: int64(t.info.Mtime.Nsec)}}
	return errors.Join(unix.Fchmod(to, uint32(t.info.Mode&0o777)), unix.UtimesNano("/proc/self/fd/"+strconv.Itoa(to), times))
}
