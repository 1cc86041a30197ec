package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/testdata/testkit"
)

// containedUser returns a user whose commands are contained, in the run of the test that has no network.
func containedUser(t testing.TB, grants ...string) *scratch {
	if !testkit.Offline(t, testkit.Isolation{Binaries: []string{"cmd/wombat", "cmd/wombat-hook", "testdata/mockserver"}}) {
		return nil
	}
	s := newScratch(t)
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", s.Dirs.State).Run() })
	s.Config(object{"contain": true, "dashboard": "off"})
	s.Grants(append(grants, "filesystem/$PROJECT rwxd", "filesystem/**/.env ----", "shell --x-", "contained --x-")...)
	s.Files(map[string]string{".env": "KEY=NEVER-SEEN", "test.sh": "cat .env", "sub/a": ""})
	return s
}

// rewrittenBy returns what Copilot CLI would run in a command's place.
func (s *scratch) rewrittenBy(command, opinion string) string {
	s.t.Helper()
	answer := s.Hook("copilot", s.shellPayload("copilot", command, nil))
	answer.Want(s.t, opinion)
	var out struct {
		Args struct {
			Command string `json:"command"`
		} `json:"modifiedArgs"`
	}
	must(s.t, json.Unmarshal([]byte(answer.Text), &out))
	return out.Args.Command
}

// output runs a program in the project, and returns all that it printed, and then its status.
func (s *scratch) output(words ...string) string {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = s.Project, s.Env
	out, _ := cmd.CombinedOutput()
	return fmt.Sprintf("%sstatus %d", out, cmd.ProcessState.ExitCode())
}

func (s *scratch) joined(command string) string {
	s.t.Helper()
	return s.output("bash", "-c", s.rewrittenBy(command, "none"))
}

func TestATicketRunsOneCommandOnce(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	line := s.rewrittenBy("sh test.sh; echo ran >> count; exit 7", "none")
	out := s.output("bash", "-c", line)
	wantText(t, out, "wombat: denied: this would read ./.env", "status 7")
	wantNoText(t, out, "NEVER-SEEN")
	wantText(t, s.output("bash", "-c", line), "ticket is used up", "status 125")
	s.wantContent("count", "ran\n")
	s.Hook("copilot", s.shellPayload("copilot", line, nil)).Want(t, "deny")

	s.Files(map[string]string{"look.sh": "ls " + s.Dirs.KeepersDir()})
	wantText(t, s.joined("sh look.sh"), "No such file", "status 2")
}

func TestNoLinkIsSwappedInWhileAToolUsesItsPath(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	s.Files(map[string]string{"swap.sh": `ln -s .env elsewhere; echo new > saved; mv saved sub/a
		mkdir ready; ln -s ../.env ready/a
		timeout 0.5 ln -sf ../.env sub/a; timeout 0.5 mv sub old; timeout 0.5 mv -T ready sub; echo tried`})
	read := object{"file_path": filepath.Join(s.Project, "sub", "a")}
	event := func(name string) string {
		return s.toolPayload("claude", "Read", read, object{"hook_event_name": name, "tool_use_id": "1"})
	}
	s.Hook("claude", event("PreToolUse")).Want(t, "allow")
	inSameRun := func(command string) string {
		var out struct {
			Output struct {
				Input struct {
					Command string `json:"command"`
				} `json:"updatedInput"`
			} `json:"hookSpecificOutput"`
		}
		must(t, json.Unmarshal([]byte(s.Hook("claude", s.shellPayload("claude", command, nil)).Text), &out))
		return out.Output.Input.Command
	}
	wantText(t, s.output("bash", "-c", inSameRun("sh swap.sh")), "tried")
	s.wantContent("sub/a", "new\n")
	s.wantContent("elsewhere", "KEY=NEVER-SEEN")

	s.Files(map[string]string{"swap.sh": "mv sub old && mv ready sub"})
	waiting := exec.Command("bash", "-c", inSameRun("timeout 20 sh swap.sh"))
	waiting.Dir, waiting.Env = s.Project, s.Env
	must(t, waiting.Start())
	s.Hook("claude", event("PostToolUse"))
	must(t, waiting.Wait())
	s.wantContent("sub/a", "KEY=NEVER-SEEN")
}

// uvx, which starts the fetch server for most people, fails if it cannot write there.
func TestUvsToolsCanBeWrittenInsideOnly(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	s.Files(map[string]string{"uvx.sh": "mkdir -p ~/.local/share/uv/tools && touch ~/.local/share/uv/tools/.lock"})
	wantText(t, s.joined("sh uvx.sh"), "status 0")
	if _, err := os.Stat(filepath.Join(s.Dirs.User, ".local/share/uv/tools/.lock")); err == nil {
		t.Error("the file reached the real directory")
	}
}

func TestAnApprovalReachesItsCommandAlone(t *testing.T) {
	s := containedUser(t, "filesystem/~/notes.txt ---- r---")
	if s == nil {
		return
	}
	testkit.Files(t, s.Dirs.User, map[string]string{"notes.txt": "PRIVATE"})
	s.Files(map[string]string{"peek.sh": "cat ~/notes.txt"})
	approved := s.rewrittenBy("cat ~/notes.txt", "ask")
	wantNoText(t, s.joined("sh peek.sh"), "PRIVATE")
	wantText(t, s.output("bash", "-c", approved), "PRIVATE")
	wantNoText(t, s.joined("sh peek.sh"), "PRIVATE")
}

func TestACommandThatNeverJoinedIsReported(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	after := func(command string) string {
		return s.Hook("copilot", s.shellPayload("copilot", command, object{"toolResult": object{}})).Text
	}
	s.joined("ls")
	wantNoText(t, after("ls"), "never joined")
	s.rewrittenBy("ls sub", "none")
	wantText(t, after("ls sub"), "never joined its sandbox")
	if outcomes := s.Audit("status"); len(outcomes) != 1 || outcomes[0]["status"] != "never-joined" {
		t.Errorf("the log has %v", outcomes)
	}
}

func TestWithoutItsKeeperACommandDoesNotRun(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	line := s.rewrittenBy("touch bare", "none")
	must(t, syscall.Kill(s.onlyKeeper(), syscall.SIGKILL))
	s.wantNoKeeper()
	wantText(t, s.output("bash", "-c", line), "sandbox", "status 125")
	wantText(t, s.joined("echo $WOMBAT_CONTAINED"), "1\nstatus 0")

	// A manifest that only this process can read rules a keeper out.
	hook := s.Command("hook", "--agent", "copilot", "--manifest", "/dev/fd/3")
	hook.ExtraFiles = []*os.File{testkit.Must(os.Open(s.Dirs.Manifest()))}
	s.beginHook(hook, s.shellPayload("copilot", "touch bare", object{"sessionId": "alone"}))().Want(t, "deny", "no keeper runs")
	if _, err := os.Stat(filepath.Join(s.Project, "bare")); err == nil {
		t.Error("the command ran")
	}
}

// sandboxes returns the numbers of the keeper's children, each of which is a sandbox's first process.
func (s *scratch) sandboxes() (children []string) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", s.onlyKeeper()))
	for _, list := range lists {
		text, _ := os.ReadFile(list) // a thread may end
		children = append(children, strings.Fields(string(text))...)
	}
	return children
}

// promptPayload is what Copilot CLI sends before a prompt goes to the model.
func (s *scratch) promptPayload() string {
	return encode(s.t, object{"sessionId": "run", "cwd": s.Project, "prompt": "run the tests"})
}

func TestASandboxStartsWithThePromptAndStillHidesWhatComesLater(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	s.Hook("copilot", s.promptPayload())
	eventually(t, "a sandbox starts", func() bool { return len(s.sandboxes()) == 1 })
	ahead := s.sandboxes()
	s.Files(map[string]string{"sub/.env": "KEY=NEVER-SEEN", "test.sh": "cat .env sub/.env; echo ran"})
	if out := s.joined("sh test.sh"); !strings.Contains(out, "ran\n") || strings.Contains(out, "NEVER-SEEN") {
		t.Error(out)
	}
	if now := s.sandboxes(); !slices.Equal(now, ahead) {
		t.Errorf("the command ran in the sandboxes %v, and not in %v", now, ahead)
	}
}

func TestASandboxThatWasKilledIsReplaced(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	s.joined("true")
	children := s.sandboxes()
	if len(children) != 1 {
		t.Fatalf("the keeper's children are %v", children)
	}
	must(t, syscall.Kill(testkit.Must(strconv.Atoi(children[0])), syscall.SIGKILL))
	eventually(t, "a command runs again", func() bool { return s.joined("echo $WOMBAT_CONTAINED") == "1\nstatus 0" })
}

func TestAManifestOutranksTheSettingOnContainment(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	s.Config(object{"contain": false, "dashboard": "off"})
	explain := []string{"explain", "--tool", "native__Bash", "--args", `{"command": "python3 -c 1"}`}
	wantText(t, s.Run(explain...), "ask\n")
	text := testkit.Must(os.ReadFile(s.Dirs.Manifest()))
	must(t, os.WriteFile(s.Dirs.Manifest(), slices.Concat([]byte(`{"gateway": {"contain": true}, `), text[1:]), 0o600))
	wantText(t, s.Run(explain...), "allow\n", "contained: the command runs in the sandbox")
	wantText(t, s.Run(append(explain, "--agent", "cursor")...), "deny\n", "outside")
	wantText(t, s.joined("echo $WOMBAT_CONTAINED"), "1\nstatus 0")
	report, _, _ := s.Try("doctor")
	wantText(t, report, "sandbox: commands are contained")
}

func TestClaudeCodesShellContainsWhatNoHookSaw(t *testing.T) {
	s := containedUser(t, "outside/printenv --x-")
	if s == nil {
		return
	}
	testkit.Files(t, s.Dirs.User, map[string]string{".claude/settings.json": `{"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}`})
	s.Env = append(s.Env, "PATH=/usr/bin:/bin")
	s.Run("init", "--yes", "--keep-servers")
	shell, directoryFile := agents.ShellScripts(s.Dirs, "claude")[0], filepath.Join(s.Dirs.User, "claude-cwd")
	s.Env = append(s.Env, agents.ClaudeShellVariable+"="+shell)
	run := func(line string) string {
		return s.output(shell, "-c", "true && eval '"+line+"' < /dev/null && pwd -P >| "+directoryFile)
	}
	wantText(t, run("sh test.sh; cd sub"), "wombat: denied: this would read ./.env")
	wantText(t, string(testkit.Must(os.ReadFile(directoryFile))), filepath.Join(s.Project, "sub"))

	const leaves = "printenv WOMBAT_CONTAINED"
	s.Hook("claude", s.shellPayload("claude", leaves, nil)).Want(t, "allow")
	wantText(t, run(leaves), "status 1")
	wantText(t, run(leaves), "1\nstatus 0") // the leave was for one run

	s.Files(map[string]string{".claude/settings.local.json": `{"sandbox": {"enabled": true}}`})
	s.Hook("claude", s.shellPayload("claude", "ls", nil)).Want(t, "deny", "own sandbox is on")

	s.Run("init", "--yes", "--no-contain")
	wantText(t, string(testkit.Must(os.ReadFile(filepath.Join(s.Dirs.User, ".claude/settings.json")))), `"/bin/bash"`)
	wantText(t, s.Run("init"), "Nothing to change")
}

func TestCodexKeepsTheSandboxThatIsStricter(t *testing.T) {
	s := containedUser(t)
	if s == nil {
		return
	}
	testkit.Files(t, s.Dirs.User, map[string]string{".codex/rules/own.rules": `prefix_rule(pattern=["git", ["push"]], decision="prompt")`})
	answerIn := func(mode, command string) string {
		turn := func(mode string) string {
			return encode(t, object{"type": "turn_context", "payload": object{"sandbox_policy": object{"type": mode}}}) + "\n"
		}
		testkit.Files(t, s.Dirs.User, map[string]string{"rollout": turn("danger-full-access") + turn(mode) + strings.Repeat("{}\n", 100_000)})
		return s.Hook("codex", s.shellPayload("codex", command, object{"transcript_path": filepath.Join(s.Dirs.User, "rollout")})).Text
	}
	const staysUnderCodexsRules = `; exit\n`
	wantNoText(t, answerIn("read-only", "ls"), " join ")
	wantText(t, answerIn("workspace-write", "echo git"), " join ")
	wantNoText(t, answerIn("workspace-write", "echo git"), staysUnderCodexsRules)
	wantText(t, answerIn("workspace-write", "echo git 'push'"), staysUnderCodexsRules)
	wantText(t, answerIn("some-new-mode", "ls"), staysUnderCodexsRules)
}

func TestAContainedServer(t *testing.T) {
	s := containedUser(t, "tool/mock --x-", "env/*TOKEN ----")
	if s == nil {
		return
	}
	installAs(t, "testdata/mockserver", filepath.Join(s.Project, "server"))
	s.Servers(object{"mock": object{
		"command": "sh", "args": []string{"-c", `cat .env > seen; printenv OWN_TOKEN >> seen; exec ./server -tools a`},
		"env": object{"OWN_TOKEN": "given"}, "contain": true,
	}})
	s.Serve().Call("mock__a", object{}).WantOK(t)
	s.wantContent("seen", "given\n")
	s.Run("mcp", "test", "mock")
	wantNoText(t, string(testkit.Must(os.ReadFile(filepath.Join(s.Project, "seen")))), "NEVER-SEEN")
}

func TestARedirectGainsTheFetchServerNothing(t *testing.T) {
	testkit.Slow(t)
	testkit.Program(t, "mcp-server-fetch")
	s := containedUser(t)
	if s == nil {
		return
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/open/away" {
			http.Redirect(w, r, "/shut", http.StatusFound)
			return
		}
		fmt.Fprint(w, "<html><body><p>PAGE "+r.URL.Path+"</p></body></html>")
	}))
	defer site.Close()
	host := "web/" + strings.TrimPrefix(site.URL, "http://")
	s.Grants("filesystem/$PROJECT r---", host+"/open r---", host+"/asked ---- r---")
	client := s.Serve("--upstream", "fetch")
	client.Call("fetch__fetch", object{"url": site.URL + "/open"}).WantOK(t, "PAGE /open")
	client.Call("fetch__fetch", object{"url": site.URL + "/open/away"}).WantFailure(t, "403")
	asked := client.Begin("fetch__fetch", object{"url": site.URL + "/asked"})
	s.Run("approve", s.awaitPending())
	client.Reply(asked).WantOK(t, "PAGE /asked") // without a second ask
}

func smallProgram(t testing.TB) string { return home.HookProgram(testkit.Binary(t, "cmd/wombat")) }
