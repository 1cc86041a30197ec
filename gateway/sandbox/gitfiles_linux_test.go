package sandbox

import (
	"regexp"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission/shell"
)

// FuzzHarmlessGitSetting looks for a name of a branch or a remote that makes a setting which runs a program pass.
func FuzzHarmlessGitSetting(f *testing.F) {
	f.Add("remote.origin.url", "https://example.test/app") // one that passes
	f.Add("remote.a.url.uploadpack", "./run")
	f.Add("remote.a.b.url", "ext::./run")
	f.Add("submodule.a.update", "!./run")
	f.Add("branch.*.remote", "planted")
	f.Add("core.hookspath", ".husky/../mine")
	f.Add("includeif.user.name.path", "mine")
	runs := regexp.MustCompile(`^(alias|include|includeif|filter|diff|merge|credential|url)\.|` +
		`\.(uploadpack|receivepack|vcs|proxy|pushurl|pushremote|fsmonitor|sshcommand|pager|editor|worktree)$`)
	f.Fuzz(func(t *testing.T, key, value string) {
		if !(&Sandbox{usesHusky: true}).isHarmless(shell.GitSetting{Key: key, Value: value}, true, map[string]bool{".": true}) {
			return
		}
		leadsAway := strings.HasSuffix(key, ".url") && strings.HasPrefix(value, "ext::") ||
			strings.HasSuffix(key, ".remote") && value != "." ||
			strings.HasSuffix(key, ".update") && strings.HasPrefix(value, "!") ||
			key == "core.hookspath" && strings.Contains(value, "..")
		if runs.MatchString(key) || leadsAway {
			t.Errorf("%s = %q passes as harmless", key, value)
		}
	})
}
