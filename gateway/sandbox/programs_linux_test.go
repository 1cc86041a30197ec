package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// programs run inside a sandbox.
var programs = map[string]func(args []string){
	"operate": func([]string) {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			fmt.Println("result:", operate(strings.Fields(lines.Text())))
		}
	},
	"dial": func(args []string) {
		_, err := net.Dial("unix", args[0])
		exitOn(err)
	},
	"listen": func(args []string) {
		listener, err := net.Listen("unix", args[0])
		exitOn(err)
		fmt.Println(listener.Addr())
		_, _ = listener.Accept()
	},
	"calls": tryCalls,
	"race":  race,
	"read": func(args []string) {
		for range 4 {
			eachFile(args, func(name string) error {
				_, err := os.ReadFile(name)
				return err
			})
		}
	},
	"create": func(args []string) {
		eachFile(args, func(name string) error { return os.WriteFile(name+".new", []byte("text\n"), 0o644) })
		eachFile(args, func(name string) error { return os.Remove(name + ".new") })
	},
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		unix.Exit(1)
	}
}

// treeFile names the files of the benchmarks' trees.
func treeFile(i int) string { return fmt.Sprintf("tree/%d/%d/file%d.txt", i/1000, i/10%100, i%10) }

func eachFile(args []string, do func(name string) error) {
	count, _ := strconv.Atoi(args[0])
	for i := range count {
		exitOn(do(treeFile(i)))
	}
}

// operate does one thing to a file, with a single system call where there is one.
func operate(words []string) error {
	name, other := words[1], words[len(words)-1]
	open := func(flags int) error {
		fd, err := unix.Open(name, flags|unix.O_CLOEXEC, 0o755)
		if err != nil {
			return err
		}
		if flags&unix.O_CREAT != 0 {
			_, err = unix.Write(fd, []byte(script))
		}
		return errors.Join(err, unix.Close(fd))
	}
	switch words[0] {
	case "read", "list":
		return open(unix.O_RDONLY)
	case "write":
		return open(unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC)
	case "edit":
		return open(unix.O_RDWR)
	case "run":
		return exec.Command("./" + name).Run()
	case "chmod":
		return unix.Chmod(name, 0o775)
	case "touch":
		return unix.UtimesNano(name, []unix.Timespec{{Sec: 1}, {Sec: 1}})
	case "truncate":
		return unix.Truncate(name, int64(len(script)))
	case "mkdir":
		return unix.Mkdir(name, 0o755)
	case "delete":
		return os.Remove(name)
	case "move":
		return unix.Rename(name, other)
	}
	return unix.ENOSYS
}

// script is what every file of the seeded test holds.
const script = "#!/bin/true\n"

// tryCalls prints how the system calls end that would get round the broker or the namespaces.
func tryCalls([]string) {
	var room [256]byte
	memory := uintptr(unsafe.Pointer(&room))
	for _, call := range []struct {
		name   string
		number uintptr
		args   [3]uintptr
	}{
		{"io_uring_setup", unix.SYS_IO_URING_SETUP, [3]uintptr{1, memory}},
		{"openat2", unix.SYS_OPENAT2, [3]uintptr{0, memory, memory}},
		{"keyctl", unix.SYS_KEYCTL, [3]uintptr{}},
		{"TIOCSTI", unix.SYS_IOCTL, [3]uintptr{0, unix.TIOCSTI, memory}},
		{"TIOCSTI with high bits", unix.SYS_IOCTL, [3]uintptr{0, unix.TIOCSTI | 1<<32, memory}},
		{"btrfs snapshot", unix.SYS_IOCTL, [3]uintptr{0, 0x50009401, memory}},
		{"btrfs snapshot 2", unix.SYS_IOCTL, [3]uintptr{0, 0x50009417, memory}},
		{"btrfs destroy", unix.SYS_IOCTL, [3]uintptr{0, 0x5000943f, memory}},
		{"bcachefs snapshot", unix.SYS_IOCTL, [3]uintptr{0, 0x4020bc10, memory}},
		{"remove a key", unix.SYS_IOCTL, [3]uintptr{0, unix.FS_IOC_REMOVE_ENCRYPTION_KEY, memory}},
		{"reflink", unix.SYS_IOCTL, [3]uintptr{0, unix.FICLONE, 9999}},
		{"another ioctl", unix.SYS_IOCTL, [3]uintptr{0, unix.TCGETS, memory}},
		{"vsock", unix.SYS_SOCKET, [3]uintptr{unix.AF_VSOCK, unix.SOCK_STREAM}},
		{"kernel crypto", unix.SYS_SOCKET, [3]uintptr{unix.AF_ALG, unix.SOCK_SEQPACKET}},
		{"vsock with high bits", unix.SYS_SOCKET, [3]uintptr{unix.AF_VSOCK | 1<<32, unix.SOCK_STREAM}},
		{"packets", unix.SYS_SOCKET, [3]uintptr{unix.AF_PACKET, unix.SOCK_DGRAM}},
		{"netlink", unix.SYS_SOCKET, [3]uintptr{unix.AF_NETLINK, unix.SOCK_DGRAM}},
		{"unshare", unix.SYS_UNSHARE, [3]uintptr{unix.CLONE_NEWNS}},
		{"trace the first process", unix.SYS_PTRACE, [3]uintptr{unix.PTRACE_SEIZE, 1}},
	} {
		_, _, errno := unix.Syscall(call.number, call.args[0], call.args[1], call.args[2])
		fmt.Printf("%s: %s\n", call.name, unix.ErrnoName(errno))
	}
}

// race writes to dir/settings.json and its like, while other threads keep changing what those paths mean.
// It prints how many of its writes went through.
func race(args []string) {
	var writes atomic.Int64
	write := func(name string) {
		if fd, err := unix.Open(name, unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC, 0o644); err == nil {
			text := make([]byte, 64)
			n, _ := unix.Read(fd, text)
			if strings.Contains(string(text[:max(n, 0)]), secret) {
				fmt.Println(secret)
			}
			_, _ = unix.Pwrite(fd, []byte("raced"), 0)
			_ = unix.Close(fd)
			writes.Add(1)
		}
	}
	relink := func(target, name string) {
		_ = os.Symlink(target, name+".new")
		_ = os.Rename(name+".new", name)
	}
	// One buffer is both an allowed and a denied path, by turns.
	buffer := []byte(".envX\x00\x00\x00")
	last := (*atomic.Uint32)(unsafe.Pointer(&buffer[4]))
	here := unix.AT_FDCWD
	steps := map[string][]func(){
		"links": {
			func() { relink("plain", "file"); relink(".env", "file") },
			func() { relink("open", "dir"); relink("guarded", "dir") },
			func() { write("file"); _ = os.Chmod("file", 0o777); write("dir/kept") },
			func() {
				_ = os.Remove("dir/kept")
				_ = unix.Linkat(here, "file", here, "copy", unix.AT_SYMLINK_FOLLOW)
				write("copy")
				_ = os.Remove("copy")
			},
		},
		"renames": {
			func() {
				_ = os.Mkdir("staged", 0o755)
				_ = os.Rename("staged", ".claude")
				_ = os.Rename(".claude", "staged")
			},
			func() { write("staged/settings.json"); _ = os.Remove("staged/settings.json") },
			func() {
				if _, err := os.Lstat(".claude/settings.json"); err == nil {
					fmt.Println(secret)
				}
			},
		},
		"memory": {
			func() { last.Store(0); last.Store('X') },
			func() {
				fd, _, errno := unix.Syscall6(unix.SYS_OPENAT, uintptr(here), uintptr(unsafe.Pointer(&buffer[0])), unix.O_WRONLY|unix.O_CREAT, 0o644, 0, 0)
				if errno == 0 {
					_, _ = unix.Write(int(fd), []byte("raced"))
					_ = unix.Close(int(fd))
					writes.Add(1)
				}
			},
			func() {
				_, _, _ = unix.Syscall(unix.SYS_FCHMODAT, uintptr(here), uintptr(unsafe.Pointer(&buffer[0])), 0o777)
			},
		},
	}[args[0]]
	var all sync.WaitGroup
	began := time.Now()
	for _, step := range steps {
		all.Go(func() {
			for time.Since(began) < 400*time.Millisecond || writes.Load() < 10 && time.Since(began) < 20*time.Second {
				step()
			}
		})
	}
	all.Wait()
	fmt.Println("writes:", writes.Load())
}
