package inside

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const (
	notify = seccomp.Action(unix.SECCOMP_RET_USER_NOTIF)
	refuse = seccomp.ActionErrno | seccomp.Action(unix.EPERM)
	absent = seccomp.ActionErrno | seccomp.Action(unix.ENOSYS)

	noSuchFamily = seccomp.ActionErrno | seccomp.Action(unix.EAFNOSUPPORT)

	changesFile = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
)

// rule is what happens to some system calls, if their arguments meet all of some conditions.
type rule struct {
	action seccomp.Action
	calls  string
	when   seccomp.ArgumentConditions
}

// rules hands every change of a file to the broker. A call that is missing here fails on a read-only mount.
func rules() []rule {
	return append(noSetuidRoot(), []rule{
		{notify, "openat", anyBit(2, changesFile)},
		{notify, "open", anyBit(1, changesFile)},
		{notify, "access", anyBit(1, unix.W_OK)},
		{notify, "faccessat faccessat2", anyBit(2, unix.W_OK)},
		{notify, "creat mkdir mkdirat mknod mknodat symlink symlinkat link linkat rename renameat renameat2 " +
			"unlink unlinkat rmdir truncate chmod fchmod fchmodat fchmodat2 chown lchown fchown fchownat " +
			"utime utimes futimesat utimensat setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr " +
			"umask bind connect listen", nil},
		// Programs fall back from these to the calls above. A filter cannot read openat2's flags, or what a ring does.
		{absent, "openat2 setxattrat removexattrat io_uring_setup io_uring_enter io_uring_register", nil},
		// No namespace divides these: the user's keys, and the kernel's log and tracing.
		{refuse, "add_key keyctl request_key syslog bpf perf_event_open userfaultfd", nil},
		// Nor does one divide every other kind of socket: AF_VSOCK, for one, reaches a virtual machine's host.
		{noSuchFamily, "socket", isNone(0, unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK)},
		// These type into a terminal.
		{refuse, "ioctl", is(1, unix.TIOCSTI)},
		{refuse, "ioctl", is(1, unix.TIOCLINUX)},
		// These need no capability, and reach past the mount that they are called on. A snapshot in a cache directory
		// would hold a copy of the project without its masks.
		{refuse, "ioctl", is(1, btrfsSnapshot)},
		{refuse, "ioctl", is(1, btrfsSnapshotV2)},
		{refuse, "ioctl", is(1, btrfsDestroyByID)},
		{refuse, "ioctl", hasBits(1, ioctlFamily, bcachefsFamily)},
		{refuse, "ioctl", is(1, unix.FS_IOC_REMOVE_ENCRYPTION_KEY)},
	}...)
}

// noSetuidRoot keeps root's command from leaving a program on the real disk that makes any user root.
func noSetuidRoot() []rule {
	if unix.Geteuid() != 0 {
		return nil
	}
	return []rule{
		{refuse, "chmod fchmod creat mknod", anyBit(1, unix.S_ISUID)},
		{refuse, "fchmodat fchmodat2 mknodat", anyBit(2, unix.S_ISUID)},
		{refuse, "open", append(anyBit(1, unix.O_CREAT), anyBit(2, unix.S_ISUID)...)},
		{refuse, "openat", append(anyBit(2, unix.O_CREAT), anyBit(3, unix.S_ISUID)...)},
	}
}

// Requests of ioctl(2) that package unix has no names for.
const (
	btrfsSnapshot    = 0x50009401 // BTRFS_IOC_SNAP_CREATE
	btrfsSnapshotV2  = 0x50009417 // BTRFS_IOC_SNAP_CREATE_V2
	btrfsDestroyByID = 0x5000943f // BTRFS_IOC_SNAP_DESTROY_V2

	ioctlFamily    = 0xff00 // the bits of a request that say whose it is
	bcachefsFamily = 0xbc00
)

func anyBit(argument uint32, bits uint64) seccomp.ArgumentConditions {
	return seccomp.ArgumentConditions{{Argument: argument, Operation: seccomp.BitsSet, Value: bits}}
}

// is compares the lower 32 bits only, as the kernel does with an int. Equal would miss a value with higher bits set.
func is(argument uint32, value uint64) seccomp.ArgumentConditions {
	return hasBits(argument, math.MaxUint32, value)
}

// isNone also holds for one of the values with higher bits set, so it is only for refusals.
func isNone(argument uint32, values ...uint64) (conditions seccomp.ArgumentConditions) {
	for _, value := range values {
		conditions = append(conditions, seccomp.Condition{Argument: argument, Operation: seccomp.NotEqual, Value: value})
	}
	return conditions
}

// hasBits compares the bits of mask only.
func hasBits(argument uint32, mask, value uint64) seccomp.ArgumentConditions {
	conditions := seccomp.ArgumentConditions{{Argument: argument, Operation: seccomp.BitsNotSet, Value: mask &^ value}}
	for bit := uint64(1); bit <= value; bit <<= 1 {
		if value&bit != 0 {
			conditions = append(conditions, anyBit(argument, bit)...)
		}
	}
	return conditions
}

// CallNames returns the name of each system call of this processor, by its number.
func CallNames() (map[int]string, error) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return nil, fmt.Errorf("the sandbox is built for amd64 and arm64, not %s", runtime.GOARCH)
	}
	info, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	return info.SyscallNumbers, nil
}

// assemble joins one small program for each call that has conditions. In a single policy, the library would go on
// comparing call numbers with the argument that it last loaded. It also allows another processor's calls by default.
func assemble() ([]bpf.RawInstruction, error) {
	info, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	const archOffset = 4 // in struct seccomp_data
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(info.ID), SkipTrue: 1},
		bpf.RetConstant{Val: uint32(seccomp.ActionKillProcess)},
	}
	for _, r := range rules() {
		names := slices.DeleteFunc(strings.Fields(r.calls), func(name string) bool {
			_, exists := info.SyscallNames[name] // arm64 lacks the older calls
			return !exists
		})
		var groups []seccomp.SyscallGroup
		if r.when == nil {
			groups, names = append(groups, seccomp.SyscallGroup{Action: r.action, Names: names}), nil
		}
		for _, name := range names {
			call := []seccomp.NameWithConditions{{Name: name, Conditions: r.when}}
			groups = append(groups, seccomp.SyscallGroup{Action: r.action, NamesWithCondtions: call})
		}
		for _, group := range groups {
			policy := seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{group}}
			part, err := policy.Assemble()
			if err != nil {
				return nil, err
			}
			program = append(program, part[:len(part)-1]...) // without its default, so that it runs on into the next
		}
	}
	return bpf.Assemble(append(program, bpf.RetConstant{Val: uint32(seccomp.ActionAllow)}))
}

// installFilter filters this thread and its children, and returns the descriptor on which their calls arrive.
func installFilter() (listener int, err error) {
	instructions, err := assemble()
	if err != nil {
		return 0, err
	}
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: (*unix.SockFilter)(unsafe.Pointer(&instructions[0]))}
	// Once the broker has a call, no handled signal may restart it: it would be carried out twice.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, fmt.Errorf("cannot install the seccomp filter: %w", errno)
	}
	return int(fd), nil
}
