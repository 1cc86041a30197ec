//go:build unix

package upstream

import (
	"os"
	"syscall"
)

// writeNow writes what a pipe takes without waiting, and returns how much that was.
func writeNow(pipe *os.File, data []byte) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Write(func(fd uintptr) bool {
			n, _ = syscall.Write(int(fd), data)
			return true
		})
	}
	return max(n, 0)
}
