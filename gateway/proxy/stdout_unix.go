//go:build unix

package proxy

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Stdout returns the process's standard output for Serve, in a mode in which a
// write to a client that has stopped reading can be interrupted.
func Stdout() (out *os.File, restore func()) {
	if !isOwnPipe(os.Stdout) {
		return os.Stdout, func() {}
	}
	own, err := unix.FcntlInt(uintptr(syscall.Stdout), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return os.Stdout, func() {}
	}
	_ = syscall.SetNonblock(own, true) // a blocking one works too
	return os.NewFile(uintptr(own), os.Stdout.Name()), func() { _ = syscall.SetNonblock(syscall.Stdout, false) }
}

// isOwnPipe is false for a terminal or a file, and where stdin or stderr would share a change of mode.
func isOwnPipe(file *os.File) bool {
	info, err := file.Stat()
	stdin, _ := os.Stdin.Stat()
	stderr, _ := os.Stderr.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 && !os.SameFile(info, stdin) && !os.SameFile(info, stderr)
}
