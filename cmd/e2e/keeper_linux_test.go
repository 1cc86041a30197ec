package e2e

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/testdata/testkit"
)

// Keepers returns the process ids of this user's keepers.
func (s *scratch) Keepers() (ids []int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range lines {
		line, _ := os.ReadFile(file)
		if strings.Contains(string(line), "\x00keeper\x00"+s.Dirs.KeepersDir()+"\x00") {
			ids = append(ids, testkit.Must(strconv.Atoi(filepath.Base(filepath.Dir(file)))))
		}
	}
	return ids
}

func (s *scratch) onlyKeeper() int {
	s.t.Helper()
	ids := s.Keepers()
	if len(ids) != 1 {
		s.t.Fatalf("want one keeper, got %v", ids)
	}
	return ids[0]
}

func (s *scratch) wantNoKeeper() {
	s.t.Helper()
	eventually(s.t, "the keeper ends", func() bool { return len(s.Keepers()) == 0 })
}

func keeperScratch(t *testing.T) *scratch {
	s := newScratch(t)
	s.Config(object{"dashboard": "off"})
	s.Grants("shell/ls --x-", "filesystem/$PROJECT r---", "shell/make ---- --x-")
	return s
}

// beginSmallHook starts the wombat-hook beside a wombat, on a shell command whose call has an id.
func (s *scratch) beginSmallHook(wombat, agent, command, id string) func() hookAnswer {
	cmd := exec.Command(home.HookProgram(wombat), "hook", "--agent", agent)
	cmd.Dir, cmd.Env = s.Project, s.Env
	return s.beginHook(cmd, s.shellPayload(agent, command, object{"tool_use_id": id}))
}

func (s *scratch) smallHook(command string) hookAnswer {
	return s.beginSmallHook(testkit.Binary(s.t, "cmd/wombat"), "claude", command, "call")()
}

func TestTwentyHooksAtOnceShareOneKeeper(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	var answers []func() hookAnswer
	for i := range 20 {
		answers = append(answers, s.beginSmallHook(testkit.Binary(t, "cmd/wombat"), "claude", "ls", fmt.Sprint(i)))
	}
	for _, answer := range answers {
		answer().Want(t, "allow")
	}
	first := s.onlyKeeper()
	s.smallHook("rm x").Want(t, "deny")
	if s.onlyKeeper() != first || len(s.Decisions()) != 21 {
		t.Errorf("keeper %d became %v, and the log has %d calls", first, s.Keepers(), len(s.Decisions()))
	}
	if mode := testkit.Must(os.Stat(s.Dirs.KeepersDir())).Mode().Perm(); mode != 0o700 {
		t.Errorf("other users can reach the socket: %v", mode)
	}
}

func TestNoCallGoesUndecidedWhileKeepersAreKilled(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	s.Env = append(s.Env, "TMPDIR="+s.Project+"/none") // a call must not pass through where contained programs write
	wombat, done := testkit.Binary(t, "cmd/wombat"), make(chan struct{})
	var killer sync.WaitGroup
	kills := 0
	killer.Go(func() {
		for random := rand.New(rand.NewPCG(1, 1)); ; {
			select {
			case <-done:
				return
			case <-time.After(time.Duration(random.IntN(40_000)) * time.Microsecond):
			}
			for _, id := range s.Keepers() {
				_ = syscall.Kill(id, syscall.SIGKILL)
				kills++
			}
		}
	})
	const rounds = 15
	for i := range rounds {
		allowed := s.beginSmallHook(wombat, "claude", "ls", fmt.Sprint("allow", i))
		denied := s.beginSmallHook(wombat, "claude", "rm x", fmt.Sprint("deny", i))
		allowed().Want(t, "allow")
		denied().Want(t, "deny", "delete on")
	}
	close(done)
	killer.Wait()

	logged := map[any]bool{}
	for _, line := range s.Audit("decision") {
		logged[line["call_id"]] = true
	}
	if len(logged) != 2*rounds || kills == 0 {
		t.Errorf("%d of %d calls are logged, after %d kills", len(logged), 2*rounds, kills)
	}
	s.Run("audit", "verify")
}

func TestAKilledKeepersRunKeepsItsLockAndItsWaitingCall(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	waiting := s.beginSmallHook(testkit.Binary(t, "cmd/wombat"), "opencode", "make", "call")
	first := s.awaitPending()
	must(t, syscall.Kill(s.onlyKeeper(), syscall.SIGKILL))
	eventually(t, "the call is asked again", func() bool {
		pending := s.Run("pending")
		return !strings.Contains(pending, first) && strings.Contains(pending, "make")
	})
	s.Run("approve", s.awaitPending())
	waiting().Want(t, "allow")

	s.smallHook("ls").Want(t, "allow")
	must(t, syscall.Kill(s.onlyKeeper(), syscall.SIGKILL))
	s.Grants("** rwxd")
	s.smallHook("rm x").Want(t, "deny", "wombat accept")
}

func TestAStoppedKeeperDoesNotHoldUpAHook(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	s.smallHook("ls").Want(t, "allow")
	keeper := s.onlyKeeper()
	must(t, syscall.Kill(keeper, syscall.SIGSTOP))
	defer syscall.Kill(keeper, syscall.SIGKILL) //nolint:errcheck // the test is over
	s.smallHook("rm x").Want(t, "deny", "delete on")
}

func TestAnUpgradeReplacesTheKeeper(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	built, installed := testkit.Binary(t, "cmd/wombat"), filepath.Join(t.TempDir(), "wombat")
	install := func() {
		must(t, exec.Command("install", built, home.HookProgram(built), filepath.Dir(installed)).Run())
	}
	install()
	s.beginSmallHook(installed, "claude", "ls", "1")().Want(t, "allow")
	old := s.onlyKeeper()
	install()
	s.beginSmallHook(installed, "claude", "ls", "2")().Want(t, "allow")
	eventually(t, "the old keeper ends", func() bool { return !slices.Contains(s.Keepers(), old) })
	s.onlyKeeper()
	wantList(t, s.Decisions(), "allow native__Bash", "allow native__Bash")

	must(t, os.Remove(installed))
	s.beginSmallHook(installed, "claude", "ls", "3")().wantExit(t, link.ExitRefused, "install wombat beside")
}

func (a hookAnswer) wantExit(t *testing.T, code int, parts ...string) {
	t.Helper()
	if wantText(t, a.Text, parts...); a.Code != code {
		t.Fatalf("exit %d: %s", a.Code, a.Text)
	}
}

func TestAKeeperEndsWithItsAgentOrItsState(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	// The agent is a script, which starts the hook through a shell as the CLIs do, and ends when its input does.
	s.Files(map[string]string{
		"payload": s.shellPayload("claude", "ls", nil),
		"agent":   `for call in 1 2; do sh -c '"$0" hook --agent claude <payload; exit' "$1"; done; echo done >&2; cat`,
	})
	agent := exec.Command("sh", "agent", home.HookProgram(testkit.Binary(t, "cmd/wombat")))
	stderr := new(lockedBuffer)
	agent.Dir, agent.Env, agent.Stderr = s.Project, s.Env, stderr
	input := testkit.Must(agent.StdinPipe())
	must(t, agent.Start())
	eventually(t, "the agent has made its calls", func() bool { return stderr.String() == "done\n" })
	s.onlyKeeper()
	must(t, input.Close())
	must(t, agent.Wait())
	s.wantNoKeeper()
	if left := testkit.Must(os.ReadDir(s.Dirs.KeepersDir())); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}

	s.smallHook("ls").Want(t, "allow")
	s.onlyKeeper()
	must(t, os.RemoveAll(s.Dirs.State))
	s.wantNoKeeper()

	s.smallHook("ls").Want(t, "allow")
	s.Run("uninstall", "--yes")
	s.wantNoKeeper()
}

func TestAHomeTooLongForASocketHasAKeeper(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	long := filepath.Join(s.Dirs.User, strings.Repeat("long", 40))
	must(t, os.Rename(s.Dirs.Config, long))
	s.Env, s.Dirs.Config, s.Dirs.State = append(s.Env, "WOMBAT_HOME="+long), long, long
	s.smallHook("ls").Want(t, "allow")
	first := s.onlyKeeper()
	s.smallHook("ls ..").Want(t, "deny", filepath.Dir(s.Project))
	if s.onlyKeeper() != first {
		t.Error("the second call did not find the keeper")
	}
}

func TestAHookWithNoKeeperDecidesAlone(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	testkit.Files(t, s.Dirs.SecretsDir(), map[string]string{"keepers": "a file is in the way"})
	s.smallHook("ls").Want(t, "allow")
	s.smallHook("rm x").Want(t, "deny", "delete on")
	s.wantNoKeeper()

	must(t, os.Mkdir(filepath.Join(s.Dirs.User, ".claude"), 0o700))
	s.Run("init", "--yes")
	wantText(t, string(testkit.Must(os.ReadFile(filepath.Join(s.Dirs.User, ".claude", "settings.json")))), "wombat-hook hook")
	report, _, _ := s.Try("doctor")
	wantText(t, report, "without a keeper", "not a directory")
}

func TestEachCallBringsItsEnvironmentAndSettings(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	s.smallHook("make").Want(t, "ask")
	keeper, plain := s.onlyKeeper(), s.Env
	s.Env = append(slices.Clone(plain), "TMUX=/tmp/tmux,1,0", "TMUX_PANE=%1")
	s.Run("bypass", "on")
	s.smallHook("make").Want(t, "allow")
	s.Env = plain
	s.smallHook("make").Want(t, "ask")
	s.Run("config", "set", "approvals", "deny")
	s.smallHook("make").Want(t, "deny")
	if s.onlyKeeper() != keeper {
		t.Error("another keeper answered")
	}
}

func TestAKeeperServesTheDashboard(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	address := unusedAddress(t)
	s.Run("config", "set", "dashboard", strings.TrimPrefix(address, "127.0.0.1:"))
	s.smallHook("ls").Want(t, "allow")
	eventually(t, "the page is served", func() bool {
		response, err := http.Get("http://" + address)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return strings.Contains(string(testkit.Must(io.ReadAll(response.Body))), "Wombat")
	})
}

func TestAKeeperRefreshesBetweenCalls(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, builtPrograms(t))
	url, c := in.startIssuer(), in.Sign(in.Grants("shell/ls --x-", "filesystem/$PROJECT r---"), "laptop", "1h")
	in.Run("trust", c.Root, "--api-url", url)
	token := in.issue(c.File, c.Root)
	in.Hook("claude", in.shellPayload("claude", "ls", nil), "--token", token, "--refresh", "1s").Want(t, "allow")
	in.run("wombat-issuer revoke --db ~/issuer.db laptop")
	eventually(t, "the keeper sees the revocation with no call to prompt it", func() bool {
		return len(testkit.Must(filepath.Glob(filepath.Join(in.Dirs.State, "credentials", "*.revoked")))) == 1
	})
}

func TestAKeeperFollowsALinkThatAppearsInMidRun(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	s.Files(map[string]string{"dotfiles/aws/credentials": ""})
	s.Grants("shell/cat --x-", "filesystem/$PROJECT r---", "filesystem/~/.aws ----")
	s.smallHook("cat dotfiles/aws/credentials").Want(t, "allow")
	must(t, os.Symlink(filepath.Join(s.Project, "dotfiles", "aws"), filepath.Join(s.Dirs.User, ".aws")))
	eventually(t, "the link's target is denied", func() bool { return s.smallHook("cat dotfiles/aws/credentials").Opinion == "deny" })
}

// A limit on file size fails the keeper's writes as a full disk does.
func TestAKeeperOnAFullDiskDeniesUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	s := keeperScratch(t)
	s.smallHook("ls").Want(t, "allow")
	keeper := s.onlyKeeper()
	limit := func(size uint64) {
		must(t, unix.Prlimit(keeper, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(uint64(testkit.Must(os.Stat(s.Dirs.AuditLog())).Size()) + 100)
	s.smallHook("ls").Want(t, "deny", "cannot be logged")
	limit(unix.RLIM_INFINITY)
	s.smallHook("ls").Want(t, "allow")
	wantList(t, s.Decisions(), "allow native__Bash", "allow native__Bash")
	s.Run("audit", "verify")
}
