//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
)

// isRunning is false for a zombie, which a container may have no process to collect.
func isRunning(pid string) bool {
	state, err := os.ReadFile("/proc/" + pid + "/stat")
	if err == nil {
		return !strings.Contains(string(state), ") Z ")
	}
	return exec.Command("kill", "-0", pid).Run() == nil
}

func TestServersEndWithWombat(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*mcpClient){
		"end of input": func(c *mcpClient) { c.Stdin.Close() },
		"SIGTERM":      func(c *mcpClient) { _ = c.Cmd.Process.Signal(syscall.SIGTERM) },
		"SIGHUP":       func(c *mcpClient) { _ = c.Cmd.Process.Signal(syscall.SIGHUP) },
		"SIGKILL":      func(c *mcpClient) { _ = c.Cmd.Process.Kill() },
		"its own end":  func(c *mcpClient) { c.Call("mock__die", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newMocked(t, "-linger")
			c := s.Serve("serve")
			pids := strings.Fields(c.Call("mock__spawn", nil).WantOK(t).Text())
			if !isRunning(pids[0]) || !isRunning(pids[1]) {
				t.Fatalf("%v are not running", pids)
			}
			end(c)
			eventually(t, "the server and its child have ended", func() bool { return !isRunning(pids[0]) && !isRunning(pids[1]) })
			s.Run("audit", "verify")
		})
	}
}

// connect gives a command two pipes, or one socket as inetd and socat do.
func connect(t *testing.T, cmd *exec.Cmd, socket bool) (io.Writer, io.ReadCloser) {
	if !socket {
		return testkit.Must(cmd.StdinPipe()), testkit.Must(cmd.StdoutPipe())
	}
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	ours := testkit.Must(net.Dial("tcp", listener.Addr().String()))
	accepted := testkit.Must(listener.Accept())
	defer accepted.Close()
	theirs := testkit.Must(accepted.(*net.TCPConn).File())
	t.Cleanup(func() { ours.Close(); theirs.Close() })
	cmd.Stdin, cmd.Stdout = theirs, theirs
	return ours, ours
}

func TestClientThatNeverReads(t *testing.T) {
	const oneSocket = "is stopped, on one socket"
	t.Parallel()
	stop := func(wombat *exec.Cmd, _ io.Closer) { _ = wombat.Process.Signal(syscall.SIGTERM) }
	for name, end := range map[string]func(wombat *exec.Cmd, stdout io.Closer){
		"is stopped": stop,
		oneSocket:    stop,
		"goes away":  func(_ *exec.Cmd, stdout io.Closer) { stdout.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newMocked(t, "-linger")
			wombat := s.Command("serve", "--dashboard", "off")
			stdin, stdout := connect(t, wombat, name == oneSocket)
			must(t, wombat.Start())
			defer time.AfterFunc(patience, func() { _ = wombat.Process.Kill() }).Stop()
			const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"mock__%s","arguments":{"size":100000}}}` + "\n"
			fmt.Fprintf(stdin, call, 0, "echo")
			_, err := bufio.NewReader(stdout).ReadString('\n')
			must(t, err)
			go func() {
				for id := 1; ; id++ {
					if _, err := fmt.Fprintf(stdin, call, id, "huge"); err != nil {
						return
					}
				}
			}()
			eventually(t, "the calls in flight reach their bound", func() bool { return len(s.Audit("decision")) > 4096 })
			end(wombat, stdout)
			must(t, wombat.Wait())
			decisions, outcomes := len(s.Audit("decision")), len(s.Audit("status"))
			if forwarded := strings.Count(s.Received(), "tools/call"); decisions < forwarded || outcomes != decisions {
				t.Errorf("%d calls were forwarded, with %d decisions and %d outcomes", forwarded, decisions, outcomes)
			}
			s.Run("audit", "verify")
		})
	}
}
