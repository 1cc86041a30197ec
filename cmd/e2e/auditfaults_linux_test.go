package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/testdata/testkit"
)

func TestKilledWritersLeaveEveryForwardedCallLogged(t *testing.T) {
	t.Parallel()
	const workers, kills = 8, 200
	s := newMocked(t)
	s.Config(object{"audit": object{"args": "masked"}, "mcp_servers": object{"mock": mockServer(t, "-record", s.record)}})
	s.Grants("tool/mock r-x-", "shell/make --x-")
	s.Run("--keygen")

	var allowed lockedBuffer
	var wg sync.WaitGroup
	for worker := range workers {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(worker)))
			for round := range kills / workers {
				if mark := fmt.Sprintf("mark-%d-%d", worker, round); worker%2 == 0 {
					killGateway(s.scratch, mark, random)
				} else {
					killHook(s.scratch, mark, random, &allowed)
				}
			}
		})
	}
	wg.Wait()
	eventually(t, "every server has ended", func() bool { return !anyProcessNames(s.record) })

	// A kill seldom lands inside a write, so one fragment is made by hand.
	log, err := os.OpenFile(s.Dirs.AuditLog(), os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	fmt.Fprint(log, `{"seq":12,"ts":"20`)
	must(t, log.Close())
	wantText(t, s.claudeHook("PreToolUse", "last", "make"), `"allow"`)
	wantText(t, s.Run("audit", "verify"), "ok:", "torn lines recorded")

	marks, logged := regexp.MustCompile(`mark-\d+-\d+-\d+\.`), map[string]bool{}
	for _, mark := range marks.FindAllString(s.Run("audit", "--limit", "0", "--decision", "allow", "--json"), -1) {
		logged[mark] = true
	}
	for door, text := range map[string]string{"gateway": s.Received(), "hook": allowed.String()} {
		passed := marks.FindAllString(text, -1)
		if t.Logf("%d calls passed a %s", len(passed), door); len(passed) == 0 {
			t.Fail()
		}
		for _, mark := range passed {
			if !logged[mark] {
				t.Errorf("%s passed a %s without its line", mark, door)
			}
		}
	}
}

// killGateway sends calls without pause, and kills the gateway at some moment after its first results.
func killGateway(s *scratch, mark string, random *rand.Rand) {
	cmd := s.Command("serve", "--dashboard", "off")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		s.t.Error(err)
		return
	}
	go func() {
		_, err := io.WriteString(stdin, `{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"`+legacyEra+
			`","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}}`+"\n"+`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n")
		for id := 0; err == nil; id++ {
			_, err = fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"mock__echo","arguments":{"text":"%s-%[1]d."}}}`+"\n", id, mark)
		}
	}()
	if _, err := io.CopyN(io.Discard, stdout, 1000+random.Int64N(4000)); err != nil {
		s.t.Errorf("a gateway ended by itself: %v", err)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// killHook runs hooks until a kill at a random moment catches one, and notes each call that was allowed.
func killHook(s *scratch, mark string, random *rand.Rand, allowed io.Writer) {
	lifetime := 5 * time.Second
	for attempt := 0; ; attempt++ {
		id := fmt.Sprintf("%s-%d.", mark, attempt)
		var out bytes.Buffer
		cmd, start := s.claudeHookCommand("PreToolUse", id, "make"), time.Now()
		cmd.Stdout = &out
		if err := cmd.Start(); err != nil {
			s.t.Error(err)
			return
		}
		kill := time.AfterFunc(lifetime/2+time.Duration(random.Int64N(int64(lifetime/2))), func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		kill.Stop()
		if strings.Contains(out.String(), `"allow"`) {
			fmt.Fprintln(allowed, id)
		}
		if !cmd.ProcessState.Exited() {
			return
		}
		lifetime = time.Since(start)
	}
}

func anyProcessNames(text string) bool {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commands {
		if command, _ := os.ReadFile(path); bytes.Contains(command, []byte(text)) {
			return true
		}
	}
	return false
}

// A limit on file size fails a write as a full disk does: part of it lands, and then comes the error.
func TestFullDiskDeniesUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	c := s.Serve("serve")
	c.Call("mock__echo", object{"text": "before"}).WantOK(t)
	eventually(t, "the outcome is logged", func() bool { return len(s.Audit("status")) == 1 })
	info, err := os.Stat(s.Dirs.AuditLog())
	must(t, err)

	must(t, unix.Prlimit(c.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(info.Size()) + 100, Max: unix.RLIM_INFINITY}, nil))
	c.Call("mock__echo", object{"text": "unlogged"}).WantFailure(t, "cannot write the audit log")
	wantText(t, s.Run("audit", "verify"), "ok: 2 lines")

	must(t, unix.Prlimit(c.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}, nil))
	c.Call("mock__echo", object{"text": "after"}).WantOK(t)
	s.wantNotReceived("unlogged")
	wantText(t, s.Run("audit", "verify"), "ok:")
}

// The state directory is a small tmpfs that only the gateway's mount namespace has.
func TestRealFullDisk(t *testing.T) {
	t.Parallel()
	unshare := []string{testkit.Program(t, "unshare"), "--user", "--map-root-user", "--mount"}
	if out, err := exec.Command(unshare[0], append(unshare[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("this system gives no private mount namespace: %s", out)
	}
	record := filepath.Join(t.TempDir(), "received")
	s := budgeted(t, 10_000, "-record", record)
	must(t, os.MkdirAll(s.Dirs.State, 0o700))
	cmd := s.Command("serve", "--dashboard", "off")
	cmd.Path, cmd.Args = unshare[0], slices.Concat(unshare, []string{"sh", "-c", `mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"`, s.Dirs.State}, cmd.Args)
	c := startClient(t, cmd).Open(legacyEra, "e2e", object{})
	c.Call("mock__free", object{}).WantOK(t)

	inside := fmt.Sprintf("/proc/%d/root%s/", cmd.Process.Pid, s.Dirs.State)
	if err := os.WriteFile(inside+"filler", make([]byte, 1<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	c.Call("mock__echo", object{"text": "uncounted"}).WantFailure(t, "state.db", "hint:")
	passed := 1
	for passed < 1000 && !c.Call("mock__free", object{}).Failed() {
		passed++ // the log's last page has some room
	}
	c.Call("mock__free", object{"text": "unlogged"}).WantFailure(t, "cannot write the audit log", "no space left")

	must(t, os.Remove(inside+"filler"))
	c.Call("mock__echo", object{}).WantOK(t)
	log := inside + filepath.Base(s.Dirs.AuditLog())
	wantText(t, s.Run("audit", "verify", "--audit", log), "ok:")
	received, err := os.ReadFile(record)
	must(t, err)
	wantNoText(t, string(received), "uncounted", "unlogged")
	logged := strings.Count(s.Run("audit", "--audit", log, "--decision", "allow", "--limit", "0"), "\n")
	if forwarded := strings.Count(string(received), `"tools/call"`); forwarded != passed+1 || logged != forwarded {
		t.Errorf("%d calls passed, %d were forwarded and %d logged", passed+1, forwarded, logged)
	}
}

// unprivileged takes from root its right to write read-only files.
func unprivileged(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		cmd.Path = testkit.Program(t, "setpriv")
		cmd.Args = append([]string{cmd.Path, "--bounding-set", "-dac_override"}, cmd.Args...)
	}
	return cmd
}

func TestReadOnlyAndDeletedLog(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Grants("tool/mock r-x-", "shell/make --x-")
	c := startClient(t, unprivileged(t, s.Command("serve", "--dashboard", "off"))).Open(legacyEra, "e2e", object{})
	c.Call("mock__echo", object{"text": "before"}).WantOK(t)
	eventually(t, "the outcome is logged", func() bool { return len(s.Audit("status")) == 1 })

	must(t, os.Remove(s.Dirs.AuditLog()))
	must(t, os.WriteFile(s.Dirs.AuditLog(), nil, 0o400))
	c.Call("mock__echo", object{"text": "unlogged"}).WantFailure(t, "cannot write the audit log", "permission denied")
	out, _ := unprivileged(t, s.claudeHookCommand("PreToolUse", "1", "make")).Output()
	wantText(t, string(out), `"deny"`, "cannot write the audit log")
	out, _ = unprivileged(t, s.Command("serve", "--dashboard", "off")).CombinedOutput()
	wantText(t, string(out), "cannot write the audit log", "hint:")

	must(t, os.Remove(s.Dirs.AuditLog()))
	c.Call("mock__echo", object{"text": "after"}).WantOK(t)
	s.wantNotReceived("unlogged")
	wantList(t, s.Decisions(), "allow mock__echo")
	wantText(t, s.Run("audit", "verify"), "ok:", "found its earlier lines gone: 1")
}
