package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/testdata/testkit"
)

// BenchmarkHookProcess times whole processes of the installed hook, audit line included, in turn with an empty Go program.
func BenchmarkHookProcess(b *testing.B) {
	const ordinary = "git status && cat README.md | head"
	project := func(b *testing.B, moreGrants int) (s *scratch, manifest string) {
		s = newScratch(b)
		s.Files(map[string]string{"README.md": "hello", ".gitignore": ".env\n", ".env": "KEY=1"})
		must(b, exec.Command(testkit.Program(b, "git"), "init", "-q", s.Project).Run())
		return s, s.Grants(append(repositoryGrants(moreGrants), "filesystem/$PROJECT/** rw--", "filesystem/**/.env ----",
			"shell/git/status --x-", "shell/cat --x-", "shell/head --x-", "shell/rg --x-")...)
	}
	for _, grants := range []int{10, 1000} {
		b.Run(fmt.Sprintf("grants=%d", grants), func(b *testing.B) {
			s, _ := project(b, grants-6)
			timeHook(b, s, ordinary)
		})
	}
	b.Run("balanced", func(b *testing.B) {
		s, manifest := project(b, 0)
		must(b, os.WriteFile(manifest, []byte(s.Run("init", "--print")), 0o600))
		timeHook(b, s, ordinary)
	})
	b.Run("credential", func(b *testing.B) {
		s, manifest := project(b, 4)
		c := s.Sign(manifest, "bench", "1h")
		timeHook(b, s, ordinary, "--credential", c.File, "--root", c.Root)
	})
	b.Run("rg,files=100000", func(b *testing.B) {
		s, _ := project(b, 4)
		for i := range 100_000 {
			dir := filepath.Join(s.Project, fmt.Sprint("package", i/5000), fmt.Sprint("part", i/20))
			if i%20 == 0 {
				must(b, os.MkdirAll(dir, 0o700))
			}
			must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint("file", i, ".go")), nil, 0o600))
		}
		timeHook(b, s, "rg TODO")
	})
}

func timeHook(b *testing.B, s *scratch, command string, flags ...string) {
	payload := s.shellPayload("claude", command, nil)
	s.Hook("claude", payload, flags...).Want(b, "allow") // the first call of a run pins it
	small := home.HookProgram(testkit.Binary(b, "cmd/wombat"))
	besideEmpty(b, s, append([]string{small, "hook", "--agent", "claude"}, flags...), payload, `"allow"`)
}

// besideEmpty runs a command and an empty Go program in turn, and reports their medians.
func besideEmpty(b *testing.B, s *scratch, command []string, input, want string) {
	empty := testkit.Binary(b, "testdata/empty")
	run := func(cmd *exec.Cmd) (milliseconds float64, answer []byte) {
		cmd.Dir, cmd.Env, cmd.Stdin = s.Project, s.Env, strings.NewReader(input)
		start := time.Now()
		answer, err := cmd.Output()
		must(b, err)
		return time.Since(start).Seconds() * 1000, answer
	}
	var ours, floor []float64
	for b.Loop() {
		took, answer := run(exec.Command(command[0], command[1:]...))
		wantText(b, string(answer), want)
		least, _ := run(exec.Command(empty))
		ours, floor = append(ours, took), append(floor, least)
	}
	b.ReportMetric(testkit.Median(ours), "ms")
	b.ReportMetric(testkit.Median(floor), "empty-ms")
	b.ReportMetric(testkit.Median(ours)/testkit.Median(floor), "x-empty")
}
