//go:build unix

package upstream

import (
	"io"
	"os/exec"
	"syscall"
)

// watchdogScript ends its own process group when its input does, which the
// kernel sees to even if Wombat is killed. A parent-death signal would reach
// only the direct child, which is often just npx, and macOS has none.
const watchdogScript = `trap '' TERM HUP INT; read -r _; kill -TERM 0; sleep 1; kill -KILL 0`

// family is a server's process and all that it starts: one process group.
type family struct {
	group    int
	watchdog *exec.Cmd
	lifeline io.Closer
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f := &family{group: cmd.Process.Pid}
	// As a member the watchdog also keeps the group's id from being reused.
	// Where there is no shell, the end of the server's input has to do.
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "wombat-watchdog")
	watchdog.Dir, watchdog.Env = "/", []string{"PATH=/usr/bin:/bin"}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if lifeline, err := watchdog.StdinPipe(); err == nil && watchdog.Start() == nil {
		f.watchdog, f.lifeline = watchdog, lifeline
	}
	return f, nil
}

func (f *family) terminate() { _ = syscall.Kill(-f.group, syscall.SIGTERM) }

func (f *family) kill() {
	_ = syscall.Kill(-f.group, syscall.SIGKILL) // the group may be gone already
	if f.watchdog != nil {
		f.lifeline.Close()
		_ = f.watchdog.Wait()
	}
}
