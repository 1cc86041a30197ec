//go:build unix

package upstream

import (
	"bufio"
	"io"
	"os/exec"
	"syscall"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

// Releasing closes the descriptors, as Wombat's death would.
func TestATiedGroupEndsWithItsGrandchildren(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(int) func(){"this system's": tie, "watchdog": startWatchdog} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command("sh", "-c", `trap '' TERM; (sleep 30; echo survived) & echo started; wait`)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			out := bufio.NewReader(testkit.Must(cmd.StdoutPipe()))
			testkit.Check(t, cmd.Start())
			release := start(cmd.Process.Pid)
			testkit.Must(out.ReadString('\n'))
			release()
			if rest := testkit.Must(io.ReadAll(out)); len(rest) > 0 || cmd.Wait() == nil {
				t.Errorf("the group went on to print %q, and ended with %v", rest, cmd.ProcessState)
			}
		})
	}
}
