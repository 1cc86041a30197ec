package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway/keeper"
	"github.com/wombat/wombat/testdata/testkit"
)

// BenchmarkContainedStart times `bash -c true` in turn with no sandbox, in Wombat's, in Anthropic's sandbox-runtime
// and in Codex's. Each hides **/.env. Wombat starts it in four ways:
//
//	run       `wombat run`, with nothing running before it, as the peers are started
//	first     an agent's first command with its hook, once the model has taken a second over the prompt
//	unwarned  the same with no prompt before it, so that it waits for the keeper and the sandbox to start
//	joining   a later command, apart from its hook, which runs with no sandbox too
func BenchmarkContainedStart(b *testing.B) {
	testkit.Program(b, "bwrap")
	testkit.Program(b, "socat")
	testkit.Program(b, "rg")
	peers := []string{"PEERS_AGENTS=" + os.Getenv("PEERS_AGENTS"), "PEERS_SANDBOXES=" + os.Getenv("PEERS_SANDBOXES")}
	if os.Getenv("PEERS_AGENTS") == "" { // in the second run there is no network to install them from
		peers = []string{"PEERS_AGENTS=" + testkit.Peers(b, "agents"), "PEERS_SANDBOXES=" + testkit.Peers(b, "sandboxes")}
	}
	if !testkit.Offline(b, testkit.Isolation{Binaries: []string{"cmd/wombat", "cmd/wombat-hook"}, Env: peers}) {
		return
	}
	for _, files := range []int{0, 100_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) { timeStarts(b, startProject(b, files)) })
	}
}

func startProject(b *testing.B, files int) *scratch {
	s := newScratch(b)
	b.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", s.Dirs.State).Run() })
	s.Config(object{"contain": true, "dashboard": "off"})
	s.Balanced()
	manifest := string(testkit.Must(os.ReadFile(s.Dirs.Manifest()))) // the machine's /tmp would be searched too
	must(b, os.WriteFile(s.Dirs.Manifest(), []byte(strings.Replace(manifest, `"filesystem/tmp"`, `"filesystem/scratch"`, 1)), 0o600))
	s.Files(map[string]string{".env": "KEY=NEVER-SEEN", "test.sh": "cat .env; echo ran"})
	for i := range files {
		dir := filepath.Join(s.Project, fmt.Sprint("package", i/1000), fmt.Sprint("part", i/10))
		if i%10 == 0 {
			must(b, os.MkdirAll(dir, 0o700))
		}
		must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint("file", i, ".go")), nil, 0o600))
	}
	testkit.Files(b, s.Dirs.User, map[string]string{
		".srt-settings.json": encode(b, object{
			"network":    object{"allowedDomains": []string{}, "deniedDomains": []string{}},
			"filesystem": object{"denyRead": []string{"**/.env"}, "allowWrite": []string{"."}, "denyWrite": []string{}},
		}),
		".codex/config.toml": `default_permissions = "bench"
[permissions.bench.filesystem]
":root" = "read"
":workspace_roots" = { "." = "write", "**/.env" = "deny" }
`,
	})
	return s
}

func timeStarts(b *testing.B, s *scratch) {
	triple := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-unknown-linux-musl"
	codex, _ := filepath.Glob(os.Getenv("PEERS_AGENTS") + "/node_modules/@openai/codex-linux-*/vendor/" + triple + "/*/codex")
	if len(codex) != 1 {
		b.Fatalf("Codex's own program, without its launcher, is not one of %q", codex)
	}
	ticket := ""
	hook := func(payload string) string {
		hook := exec.Command(smallProgram(b), "hook", "--agent", "copilot")
		hook.Dir, hook.Env = s.Project, s.Env
		return s.beginHook(hook, payload)().Text
	}
	decide := func(script string) {
		command, _, _ := strings.Cut(hook(s.shellPayload("copilot", script, nil)), "; exit")
		ticket = command[strings.LastIndexByte(command, ' ')+1:]
	}
	join := func(string) string { return s.output(smallProgram(b), "join", s.Dirs.KeepersDir(), ticket) }
	decideAndJoin := func(script string) string {
		decide(script)
		return join(script)
	}
	stopKeeper := func(string) {
		must(b, keeper.StopAll(s.Dirs))
		time.Sleep(100 * time.Millisecond) // the kernel takes the last sandbox down meanwhile
	}
	prompt := func(string) {
		stopKeeper("")
		hook(s.promptPayload())
		time.Sleep(time.Second)
	}
	nothing := func(string) {}
	ways := []struct {
		name   string
		before func(script string) // is not timed
		run    func(script string) string
	}{
		{"none", nothing, func(script string) string { return s.output("bash", "-c", script) }},
		{"unwarned", stopKeeper, decideAndJoin},
		{"first", prompt, decideAndJoin},
		{"joining", decide, join},
		{"run", stopKeeper, func(script string) string {
			return s.output(testkit.Binary(b, "cmd/wombat"), "run", "--", "bash", "-c", script)
		}},
		{"srt", stopKeeper, func(script string) string {
			return s.output(os.Getenv("PEERS_SANDBOXES")+"/node_modules/.bin/srt", "-c", script)
		}},
		{"codex", stopKeeper, func(script string) string { return s.output(codex[0], "sandbox", "--", "bash", "-c", script) }},
	}
	for _, way := range ways[1:] {
		way.before("sh test.sh")
		out := way.run("sh test.sh")
		if !strings.Contains(out, "ran\n") || strings.Contains(out, "NEVER-SEEN") {
			b.Fatalf("%s does not hide .env: %s", way.name, out)
		}
	}
	times := map[string][]float64{}
	const leastRounds = 8
	for len(times["none"]) < leastRounds || b.Loop() {
		for _, way := range ways {
			way.before("true")
			began := time.Now()
			wantText(b, way.run("true"), "status 0")
			times[way.name] = append(times[way.name], time.Since(began).Seconds()*1000)
		}
	}
	for name, all := range times {
		b.ReportMetric(testkit.Median(all), name+"-ms")
	}
}
