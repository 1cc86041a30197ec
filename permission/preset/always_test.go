package preset_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// promptsWithAlways returns the percentage of calls that prompt, if each prompt that offers an "always" is answered
// with it. Those prompts count too. Each repository's calls start from the preset, as another person's would.
func promptsWithAlways(calls []recorded, home string, sandbox resolve.Sandbox) float64 {
	text, _ := preset.Get("balanced")
	manifests := map[string]*permission.Manifest{}
	var config check.Config
	var checker *check.Checker
	prompts := 0
	for _, r := range calls {
		if manifests[r.Source] == nil {
			manifests[r.Source] = must(permission.ParseManifest(text))
		}
		if start := filepath.Clean(r.Cwd); config.Manifest != manifests[r.Source] || config.Start != start {
			config = check.Config{Manifest: manifests[r.Source], FS: resolve.Disk, Home: home, Start: start}
			checker = check.New(config)
		}
		call := r.call()
		if call.Tool == "Bash" {
			call.Sandbox = sandbox
		}
		result := checker.Check(call)
		if result.Verdict != permission.Ask {
			continue
		}
		prompts++
		always := checker.Always(result)
		if always == nil {
			continue
		}
		for _, want := range always.Grants(false) {
			grant, _, err := manifests[r.Source].Widen(home, want)
			manifests[r.Source] = manifests[r.Source].With(must(grant, err))
		}
	}
	return 100 * float64(prompts) / float64(len(calls))
}

func TestRealCallsWithAlways(t *testing.T) {
	testkit.Slow(t)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux contains commands")
	}
	calls, home := recordedCalls(t)
	for sandbox, most := range map[resolve.Sandbox]float64{resolve.Joins: 2.5, resolve.NoSandbox: 3} {
		if percent := promptsWithAlways(calls, home, sandbox); !(percent <= most) {
			t.Errorf("contained: %t, %.1f%% prompt, want at most %.1f%%", sandbox == resolve.Joins, percent, most)
		}
	}
}

func BenchmarkRealCallsWithAlways(b *testing.B) {
	calls, home := recordedCalls(b)
	for name, sandbox := range map[string]resolve.Sandbox{"analysis": resolve.NoSandbox, "contained": resolve.Joins} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(promptsWithAlways(calls, home, sandbox), "%prompted")
			}
		})
	}
}
