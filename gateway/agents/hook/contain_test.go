package hook

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestACommandWithNoSandboxIsToldWhatWouldHelp(t *testing.T) {
	for settings, advice := range map[string]string{
		`{}`:                "to do without the sandbox, run `wombat init --no-contain`",
		`{"contain": true}`: "to do without the sandbox, ask whoever writes or signs the manifest",
	} {
		user := t.TempDir()
		testkit.Files(t, user, map[string]string{
			"config.json":      `{"contain": true}`,
			"permissions.json": `{"version": "0.1", "umask": "rwxd", "grants": [], "gateway": ` + settings + `}`,
		})
		var stdout, stderr strings.Builder
		Run(t.Context(), Options{
			Agent: "claude", Env: resolve.Env{"HOME=" + user, "WOMBAT_HOME=" + user}, Dir: t.TempDir(), Started: time.Now(),
			Stdin:  strings.NewReader(`{"tool_name": "Bash", "tool_input": {"command": "ls"}}`),
			Stdout: &stdout, Stderr: &stderr, Runs: new(gateway.Runs), NoKeeper: errors.New("it cannot start"),
		})
		if !strings.Contains(stdout.String(), `"deny"`) || !strings.Contains(stdout.String(), advice) {
			t.Errorf("under %s, want %q:\n%s%s", settings, advice, &stdout, &stderr)
		}
	}
}
