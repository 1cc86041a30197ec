package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/sandbox/internal/inside"
	"github.com/wombat/wombat/gateway/sandbox/join"
)

// Init never returns in a process that was started as the first of a sandbox. A program that makes
// sandboxes calls it before anything else.
func Init() {
	if len(os.Args) == 1 && os.Args[0] == inside.Name {
		inside.Main()
	}
}

// firstProcess is the holder's end of package inside.
type firstProcess struct {
	process  *os.Process
	landlock int // the kernel's version of it

	mu      sync.Mutex
	control int // -1 once closed
}

// minProcessors is for Go's scheduler. A thread that waits in a system call keeps its processor for up to 10 ms,
// and a sandbox has several such threads, so with only two a command would wait that long to start.
const minProcessors = 6

var errEnded = errors.New("the sandbox has ended")

// Probe makes a small sandbox and ends it. Its error is an *Unavailable.
func Probe() error {
	first, err := startFirstProcess()
	if err != nil {
		return err
	}
	defer first.end()
	for _, order := range []string{inside.NewView, inside.Seal} {
		_, files, err := first.order([]string{order, "probe"})
		if err != nil {
			return unavailable(err)
		}
		join.CloseAll(files)
	}
	return nil
}

func startFirstProcess() (*firstProcess, error) {
	if _, err := inside.CallNames(); err != nil {
		return nil, &Unavailable{err.Error(), "use a machine with one of those processors"}
	}
	version, err := ll.LandlockGetABIVersion()
	if err != nil || version < inside.MinLandlock {
		return nil, &Unavailable{"this kernel has no Landlock, or too old a one",
			"use Linux 5.19 or later, with landlock among the modules in /sys/kernel/security/lsm"}
	}
	if isSet("kernel/yama/ptrace_scope", "3") {
		return nil, &Unavailable{"Yama lets no process read another's memory, where the paths of its calls are",
			"set kernel.yama.ptrace_scope to 2 or less, and restart the machine"}
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, errors.Join(err, unix.Close(pair[0]))
	}
	defer null.Close()
	user, group := os.Geteuid(), os.Getegid()
	process, err := os.StartProcess("/proc/self/exe", []string{inside.Name}, &os.ProcAttr{
		Dir: "/", Env: []string{"GOMAXPROCS=" + strconv.Itoa(minProcessors)}, Files: []*os.File{null, null, null, theirs},
		Sys: &syscall.SysProcAttr{
			Setsid: true,
			Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC |
				unix.CLONE_NEWNET | unix.CLONE_NEWUTS,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: user, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: group, HostID: group, Size: 1}},
			AmbientCaps: []uintptr{ // the last three are what an overlay needs
				unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP,
				unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
			},
		},
	})
	if err != nil {
		_ = unix.Close(pair[0])
		return nil, unavailable(fmt.Errorf("cannot make a user namespace: %w", errors.Unwrap(err)))
	}
	return &firstProcess{process: process, landlock: version, control: pair[0]}, nil
}

func isSet(sysctl, value string) bool {
	text, _ := os.ReadFile("/proc/sys/" + sysctl)
	return strings.TrimSpace(string(text)) == value
}

// unavailable adds the likeliest fix to a step that failed.
func unavailable(err error) *Unavailable {
	fix := "in a container, allow user namespaces: for Docker, pass --security-opt with seccomp=unconfined, " +
		"apparmor=unconfined and systempaths=unconfined. Inside another sandbox, turn that one off"
	switch {
	case isSet("kernel/apparmor_restrict_unprivileged_userns", "1") && os.Geteuid() != 0:
		fix = "AppArmor restricts user namespaces; install a profile that grants userns to wombat, as the .deb does"
	case isSet("kernel/unprivileged_userns_clone", "0") && os.Geteuid() != 0:
		fix = "run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case isSet("user/max_user_namespaces", "0"):
		fix = "run `sudo sysctl user.max_user_namespaces=1000`"
	}
	return &Unavailable{err.Error(), fix}
}

// order returns the results of an order, which some have even with an error.
func (f *firstProcess) order(fields []string, files ...int) (results []string, answerFiles []int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := join.Send(f.control, fields, files...); errors.Is(err, unix.E2BIG) {
		return nil, nil, err
	} else if err != nil {
		return nil, nil, errEnded
	}
	answer, answerFiles, err := join.Receive(f.control)
	if err != nil {
		return nil, nil, errEnded
	}
	if answer[0] != "" {
		err = errors.New(answer[0])
	}
	return answer[1:], answerFiles, err
}

func (f *firstProcess) tell(fields ...string) error {
	_, _, err := f.order(fields)
	return err
}

// open gives an order whose answer is one descriptor.
func (f *firstProcess) open(fields ...string) (int, error) {
	_, files, err := f.order(fields)
	if err != nil {
		return -1, err
	}
	if len(files) != 1 {
		return -1, unix.EMFILE
	}
	return files[0], nil
}

// Socket returns a new socket in the sandbox's network, which has only loopback.
func (f *firstProcess) Socket(family, kind int) (*os.File, error) {
	fd, err := f.open(inside.Socket, strconv.Itoa(family), strconv.Itoa(kind))
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "sandbox socket"), nil
}

// end returns once every command of the sandbox is gone. It does not wait the milliseconds that the kernel then
// takes over the namespaces, and over the last descriptors, which are therefore handed to the first process.
func (f *firstProcess) end(last ...int) {
	for _, fd := range last {
		_, _, _ = f.order([]string{inside.Keep}, fd)
	}
	if f.tell(inside.End) == nil {
		go func() { _, _ = f.process.Wait() }()
	} else {
		_ = f.process.Kill() // it may have ended already
		_, _ = f.process.Wait()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = unix.Close(f.control)
	f.control = -1
}
