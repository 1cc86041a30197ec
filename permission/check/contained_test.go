package check_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestCommandsUnderContainment(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux contains commands")
	}
	home := t.TempDir()
	project := filepath.Join(home, "app")
	testkit.Files(t, project, map[string]string{".env": "KEY=1", "main.go": "", "docker": "", "run.sh": ""})
	testkit.Check(t, exec.Command(testkit.Program(t, "git"), "init", "-q", project).Run())
	decide := func(manifest []byte, call resolve.Call, line string) string {
		parsed, err := permission.ParseManifest(manifest)
		testkit.Check(t, err)
		call.Server, call.Tool = resolve.Native, "Bash"
		call.Args, err = resolve.ArgsOf(map[string]string{"command": line})
		testkit.Check(t, err)
		result := check.New(check.Config{Manifest: parsed, FS: resolve.Disk, Home: home, Start: project}).Check(call)
		if result.Contained {
			return result.Verdict.String() + " inside"
		}
		return result.Verdict.String()
	}
	balanced, _ := preset.Get("balanced")
	strict, _ := preset.Get("strict")
	own := []byte(`{"version": "0.1", "sudo": {"enabled": true}, "grants": [
		{"resource": "filesystem/$PROJECT", "mode": "rwxd"}, {"resource": "shell/python3", "mode": "--x-"}]}`)
	trusting := []byte(`{"version": "0.1", "grants": [{"resource": "contained", "mode": "--x-"},
		{"resource": "shell", "mode": "----", "ask": "--x-"}, {"resource": "shell/*/deploy", "mode": "----", "ask": "--x-"},
		{"resource": "shell/mytool", "mode": "----"}, {"resource": "outside/adb", "mode": "--x-"}, {"resource": "shell/adb", "mode": "--x-"},
		{"resource": "shell/tracker/list", "mode": "--x-"},
		{"resource": "shell/node", "mode": "--x-"}, {"resource": "shell/node", "mode": "----", "when": {"options": ["-e"]}}]}`)

	for _, c := range []struct {
		manifest            []byte
		line, without, with string
	}{
		{balanced, `python3 -c 'print(1)'`, "ask", "allow inside"},
		{balanced, `cat "$(./run.sh)"`, "ask", "allow inside"},
		{balanced, `git status; cat "$(./run.sh)"`, "ask", "allow inside"},
		{balanced, `never-heard-of-it --all`, "ask", "allow inside"},
		{balanced, `grep -r KEY .`, "deny", "allow inside"},
		{balanced, `cat .env`, "deny", "deny inside"},
		{balanced, `cat ~/notes.txt`, "ask", "ask inside"},
		{balanced, `npm publish`, "ask", "ask inside"},
		{balanced, `git reset --hard`, "ask", "ask inside"},
		{balanced, `git show "$(./run.sh)"`, "deny", "deny inside"},
		{balanced, `git -c core.pager=./run.sh log`, "ask", "ask inside"},
		{balanced, `eval "$(./run.sh)"; git status`, "ask", "ask inside"},
		{balanced, `echo 'unclosed`, "ask", "ask inside"},
		{balanced, `docker ps | grep db`, "allow", "allow"},
		{balanced, `docker run alpine`, "ask", "ask"},
		{balanced, `docker ps; npm test`, "allow", "ask"},
		{balanced, `docker ps; git status`, "allow", "ask"},
		{balanced, `docker ps; sh run.sh`, "allow", "ask"},
		{balanced, `docker ps; grep -r KEY .`, "deny", "deny"},
		{balanced, `./docker ps`, "allow", "allow inside"},
		{strict, `never-heard-of-it`, "deny", "deny inside"},
		{strict, `cat "$(date)"`, "ask", "ask inside"},
		{own, `python3 -c 'print(1)'`, "ask", "ask inside"},
		{own, `never-heard-of-it`, "ask", "ask inside"},
		{trusting, `other build`, "ask", "allow inside"},
		{trusting, `other deploy`, "ask", "ask inside"},
		{trusting, `tracker purge`, "ask", "ask inside"},
		{trusting, `mytool`, "deny", "deny inside"},
		{trusting, `node -e 1`, "deny", "deny inside"},
		{trusting, `adb devices`, "allow", "allow"},
		{trusting, `tmux ls`, "ask", "deny"},
	} {
		without := decide(c.manifest, resolve.Call{Agent: "claude"}, c.line)
		with := decide(c.manifest, resolve.Call{Agent: "claude", Sandbox: resolve.Joins}, c.line)
		if without != c.without || with != c.with {
			t.Errorf("%s: got %q without a sandbox and %q with one, want %q and %q", c.line, without, with, c.without, c.with)
		}
	}

	cursor := resolve.Call{Agent: permission.AnyOf("cursor"), Sandbox: resolve.CannotJoin}
	planted := resolve.Call{Agent: "claude", Sandbox: resolve.Joins, Env: resolve.Env{"PATH=" + project + "/.venv/bin:/usr/bin"}}
	for _, c := range []struct {
		manifest   []byte
		call       resolve.Call
		line, want string
	}{
		{balanced, cursor, "npm test", "allow"},
		{balanced, cursor, "python3 -c 1", "ask"},
		{own, cursor, "python3 main.py", "ask"},
		{balanced, planted, "docker ps", "ask"},
	} {
		if got := decide(c.manifest, c.call, c.line); got != c.want {
			t.Errorf("%s by %s: got %q, want %q", c.line, c.call.Agent, got, c.want)
		}
	}
}
