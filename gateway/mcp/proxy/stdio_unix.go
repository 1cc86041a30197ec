//go:build unix

package proxy

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Stdio returns the process's standard input and output for Serve, both in Go's poller. A write to a client that has
// stopped reading can then be interrupted, and a wait for the next call costs no processor time.
func Stdio() (in, out *os.File, restore func()) {
	in, out = polled(os.Stdin, syscall.Stdin), polled(os.Stdout, syscall.Stdout)
	return in, out, func() {
		if in != os.Stdin {
			_ = syscall.SetNonblock(syscall.Stdin, false)
		}
		if out != os.Stdout {
			_ = syscall.SetNonblock(syscall.Stdout, false)
		}
	}
}

// polled returns a non-blocking copy of a pipe or a socket. A terminal or a file is left alone, and so is what stderr shares.
func polled(file *os.File, fd int) *os.File {
	info, err := file.Stat()
	stderr, _ := os.Stderr.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 || os.SameFile(info, stderr) {
		return file
	}
	own, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return file
	}
	_ = syscall.SetNonblock(own, true) // a blocking one works too
	return os.NewFile(uintptr(own), file.Name())
}
