package check_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

const (
	readTool  = "filesystem__read_text_file"
	writeTool = "filesystem__write_file"
	moveTool  = "filesystem__move_file"
)

func pathArg(path string) string { return fmt.Sprintf(`{"path":%q}`, path) }

func moveArgs(from, to string) string { return fmt.Sprintf(`{"source":%q,"destination":%q}`, from, to) }

func want(t *testing.T, result *check.Result, verdict permission.Verdict, text string) {
	t.Helper()
	if result.Verdict != verdict || !strings.Contains(result.Reason(), text) {
		t.Errorf("%s %s: want %s with %q, but %s", result.Call.Name(), result.Call.Args.JSON(), verdict, text, result.Reason())
	}
}

func TestProtectedPaths(t *testing.T) {
	w := world{
		Manifest: manifest("** rwxd", "web/localhost rwxd"),
		Files: map[string]string{
			".config/wombat/gateway.key": "", "dotfiles/claude.json": "{}", "project/.git/config": "", "project/.claude/settings.json": "{}",
			"project/staged/settings.json": "{}", "project/staged/hooks.json": "{}", "project/docs/a.md": "", "project/node_modules/p/.mcp.json": "",
			"other/.cursor/mcp.json": "", "other/.vscode/launch.json": "", ".local/bin/a": "",
			"project/bare/objects/a": "", "project/bare/refs/a": "", "project/half/refs/a": "", "project/half/config": "",
		},
		Links: map[string]string{".claude/settings.json": "../dotfiles/claude.json"},
	}
	config := w.layOut(t)
	config.Own.Logs = []string{w.home + "/audit.jsonl"}
	config.Own.ListensOn = func(port int) bool { return port == 7842 }
	config.Env = resolve.Env{"CODEX_HOME=" + w.home + "/cx"}
	checker := check.New(config)
	for _, c := range []struct {
		tool, args string
		verdict    permission.Verdict
	}{
		{readTool, pathArg("~/.config/wombat/gateway.key"), permission.Deny},
		{readTool, pathArg("~/.config/wombat/config.json"), permission.Deny},
		{readTool, pathArg("~/.config/wombat/permissions.json"), permission.Allow},
		{writeTool, pathArg("~/.local/state/wombat/new"), permission.Deny},
		{writeTool, pathArg("~/audit.jsonl.000000000001"), permission.Deny},
		{writeTool, pathArg("~/audit.jsonl.md"), permission.Allow},
		{writeTool, pathArg("~/dotfiles/claude.json"), permission.Deny},
		{writeTool, pathArg("~/cx/config.toml"), permission.Deny},
		{writeTool, pathArg("~/.claude/plans/a.md"), permission.Allow},
		{writeTool, pathArg("sub/.gemini/settings.json"), permission.Deny},
		{writeTool, pathArg("sub/my.mcp.json"), permission.Allow},
		{writeTool, pathArg("sub/.codex/fast.config.toml"), permission.Deny},
		{writeTool, pathArg("~/.claude/shell-snapshots/a.sh"), permission.Deny},
		{writeTool, pathArg("sub/.claude/skills/a/SKILL.md"), permission.Ask},
		{writeTool, pathArg("~/.claude/commands/a.md"), permission.Ask},
		{writeTool, pathArg("~/cx/agents/a.toml"), permission.Ask},
		{moveTool, moveArgs("docs", ".claude/skills"), permission.Ask},
		{writeTool, pathArg(".git/hooks/pre-commit"), permission.Ask},
		{writeTool, pathArg(".git/modules/lib/config"), permission.Ask},
		{writeTool, pathArg(".git/inner/.git"), permission.Ask},
		{writeTool, pathArg(".git/refs/inner/.git/config"), permission.Ask},
		{writeTool, pathArg("sub/.git"), permission.Ask},
		{writeTool, pathArg(".git/refs/heads/config"), permission.Allow},
		{writeTool, pathArg("~/.gitconfig"), permission.Ask},
		{writeTool, pathArg("bare/config"), permission.Ask},
		{writeTool, pathArg("bare/hooks/update"), permission.Ask},
		{writeTool, pathArg("bare/description"), permission.Allow},
		{writeTool, pathArg("half/objects"), permission.Ask},
		{writeTool, pathArg("half/objects/pack/a"), permission.Ask},
		{writeTool, pathArg("half/hooks/a.js"), permission.Allow},
		{writeTool, pathArg("docs/objects"), permission.Allow},
		{writeTool, pathArg("docs/commondir"), permission.Ask},
		{writeTool, pathArg(".husky/_/post-index-change"), permission.Ask},
		{moveTool, moveArgs(".claude", "old"), permission.Deny},
		{moveTool, moveArgs("~/.config", "~/old"), permission.Deny},
		{moveTool, moveArgs("~/dotfiles", "~/old"), permission.Deny},
		{moveTool, moveArgs("staged", ".codex"), permission.Deny},
		{moveTool, moveArgs("staged", "sub/.gemini"), permission.Deny},
		{moveTool, moveArgs("~/.local", "~/old"), permission.Deny},
		{moveTool, moveArgs("~/other", "~/old"), permission.Deny},
		{moveTool, moveArgs("~/other/.cursor", "~/old"), permission.Deny},
		{moveTool, moveArgs("~/other/.vscode", "~/old"), permission.Allow},
		{moveTool, moveArgs("docs", "manual"), permission.Allow},
		{moveTool, moveArgs("node_modules", "docs/node_modules"), permission.Allow},
		{moveTool, moveArgs("node_modules", "old"), permission.Ask},
		{"fetch__fetch", `{"url":"http://localhost:7842/api"}`, permission.Deny},
		{"fetch__fetch", `{"url":"http://localhost:3000/api"}`, permission.Allow},
	} {
		want(t, w.check(checker, "claude", c.tool, c.args), c.verdict, "")
	}
}

func TestOneCallCannotBringAWholeRepository(t *testing.T) {
	w := world{
		Manifest: manifest("** rwxd", "shell --x-"),
		Files:    map[string]string{"project/old/config": "", "project/new/a": ""}, Links: map[string]string{"project/link": "new"},
	}
	checker := check.New(w.layOut(t))
	for line, verdict := range map[string]permission.Verdict{
		"mkdir objects refs; touch config":                 permission.Ask,
		"touch new/hooks/update link/objects/a new/refs/a": permission.Ask,
		"mkdir -p old/objects/pack old/refs/heads":         permission.Ask,
		"mkdir objects refs; touch new/config":             permission.Allow,
		"mkdir old/objects; touch old/hooks/a.js":          permission.Allow,
	} {
		want(t, w.check(checker, "claude", "native__Bash", bashArgs(line)), verdict, "")
	}
}

func TestOnlyADirectoryBeforeTheSystemsCanReplaceItsPrograms(t *testing.T) {
	for searched, verdict := range map[string]permission.Verdict{
		".:/usr/bin": permission.Ask, "/usr/local/bin::/bin": permission.Ask,
		"/usr/bin:.": permission.Allow, "/usr/bin:/bin:": permission.Allow, "": permission.Allow,
	} {
		w := world{Manifest: manifest("** rwxd")}
		config := w.layOut(t)
		config.Env = resolve.Env{"PATH=" + searched}
		want(t, w.check(check.New(config), "claude", writeTool, pathArg("rg")), verdict, "")
	}
}

func TestGrantsAndLinks(t *testing.T) {
	w := world{
		Manifest: manifest("filesystem/$PROJECT rw--", "filesystem/~/tmp/a rw--", "filesystem/$PROJECT/cache rw--", "filesystem/$PROJECT/keys ----", "filesystem/**/.env ----"),
		Files:    map[string]string{"private/tmp/a": "", "secret/a": "", "project/vault/a": "", "project/values": "", "project/\u212aey/a": ""},
		Links: map[string]string{
			"tmp": "private/tmp", "project/cache": "../secret", "project/keys": "vault", "project/.env": "values", "project/settings": ".env",
			"project/dangling": "../secret/new", "project/loop": "loop", "project/cafe\u0301": "../secret",
		},
	}
	checker := check.New(w.layOut(t))
	for path, verdict := range map[string]permission.Verdict{
		"~/tmp/a":         permission.Allow, // the agent may not replace that link
		"~/private/tmp/a": permission.Allow,
		"cache/a":         permission.Deny, // it may replace this one
		"vault/a":         permission.Deny,
		"settings":        permission.Deny,
		"dangling":        permission.Deny,
		"loop":            permission.Deny,
		"caf\u00e9/a":     permission.Deny,
		"Key/a":           permission.Allow,
	} {
		want(t, w.check(checker, "claude", writeTool, pathArg(path)), verdict, "")
	}
}

// foldingDisk stands in for the default volumes of macOS and Windows.
type foldingDisk struct{ resolve.FS }

func (foldingDisk) FoldsCase(string) bool { return true }

func TestVolumeThatIgnoresCase(t *testing.T) {
	w := world{Manifest: manifest("filesystem/$PROJECT rw--", "filesystem/**/.env ----")}
	config := w.layOut(t)
	config.FS = foldingDisk{config.FS}
	checker := check.New(config)
	for path, verdict := range map[string]permission.Verdict{".ENV": permission.Deny, ".Claude/Settings.JSON": permission.Deny, "~/PROJECT/a": permission.Allow} {
		want(t, w.check(checker, "claude", writeTool, pathArg(path)), verdict, "")
	}
}

func TestProjectFileRestrictsFromWhenItIsSeen(t *testing.T) {
	w := world{Manifest: manifest("filesystem/$PROJECT rw--"), Files: map[string]string{"project/.git/HEAD": "", "project/sub/a": ""}}
	config := w.layOut(t)
	config.Start = filepath.Join(config.Start, "sub")
	checker := check.New(config)
	want(t, w.check(checker, "claude", writeTool, pathArg("../a")), permission.Allow, "")
	testkit.Files(t, w.home, map[string]string{"project/.wombat.json": string(manifest("filesystem/$PROJECT r---"))})
	want(t, w.check(checker, "claude", writeTool, pathArg("a")), permission.Deny, ".wombat.json: grant")
	testkit.Files(t, w.home, map[string]string{"project/.wombat.json": "{\n\"grnts\": []}"})
	want(t, w.check(checker, "claude", readTool, pathArg("a")), permission.Deny, `line 2 (grnts): unknown key`)
	testkit.Must(0, os.Remove(w.home+"/project/.wombat.json"))
	want(t, w.check(checker, "claude", writeTool, pathArg("a")), permission.Deny, "until the agent's session ends")
	want(t, w.check(check.New(config), "claude", writeTool, pathArg("a")), permission.Allow, "")

	// Each laxer text leaves the first in force, up to the limit on texts.
	for i := range 64 {
		testkit.Files(t, w.home, map[string]string{"project/.wombat.json": string(manifest()) + strings.Repeat(" ", i)})
		reason := "until the agent's session ends"
		if i == 63 {
			reason = "more than 64 versions"
		}
		want(t, w.check(checker, "claude", writeTool, pathArg("a")), permission.Deny, reason)
	}
}

func TestARepositoryAtHomeIsNoProject(t *testing.T) {
	w := world{Manifest: manifest("filesystem/$PROJECT rw--"), Files: map[string]string{".git/HEAD": ""}}
	config := w.layOut(t)
	want(t, w.check(check.New(config), "claude", readTool, pathArg("~/a")), permission.Deny, "")
	want(t, w.check(check.New(config), "claude", readTool, pathArg("a")), permission.Allow, "")
	config.Start = w.home
	want(t, w.check(check.New(config), "claude", readTool, pathArg("a")), permission.Deny, "")
}

func TestDenialSaysWhatToDo(t *testing.T) {
	w := world{Manifest: manifest("github/acme/api r---", "github/acme/api/feature/* rw--", "filesystem/$PROJECT rw-d", "filesystem/**/.env ----"), Files: map[string]string{"project/a/b/.env": ""}}
	checker := check.New(w.layOut(t))
	want(t, w.check(checker, "claude", "github__push_files", `{"owner":"acme","repo":"api","branch":"main"}`), permission.Deny,
		"hint: allowed instead: read here; write on github/acme/api/feature/*\nrule: write on github/acme/api/main (grant \"github/acme/api\" is r---)")
	want(t, w.check(checker, "claude", readTool, pathArg("/etc/hosts")), permission.Deny, "the umask is ----")
	want(t, w.check(checker, "claude", readTool, pathArg(".env")), permission.Deny, "hint: go on without it")
	want(t, w.check(checker, "claude", moveTool, moveArgs("a", "c")), permission.Deny, "./a/b/.env, which the call reaches inside ./a.")
}

func TestLoggableHidesWhatLiesBelowTheGrant(t *testing.T) {
	w := world{Manifest: manifest("web/a.com/hooks r---", "web/** r---")}
	checker := check.New(w.layOut(t))
	for url, logged := range map[string]string{"https://a.com/hooks/secret?k=v": "web/a.com/hooks", "https://b.com/secret": "web/b.com"} {
		if got := w.check(checker, "claude", "fetch__fetch", `{"url":"`+url+`"}`).Deciding().Loggable().String(); got != logged {
			t.Errorf("%s is logged as %s", url, got)
		}
	}
}

func TestOffer(t *testing.T) {
	w := world{Manifest: manifest("filesystem/$PROJECT r---", "github/a/b rw--", "tool/github/merge_pull_request ----", "tool/wiki --x-", "tool/wiki/purge ---- --x-", "web rwxd", "memory r---")}
	w.Files = map[string]string{"project/.wombat.json": string(manifest("tool/wiki/edit ----", "memory/payroll ----"))}
	checker := check.New(w.layOut(t))
	for tool, offered := range map[string]string{
		readTool: "[read] allow deny", writeTool: "[write] deny deny", "github__push_files": "[write] allow deny", "github__merge_pull_request": "[write] deny deny",
		"playwright__browser_run_code_unsafe": "[exec] ask ask", "memory__open_nodes": "[read] allow deny", "wiki__edit": "[exec] deny deny",
		"wiki__get": "[exec] allow allow", "wiki__purge": "[exec] ask ask", "other__get": "[exec] deny deny",
	} {
		offer := checker.Offer(testkit.Must(resolve.NewCall(tool, nil)))
		if got := fmt.Sprint(offer.Label(), " ", offer.Best, " ", offer.Worst); got != offered {
			t.Errorf("%s: got %s, want %s", tool, got, offered)
		}
	}
}

func TestGrantsHoldAsTheirAuthorsSpellThem(t *testing.T) {
	w := world{Manifest: manifest("slack/#dev rw--", "memory rw--", "memory/hr/* ----", "memory/a/b/** ----")}
	checker := check.New(w.layOut(t))
	want(t, w.check(checker, "claude", "slack__slack_post_message", `{"channel_id":"#dev"}`), permission.Allow, "")
	for name, verdict := range map[string]permission.Verdict{"hr/pay": permission.Deny, "a/b": permission.Deny, "hr": permission.Allow, "a/c": permission.Allow} {
		want(t, w.check(checker, "claude", "memory__open_nodes", `{"names":["`+name+`"]}`), verdict, "")
	}
}

func TestWhatIsNotKnownSaysSo(t *testing.T) {
	w := world{Manifest: manifest("filesystem r---", "web/a.com r---")}
	checker := check.New(w.layOut(t))
	want(t, w.check(checker, "claude", "playwright__browser_snapshot", "{}"), permission.Deny, "navigate to its URL first")
	if _, err := os.Stat("/proc/self/cwd"); err == nil {
		want(t, w.check(checker, "claude", readTool, pathArg("/proc/self/cwd/a")), permission.Ask, "differs from one process")
		want(t, w.check(checker, "claude", readTool, pathArg("/proc/self/status")), permission.Allow, "")
	}
}

func TestLimitsOfACall(t *testing.T) {
	w := world{Manifest: manifest("** rwxd")}
	checker := check.New(w.layOut(t))
	want(t, w.check(checker, "claude", "memory__open_nodes", `{"names":["`+strings.Repeat("a", 64<<10)+`"]}`), permission.Deny, "longer than 65536 bytes")
	want(t, w.check(checker, "claude", "memory__open_nodes", `{"names":["a"`+strings.Repeat(`,"a"`, resolve.MaxAccesses)+`]}`), permission.Ask, "more than 50000")
	for levels, verdict := range map[int]permission.Verdict{128: permission.Allow, 129: permission.Deny} {
		want(t, w.check(checker, "claude", "wiki__edit", strings.Repeat(`{"a":`, levels)+"1"+strings.Repeat("}", levels)), verdict, "")
	}
}

// countingDisk counts listings, and can make one directory seem to hold a great many files.
type countingDisk struct {
	resolve.FS
	listings int
	repeat   int
}

func (d *countingDisk) ReadDir(path string) ([]fs.DirEntry, error) {
	d.listings++
	entries, err := d.FS.ReadDir(path)
	for range d.repeat {
		entries = append(entries, entries[0])
	}
	return entries, err
}

func TestWalksOnlyWhereAGrantCouldMatterAndStopsAtTheBound(t *testing.T) {
	w := world{Manifest: manifest("filesystem/$PROJECT rw-d", "filesystem/$PROJECT/big/*.key ----"), Files: map[string]string{"project/src/a": "", "project/big/a": ""}}
	config := w.layOut(t)
	disk := &countingDisk{FS: config.FS, repeat: 500_000}
	config.FS = disk
	checker := check.New(config)
	if want(t, w.check(checker, "claude", moveTool, moveArgs("src", "lib")), permission.Allow, ""); disk.listings != 0 {
		t.Errorf("listed %d directories", disk.listings)
	}
	want(t, w.check(checker, "claude", moveTool, moveArgs("big", "lib")), permission.Ask, "more than 500000 files")
}

func TestATreeListsOnlyAsManyAsksAsAPersonReads(t *testing.T) {
	w := world{Manifest: manifest("filesystem/$PROJECT rw-d", "filesystem/$PROJECT/src/*.key ---- rw-d"), Files: map[string]string{}}
	for i := range 30 {
		w.Files["project/src/"+strings.Repeat("a", i+1)+".key"] = ""
	}
	result := w.check(check.New(w.layOut(t)), "claude", moveTool, moveArgs("src", "lib"))
	if result.Verdict != permission.Ask || !slices.ContainsFunc(result.Accesses, func(a check.Access) bool { return strings.Contains(a.Why, "further files") }) {
		t.Errorf("got %s: %s", result.Verdict, result.Reason())
	}
}

type panicking struct{}

func (panicking) Resolve(*resolve.Scope, resolve.Call) error { panic("boom") }
func (panicking) Modes(string) (permission.Mode, bool)       { return permission.Read, true }

func TestAPanicIsADenial(t *testing.T) {
	w := world{Manifest: manifest("** rwxd")}
	config := w.layOut(t)
	config.Resolver = func(string) (resolve.Resolver, error) { return panicking{}, nil }
	want(t, w.check(check.New(config), "claude", "crm__get", "{}"), permission.Deny, "boom")
}

func BenchmarkCheck(b *testing.B) {
	w := world{Manifest: manifest("filesystem/$PROJECT rw--", "filesystem/**/.env ----"), Files: map[string]string{"project/src/a.go": ""}}
	checker := check.New(w.layOut(b))
	for _, tool := range []string{readTool, writeTool} {
		args := []byte(pathArg(w.home + "/project/src/a.go"))
		b.Run(tool, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				checker.Check(testkit.Must(resolve.NewCall(tool, args)))
			}
		})
	}
}
