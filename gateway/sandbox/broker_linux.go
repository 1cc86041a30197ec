package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/sandbox/internal/inside"
	"github.com/wombat/wombat/internal/wait"
	"github.com/wombat/wombat/permission/check"
)

// The structures of seccomp_unotify(2).
type (
	notification struct {
		id          uint64
		thread, _   uint32
		number      int32
		_           uint32
		instruction uint64
		args        [6]uint64
	}
	response struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
	newDescriptor struct {
		id                       uint64
		flags, source, _, target uint32
	}
)

// call is one system call that waits for the broker. Its memory is read once, and what was read is both
// decided and carried out, so another thread gains nothing by rewriting it.
type call struct {
	*view
	notification
	approved []check.Access // the command's, and what a person has approved for this call
	known    *caller        // set once the caller's remembered directory under /proc has worked for this call
	alone    bool           // no other sandbox may make a change during an attempt
	opened   []int          // closed when the attempt ends
}

// These end a call in place of an errno.
var (
	// errProceed leaves the call to the kernel, which reads its arguments again. That is safe whatever they have
	// become, since the kernel lets a command change only its private directories.
	errProceed = errors.New("the kernel goes on")
	// errAnswered is for a call that has been given its descriptor.
	errAnswered = errors.New("answered")
)

// later ends an attempt at a call that has to wait for something. It runs beside the broker and without its lock.
// The call ends with its error, or is attempted anew if it has none.
type later func(ctx context.Context) error

func (later) Error() string { return "the call waits" }

// tryAgain has a call attempted anew at once.
var tryAgain = later(func(context.Context) error { return nil })

const (
	// maxWaiting bounds the calls of one view that wait for a person, a pipe's reader or the network.
	maxWaiting = 1024
	// callerCheck is how often a waiting call looks whether its process is still there.
	callerCheck = 200 * time.Millisecond
)

func ioctl(fd int, request uintptr, argument unsafe.Pointer) (int, error) {
	for {
		result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
		if errno == 0 {
			return int(result), nil
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}

// ownThread gives the goroutine a thread with a umask of its own, which ends when the goroutine does.
func ownThread() error {
	runtime.LockOSThread()
	return unix.Unshare(unix.CLONE_FS)
}

// broker answers the view's system calls until it has no process left.
func (v *view) broker() {
	if err := ownThread(); err != nil {
		v.failClosed(err)
		return
	}
	// From Linux 6.6, the caller and the broker then hand one processor back and forth.
	_ = unix.IoctlSetInt(v.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	names, _ := inside.CallNames() // the sandbox has started
	slots := make(chan struct{}, maxWaiting)
	for c := v.receive(); c != nil; c = v.receive() {
		name := names[int(c.number)]
		err := c.attempt(name)
		wait, waits := errors.AsType[later](err)
		if !waits {
			c.answer(err)
			continue
		}
		select {
		case slots <- struct{}{}:
			v.waiting.Go(func() {
				c.answer(c.finishLater(name, wait))
				<-slots
			})
		default:
			c.answer(unix.EAGAIN)
		}
	}
}

// receiveEnds is whether receiving fails once a view has no process left. Before Linux 6.11 it would wait for ever.
var receiveEnds = sync.OnceValue(func() bool {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system) // with either error, the kernel counts as old
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	return major > 6 || major == 6 && minor >= 11
})

// receive waits for the next call, and returns nil once the view has no process left.
func (v *view) receive() *call {
	c := &call{view: v, approved: v.terms.Approved}
	for pollFirst := !receiveEnds(); ; pollFirst = true {
		if pollFirst {
			ready := []unix.PollFd{{Fd: int32(v.listener), Events: unix.POLLIN}}
			if _, err := unix.Poll(ready, -1); err != nil {
				continue
			}
			if ready[0].Revents&unix.POLLHUP != 0 {
				return nil
			}
		}
		_, err := ioctl(v.listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification))
		if err == nil { // or else a signal took the call back, or the last process has ended
			return c
		}
	}
}

func (c *call) attempt(name string) error {
	defer func() {
		for _, fd := range c.opened {
			_ = unix.Close(fd)
		}
		c.opened = nil
	}()
	if name == "connect" || name == "listen" {
		return c.network(name == "connect")
	}
	if name == "umask" {
		c.callers.forgetUmasks(int(c.thread))
		return errProceed
	}
	c.alone = c.alone || strings.HasPrefix(name, "rename") || strings.HasPrefix(name, "link") || name == "bind"
	if err := c.changes.lock(c.alone); err != nil {
		return err
	}
	defer c.changes.unlock()
	return c.dispatch(name)
}

// retryAlone has the call attempted anew, with the lock on changes to itself.
func (c *call) retryAlone() error {
	c.alone = true
	return tryAgain
}

func (c *call) finishLater(name string, pending later) error {
	ctx, cancel := context.WithCancel(c.ctx)
	done := make(chan struct{})
	defer func() { <-done }()
	defer cancel()
	go func() {
		defer close(done)
		for ctx.Err() == nil && c.stillWaits() == nil {
			_ = wait.For(ctx, callerCheck)
		}
		cancel()
	}()
	for {
		if err := pending(ctx); err != nil {
			return err
		}
		if err := ownThread(); err != nil {
			return err
		}
		err := c.attempt(name)
		var again bool
		if pending, again = errors.AsType[later](err); !again {
			return err
		}
	}
}

func (c *call) answer(err error) {
	r := response{id: c.id}
	errno, isErrno := errors.AsType[unix.Errno](err)
	switch {
	case errors.Is(err, errAnswered):
		return
	case errors.Is(err, errProceed):
		r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case isErrno:
		r.errno = -int32(errno)
	case err != nil:
		r.errno = -int32(unix.EACCES)
	}
	_, _ = ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // the process may have been killed
}

// stillWaits proves that what was read from the caller's thread number came from the caller, and not from a
// process that has been given the number since.
func (c *call) stillWaits() error {
	_, err := ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
	return err
}

// give ends an open with a copy of fd, which it closes. A file that is open for writing cannot be run, so a
// program's is closed here before the caller goes on.
func (c *call) give(fd, flags int, isProgram bool) error {
	add := newDescriptor{id: c.id, source: uint32(fd), target: uint32(flags & unix.O_CLOEXEC)}
	if !isProgram {
		add.flags = unix.SECCOMP_ADDFD_FLAG_SEND
	}
	number, err := withoutSignals(func() (int, error) {
		return ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&add))
	})
	_ = unix.Close(fd)
	if err != nil {
		return err
	}
	if isProgram {
		_, _ = ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response{id: c.id, value: int64(number)}))
	}
	return errAnswered
}

// withoutSignals is for a thread of the broker's own. If a signal interrupts the adding of a descriptor, the
// kernel has already marked the call as answered, and the caller's open returns 0.
func withoutSignals(do func() (int, error)) (int, error) {
	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before); err != nil {
		return 0, err
	}
	result, err := do()
	return result, errors.Join(err, unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil))
}

// read fills into from the caller's memory, and returns how much of it there was.
func (c *call) read(address uint64, into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	local := []unix.Iovec{{Base: &into[0]}}
	local[0].SetLen(len(into))
	return unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
}

func (c *call) bytes(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	if n, err := c.read(address, data); err != nil || n < size {
		return nil, unix.EFAULT
	}
	return data, nil
}

// text reads a string a piece at a time. No piece crosses a page, since the next one need not be there.
func (c *call) text(address uint64) (string, error) {
	const page, piece = 4096, 256
	var text []byte
	for len(text) < unix.PathMax {
		data, err := c.bytes(address, int(min(piece, page-address%page)))
		if err != nil {
			return "", err
		}
		data, _, ended := bytes.Cut(data, []byte{0})
		if text = append(text, data...); ended {
			return string(text), nil
		}
		address += uint64(len(data))
	}
	return "", unix.ENAMETOOLONG
}

// descriptor returns a copy of one of the caller's descriptors.
func (c *call) descriptor(number int) (int, error) {
	const pidfdThread = unix.O_EXCL // from Linux 6.9; before that, only a whole process can be opened
	process, err := unix.PidfdOpen(int(c.thread), pidfdThread)
	if err != nil {
		group, _ := strconv.Atoi(statusOf(int(c.thread)).field("Tgid"))
		if process, err = unix.PidfdOpen(group, 0); err != nil {
			return -1, err
		}
	}
	defer unix.Close(process)
	if err := c.stillWaits(); err != nil {
		return -1, err
	}
	return unix.PidfdGetfd(process, number, 0)
}
