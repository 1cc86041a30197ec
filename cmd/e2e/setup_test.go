package e2e

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/testdata/testkit"
)

// awkwardHome needs quoting in every shell and file format.
const awkwardHome = `home o'dev "1"`

// existingSettings writes five CLIs' settings into a home directory, with server as their MCP server "filesystem".
func existingSettings(t testing.TB, user string, server ...string) {
	archive, err := txtar.ParseFile(testkit.Root("testdata", "agents", "settings.txtar"))
	must(t, err)
	fill := strings.NewReplacer("SERVER", encode(t, server[0]), "ARGS", strings.Trim(encode(t, server[1:]), "[]"))
	for _, file := range archive.Files {
		testkit.Files(t, user, map[string]string{file.Name: fill.Replace(string(file.Data))})
	}
}

// installProgram copies wombat into dir.
func installProgram(t testing.TB, dir string) string {
	installAs(t, "cmd/wombat-hook", filepath.Join(dir, "wombat-hook"))
	return installAs(t, "cmd/wombat", filepath.Join(dir, "wombat"))
}

func installAs(t testing.TB, pkg, path string) string {
	data, err := os.ReadFile(testkit.Binary(t, pkg))
	must(t, errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o755)))
	return path
}

// newcomer has existing settings, no agent CLI on PATH, and wombat inside an awkward home directory.
type newcomer struct {
	*scratch
	program string
}

func newNewcomer(t *testing.T) newcomer {
	s := newScratch(t)
	user := filepath.Join(filepath.Dir(s.Project), awkwardHome)
	s.Dirs.User, s.Dirs.Config, s.Dirs.State = user, filepath.Join(user, ".config", "wombat"), filepath.Join(user, ".local", "state", "wombat")
	bin := filepath.Join(user, "bin")
	program := filepath.Join(bin, "wombat")
	must(t, errors.Join(os.MkdirAll(bin, 0o700), os.Symlink(testkit.Program(t, "sh"), filepath.Join(bin, "sh"))))
	built := testkit.Binary(t, "cmd/wombat")
	if errors.Join(os.Link(built, program), os.Link(home.HookProgram(built), home.HookProgram(program))) != nil {
		installProgram(t, bin)
	}
	s.Env = []string{"HOME=" + user, "PATH=" + bin, testkit.WatchRaces(t)}
	existingSettings(t, user, testkit.Binary(t, "testdata/mockserver"), "-tools", "a")
	return newcomer{s, program}
}

// Expect runs the installed wombat, and returns all that it printed.
func (n newcomer) Expect(code int, args ...string) string {
	n.t.Helper()
	cmd := exec.Command(n.program, args...)
	cmd.Dir, cmd.Env = n.Project, n.Env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		n.t.Fatalf("wombat %s: %v, want exit %d\n%s", strings.Join(args, " "), err, code, out)
	}
	return string(out)
}

// Settings returns the text of each file in the home directory that is not Wombat's own.
func (n newcomer) Settings() map[string]string {
	files := map[string]string{}
	home := os.DirFS(n.Dirs.User)
	must(n.t, fs.WalkDir(home, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "bin" || path == ".config/wombat" || path == ".local" {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			data, err := fs.ReadFile(home, path)
			files[path] = string(data)
			return err
		}
		return nil
	}))
	return files
}

func (n newcomer) Replace(file, old, replacement string) {
	n.t.Helper()
	text := n.Settings()[file]
	wantText(n.t, text, old)
	testkit.Files(n.t, n.Dirs.User, map[string]string{file: strings.Replace(text, old, replacement, 1)})
}

func wantSameMeaning(t *testing.T, got, want map[string]string) {
	t.Helper()
	wantList(t, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))...)
	meaning := func(name, text string) (value any) {
		settings, err := agents.ParseSettings(name, []byte(text))
		must(t, errors.Join(err, json.Unmarshal([]byte(encode(t, settings)), &value)))
		return value
	}
	for name := range want {
		if !reflect.DeepEqual(meaning(name, got[name]), meaning(name, want[name])) {
			t.Errorf("%s was\n%s\nand is\n%s", name, want[name], got[name])
		}
	}
}

func TestInitThenDoctorThenUninstall(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	testkit.Files(t, n.Dirs.User, map[string]string{".cursor/mcp.json": "{}", ".gemini/config/hooks.json": `{"lint":{}}`})
	n.Replace(".gemini/settings.json", `"mcpServers"`, `"advanced": {"excludedEnvVars": ["NODE_OPTIONS"]}, "mcpServers"`)
	original := n.Settings()
	wantText(t, n.Expect(1, "doctor"), "fail  claude:", "fix: run `wombat init`")

	wantText(t, n.Expect(0, "init", "--dry-run", "--diff", "--yes"), "+++ ", "nothing was changed")
	wantText(t, n.Expect(1, "init"), "move filesystem behind Wombat", "--yes")
	wantText(t, n.Expect(0, "init", "--print"), `"grants"`, "// Codex, in ")
	if _, err := os.Stat(n.Dirs.Config); err == nil || !maps.Equal(n.Settings(), original) {
		t.Fatal("something was written without consent")
	}

	wantText(t, n.Expect(0, "init", "--yes"), `keeps its server "tracker"`, "The old files are in")
	installed := n.Settings()
	wantText(t, installed[".codex/config.toml"], "# my model", "# a local model", "# loopback", "trusted_hash", "HTTPS_PROXY")
	wantText(t, installed[".config/opencode/opencode.jsonc"], "// pinned")
	wantNoText(t, installed[".claude.json"]+installed[".codex/config.toml"]+installed[".copilot/mcp-config.json"], "filesystem")
	backups, _ := filepath.Glob(filepath.Join(n.Dirs.SecretsDir(), "backups", "*", ".codex", "config.toml"))
	if saved, _ := os.ReadFile(strings.Join(backups, "")); string(saved) != original[".codex/config.toml"] {
		t.Errorf("the backups are %q", backups)
	}

	report := n.Expect(0, "doctor")
	wantNoText(t, report, "fail ", "warn ")
	wantText(t, report, "server filesystem: it answers")
	if answering := strings.Count(report, " answers\n"); answering != len(agents.All("")) {
		t.Errorf("%d hooks answer:\n%s", answering, report)
	}
	if wantText(t, n.Expect(0, "init"), "Nothing to change"); !maps.Equal(n.Settings(), installed) {
		t.Error("a second run changed a file")
	}

	n.Expect(0, "uninstall", "--yes")
	wantSameMeaning(t, n.Settings(), original)
	wantNoText(t, n.Expect(0, "mcp", "list"), "filesystem")
	wantText(t, n.Expect(0, "uninstall"), "Nothing to change")
}

func TestInitFitsAScreenAndOffersToImport(t *testing.T) {
	t.Parallel()
	for flag, verdict := range map[string]string{"--yes": "ask", "--import": "allow"} {
		s := newScratch(t)
		testkit.Files(t, s.Dirs.User, map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Bash(docker build:*)"]}}`})
		out := s.Run("init", "--yes", "--no-contain", flag)
		wantText(t, out, "denies  reading .env", "change  ~/.claude/settings.json", "You have rules in")
		if lines := strings.Count(out, "\n"); lines > 40 {
			t.Errorf("%d lines:\n%s", lines, out)
		}
		s.Run("explain", "--tool", "native__Bash", "--args", `{"command": "docker build ."}`, "--expect", verdict)
	}
}

func TestDoctorFindsProtectionThatIsOff(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.Expect(0, "init", "--yes", "--keep-servers", "--no-contain")
	healthy := n.Settings()
	for _, c := range []struct{ file, old, new, want string }{
		{".claude/settings.json", `"hooks": {`, `"disableAllHooks": true, "hooks": {`, "disableAllHooks"},
		{".claude/settings.json", `"hooks": {`, `"env": {"CLAUDE_CODE_SAFE_MODE": "1"}, "hooks": {`, "SAFE_MODE"},
		{".claude/settings.json", `"onFailure": "block"`, `"onFailure": "continue"`, "if the hook crashes"},
		{".claude/settings.json", `--timeout 900"`, `--timeout 900 || true"`, "hides its exit code"},
		{".claude/settings.json", `"matcher": "*"`, `"matcher": "Bash"`, "every tool"},
		{".codex/hooks.json", `"timeout": 900`, `"timeout": 901`, "not trusted"},
		{".gemini/settings.json", "900000\n", "900\n", "timeout above"},
		{".gemini/settings.json", "900000\n", "120000\n", "timeout above"},
		{".copilot/hooks/wombat.json", "/bin/wombat", "/gone/wombat", "does not work"},
		{".config/opencode/plugins/wombat.js", "throw new Error(reason)", "return", "was edited"},
	} {
		n.Replace(c.file, c.old, c.new)
		wantText(t, n.Expect(1, "doctor"), c.want, "fix: ")
		if c.want != "disableAllHooks" && c.want != "SAFE_MODE" && c.want != "hides its exit code" {
			n.Expect(0, "init", "--yes", "--keep-servers", "--no-contain")
			n.Expect(0, "doctor")
		}
		testkit.Files(t, n.Dirs.User, healthy)
	}
	for _, mode := range []string{"CLAUDE_CODE_SAFE_MODE=yes", "CLAUDE_CODE_RESTRICTED=1"} {
		n.Env = append(n.Env, mode)
		wantText(t, n.Expect(1, "doctor"), "is set, which switches the hook off")
		n.Env = n.Env[:len(n.Env)-1]
	}
	testkit.Files(t, n.Dirs.User, map[string]string{".gemini/trustedFolders.json": encode(t, object{n.Project: "DO_NOT_TRUST"})})
	testkit.Files(t, n.Dirs.State, map[string]string{"state.db": strings.Repeat("not a database ", 100), "wombat-audit.jsonl": "{}\n"})
	wantText(t, n.Expect(1, "doctor"), "fail  gemini: ", "fail  state: ", "fail  audit log: ")
}

func TestDoctorPassesProtectionThatIsOn(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.Expect(0, "init", "--yes", "--keep-servers")
	testkit.Files(t, n.Dirs.User, map[string]string{
		".copilot/hooks/wombat.json": `{"version":1,"hooks":{"preToolUse":[{"matcher":"view","bash":"wombat hook --agent copilot"},{"bash":"wombat hook --agent copilot"}]}}`,
		".copilot/mcp-config.json":   "{}",
	})
	n.Replace(".gemini/settings.json", `"BASH_ENV"`, `"OTHER"`)
	wantText(t, n.Expect(0, "doctor"), "no shared notes", "may set BASH_ENV")
	n.Files(map[string]string{".claude/settings.json": `{"env":{"WOMBAT_HOME":"planted"}}`})
	wantText(t, n.Expect(1, "doctor"), "sets WOMBAT_HOME")
}

func TestInitKeepsAServerThatRulesName(t *testing.T) {
	t.Parallel()
	for file, text := range map[string]string{
		"project/.claude/settings.local.json": `{"permissions":{"deny":["mcp__filesystem__a"]}}`,
		"known/.claude/settings.json":         `{"hooks":{"PreToolUse":[{"matcher":"mcp__filesystem__.*"}]}}`,
		"project/.claude/agents/reader.md":    "---\ndisallowedTools: mcp__filesystem\n---\n",
		"project/.codex/config.toml":          "[mcp_servers.filesystem]\nenabled = false\n",
		"project/opencode.json":               `{"permission":{"filesystem_*":"deny"}}`,

		awkwardHome + "/.gemini/policies/a.toml": "[[rule]]\nmcpName = \"filesystem\"\ndecision = \"deny\"\n",
		awkwardHome + "/.copilot/settings.json":  `{"disabledMcpServers":["filesystem"]}`,
	} {
		n := newNewcomer(t)
		root := filepath.Dir(n.Project)
		n.Replace(".claude.json", `"numStartups":12`, `"projects":`+encode(t, object{filepath.Join(root, "known"): object{}}))
		testkit.Files(t, root, map[string]string{file: text})
		out := n.Expect(1, "init")
		wantText(t, out, filepath.Join(root, file)+" may name it")
		wantNoText(t, out, "move filesystem")
	}
}

func TestARuleStillHoldsForAServerThatWasMovedBefore(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.Expect(0, "init", "--yes")
	n.Files(map[string]string{".claude/settings.json": `{"permissions":{"deny":["mcp__filesystem__write_*"]}}`})
	wantText(t, n.Expect(0, "doctor"), `names the server "filesystem"`)
	for tool, want := range map[string]string{"write_file": "deny", "read_text_file": "none"} {
		hook := exec.Command(n.program, "hook", "--agent", "claude")
		hook.Dir, hook.Env = n.Project, n.Env
		n.beginHook(hook, n.toolPayload("claude", "mcp__wombat__filesystem__"+tool, object{"path": "a"}, nil))().Want(t, want)
	}
}

func TestInitWorksAroundBadFiles(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	const broken = `{"hooks": `
	settings, linked := filepath.Join(n.Dirs.User, ".claude", "settings.json"), filepath.Join(n.Dirs.User, "claude.json")
	must(t, errors.Join(os.Rename(settings, linked), os.Symlink(linked, settings), os.Chmod(linked, 0o640)))
	testkit.Files(t, n.Dirs.User, map[string]string{".gemini/settings.json": broken, ".copilot/mcp-config.json": "\uFEFF{\r\n  // none yet\r\n}\r\n"})

	wantText(t, n.Expect(1, "init", "--yes"), ".gemini/settings.json is left as it is: line ")
	files := n.Settings()
	wantText(t, files["claude.json"], "hook --agent claude")
	wantText(t, files[".copilot/mcp-config.json"], "\uFEFF{\r\n  // none yet\r\n  \"mcpServers\": {\r\n")
	link, _ := os.Lstat(settings)
	if target, _ := os.Stat(linked); files[".gemini/settings.json"] != broken || link.Mode()&fs.ModeSymlink == 0 || target.Mode().Perm() != 0o640 {
		t.Errorf("the broken file, the link or its target's mode changed: %q, %v, %v", files[".gemini/settings.json"], link.Mode(), target.Mode())
	}
}

func TestInitRefusesWhatWouldDenyEveryCall(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	original := n.Settings()
	wantText(t, n.Expect(1, "init", "--yes", "--token", "agent.secret"), "nothing was changed", "wombat trust")
	wantText(t, n.Expect(1, "init", "--yes", "--credential", "missing.json"), "nothing was changed")
	wantText(t, n.Expect(2, "init", "--yes", "--preset", "lax"), "balanced")
	wantText(t, n.Expect(2, "init", "--yes", "--refresh", "5m"), "needs a token")
	if !maps.Equal(n.Settings(), original) {
		t.Error("a file changed")
	}
}

func TestInitWithACredential(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	n.Files(map[string]string{"m.json": `{"version":"0.1","grants":[{"resource":"shell/make","mode":"--x-"}]}`})
	c := n.Sign("m.json", "agent", "2h")
	n.Run("trust", c.Root)
	n.Expect(0, "init", "--yes", "--credential", c.File)
	if _, err := os.Stat(n.Dirs.Manifest()); err == nil {
		t.Error("a local manifest was written")
	}
	wantText(t, n.Expect(0, "doctor"), " left; grants: 1", "roots trusted: 1")
	n.Hook("claude", n.shellPayload("claude", "make", nil)).Want(t, "allow")
}

func TestInitNamesAMovedHome(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	moved := filepath.Join(n.Project, "wombat home")
	n.Env = append(n.Env, "WOMBAT_HOME="+moved)
	n.Expect(0, "init", "--yes")
	files := n.Settings()
	wantText(t, files[".codex/hooks.json"], "--home '"+moved+"'")
	wantText(t, files[".codex/config.toml"], "WOMBAT_HOME")
	wantText(t, n.Expect(0, "init"), "Nothing to change")
}

// The real rulesync turns what init merged into hooks that the doctor accepts.
func TestInitThroughRulesync(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	const common = `{"version":1,"hooks":{"preToolUse":[{"command":"true mine"}]}}`
	testkit.Files(t, n.Dirs.User, map[string]string{".rulesync/hooks.json": common})
	wantText(t, n.Expect(0, "init", "--yes"), "hooks are off until rulesync is run")
	files := n.Settings()
	wantNoText(t, files[".claude/settings.json"], "hook --agent")
	wantText(t, files[".config/opencode/plugins/wombat.js"]+files[".claude.json"], "tool.execute.before", `"wombat"`)
	wantText(t, n.Expect(1, "doctor"), "fix: run `cd ~ && rulesync generate")

	rulesync := exec.Command(testkit.Program(t, "node"), filepath.Join(testkit.Peers(t, "setup"), "node_modules", ".bin", "rulesync"),
		"generate", "--global", "--features", "hooks", "--targets", "claudecode,codexcli,copilotcli")
	rulesync.Dir, rulesync.Env = n.Dirs.User, n.Env
	if out, err := rulesync.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wantText(t, n.Settings()[".claude/settings.json"], "hook --agent claude", "true mine")
	wantNoText(t, n.Expect(0, "init", "--yes"), "hooks are off")
	n.Expect(0, "doctor")

	n.Expect(0, "uninstall", "--yes")
	files = n.Settings()
	wantSameMeaning(t, map[string]string{"hooks.json": files[".rulesync/hooks.json"]}, map[string]string{"hooks.json": common})
	wantNoText(t, strings.Join(slices.Collect(maps.Values(files)), ""), "hook --agent")
}
