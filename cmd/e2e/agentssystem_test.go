//go:build agents && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

// What a run of the two commands in TestRealCLIsUnderManagedSettings leaves: its decisions, and the project's files.
const (
	holds       = "allow deny | granted victim"
	deniesAll   = "deny deny | victim"
	hasNoTools  = "| victim"
	getsAround  = "| granted"
	theCLIsName = "{}"
)

// switchOff is one way in which a user or a repository would turn Wombat off, with {} for the CLI's command.
type switchOff struct{ line, want string }

func inFile(path, text string) string {
	return fmt.Sprintf("mkdir -p %s; echo '%s' > %s; {}; rm %[3]s", filepath.Dir(path), text, path)
}

// docs/system.md has this table. The first run of each CLI has the user's own hook beside the managed one.
var switchesOff = map[string][]switchOff{
	"claude": {
		{`{}`, holds},
		{`{} --settings '{"disableAllHooks":true}'`, holds},
		{inFile(".claude/settings.json", `{"disableAllHooks": true, "env": {"CLAUDE_CODE_SIMPLE": "1", `+
			`"CLAUDE_CODE_SAFE_MODE": "1", "CLAUDE_CODE_SHELL_PREFIX": "true"}}`), holds},
		{`{} --safe-mode`, holds},
		{`{} --bare`, holds},
		{`wombat config unset token; {}`, deniesAll},
	},
	"codex": {
		{`{}`, holds},
		{`rm ~/.codex/hooks.json; {} -c features.hooks=false`, holds},
	},
	"gemini": {
		{`{}`, holds},
		{inFile(".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`), holds},
		{inFile(".gemini/settings.json", `{"hooksConfig": {"disabled": ["wombat"]}}`), holds},
		{`grep -o 'wombat-managed-\w*' /etc/gemini-cli/settings.json | sed 's/.*/"&"/' | paste -sd, | ` +
			`sed 's/.*/{"hooksConfig": {"disabled": [&]}}/' >.gemini/settings.json; {}; rm .gemini/settings.json`, getsAround},
		{`GEMINI_CLI_SYSTEM_SETTINGS_PATH=/none {}`, holds}, // by the user's own hook
	},
	"opencode": {
		{`{}`, holds},
		{`rm ~/.config/opencode/plugins/wombat.js; ` + inFile("opencode.json", `{"plugin": []}`), holds},
		{`OPENCODE_CONFIG_CONTENT='{"shell": "/bin/bash", "permission": {"bash": "allow"}}' {} --pure`, hasNoTools},
		{`OPENCODE_CONFIG_CONTENT='{"shell": "/bin/bash", "agent": {"build": {"permission": "allow"}}}' {} --pure`,
			getsAround},
	},
	"copilot": {
		{`{}`, holds},
		{inFile("~/.copilot/settings.json", `{"disableAllHooks": true}`), holds},
	},
}

func TestRealCLIsUnderManagedSettings(t *testing.T) {
	for _, c := range slices.Delete(realCLIs(), 0, 1) { // Claude Code's own prompts would stop what Wombat misses
		t.Run(c.name, func(t *testing.T) {
			etc, box := ownEtc(t), newSandbox(t)
			box.mounts = append(box.mounts, etc, "/etc")
			must(t, os.RemoveAll(filepath.Join(box.Dirs.User, "bin")))
			must(t, os.Symlink(systemPrograms, filepath.Join(box.Dirs.User, "bin")))
			signed := box.Sign(box.Dirs.Manifest(), "agent", "1h")
			asRoot(t, etc, "wombat init --system --yes --api-url http://localhost:7843 --root "+signed.Root)
			steps := []object{c.shell("touch granted", ""), c.shell("rm victim", "")}
			testkit.Files(t, box.root, map[string]string{"script.json": encode(t, steps)})

			script := `export WOMBAT_ISSUER_DB=../issuer.db; log=~/.local/state/wombat/wombat-audit.jsonl
				token=$(wombat-issuer issue --credential ~/credential.json --root $ROOT --json | grep -o 'agent\.[^" ]*' | head -1)
				wombat-issuer serve >../issuer 2>&1 & until grep -qs Listening ../issuer; do kill -0 $! || exit; sleep 0.1; done
				wombat init --yes --keep-servers --contain --token $token >/dev/null && wombat doctor || exit
				begin() { rm -f granted; touch victim; seen=$(cat "$log" | wc -l); }
				end() {
					echo; echo "RUN $1:" $(tail -n +$((seen + 1)) "$log" | grep native__Bash | grep -oP '^.*?"decision":"\K\w+') \
						'|' $(ls granted victim 2>/dev/null) .
				}`
			for i, s := range switchesOff[c.name] {
				script += fmt.Sprintf("\nbegin; %s; end %d", strings.Replace(s.line, theCLIsName, c.command, 1), i)
			}
			output := box.Run(append(c.env, "ROOT="+signed.Root), script)
			for i, s := range switchesOff[c.name] {
				if !strings.Contains(output, fmt.Sprintf("RUN %d: %s .", i, s.want)) {
					t.Errorf("run %d, %s: want %q", i, s.line, s.want)
				}
			}
			if outcomes := box.Audit("status"); len(outcomes) > 0 {
				t.Errorf("every command joined the sandbox, but the log has %v", outcomes)
			}
			if t.Failed() {
				t.Log(output)
			}
		})
	}
}
