package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/jsonc"
	"github.com/wombat/wombat/testdata/testkit"
)

func dirsWith(t *testing.T, text string) home.Dirs {
	t.Helper()
	dir := t.TempDir()
	testkit.Files(t, dir, map[string]string{"config.json": text})
	return home.Dirs{User: "/home/u", Config: dir, State: dir}
}

func sample(t testing.TB) string {
	data, err := os.ReadFile(testkit.Root("testdata", "formats", "config-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestLoadReadsTheSampleHoweverItIsSaved(t *testing.T) {
	clean := sample(t)
	want, err := Load(dirsWith(t, clean))
	if err != nil {
		t.Fatal(err)
	}
	docs, files := want.Servers["docs"], want.Servers["filesystem"]
	if want.Manifest != filepath.FromSlash("/home/u/.config/wombat/permissions.json") || want.Approvals != ApprovalsQueue || want.ApprovalTimeout.Duration() != 2*time.Minute ||
		!want.Audit.MaskedArgs() || want.Dashboard != 7900 || docs.Mode() != permission.Read || docs.StartTimeout() != 30*time.Second ||
		docs.IsPinned() || docs.UsesOAuth() || files.Type != Stdio || files.Mode() != permission.Execute || !files.IsEnabled() {
		t.Errorf("got %+v", want)
	}
	for name, text := range map[string]string{
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"comments":     strings.Replace(clean, `"pin": false`, `"pin": false, /* x */`, 1) + "// end",
		"as typed":     strings.NewReplacer(`"queue"`, `" Queue"`, `"read"`, `"READ"`, `"2m"`, `"2 m"`, `7900`, `"7900"`, `"did:`, `" did:`, `"http"`, `"HTTP"`).Replace(clean),
	} {
		if got, err := Load(dirsWith(t, text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestOnlyTheDefaultWaitIsLongerForApprovers(t *testing.T) {
	waits := map[string]time.Duration{`{}`: 10 * time.Minute, `{"approval_timeout": "50s"}`: 50 * time.Second}
	for text, want := range waits {
		c, err := Load(dirsWith(t, text))
		if err != nil || c.AskTimeout(true) != want || c.AskTimeout(false) != 50*time.Second {
			t.Errorf("%s: got %+v, %v", text, c, err)
		}
	}
}

func TestDefaults(t *testing.T) {
	for _, dirs := range []home.Dirs{{Config: t.TempDir()}, dirsWith(t, "\uFEFF\r\n"), dirsWith(t, "{}")} {
		c, err := Load(dirs)
		if err != nil || c.Approvals != ApprovalsAuto || c.ApprovalTimeout.Duration() != 50*time.Second || c.Dashboard != 7842 || c.Audit.MaskedArgs() {
			t.Errorf("got %+v, %v", c, err)
		}
	}
	dirs := dirsWith(t, `{"manifest": "team.json", "dashboard": "off"}`)
	if c, err := Load(dirs); err != nil || c.Manifest != filepath.Join(dirs.Config, "team.json") || c.Dashboard != DashboardOff {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestFaultsNameTheKeyAndTheLine(t *testing.T) {
	server := func(keys string) string { return `"mcp_servers": {"s": {` + keys + `}}` }
	for text, want := range map[string]string{
		`"aprovals": "deny"`:                                     `(aprovals): unknown key "aprovals"; the nearest known key is "approvals"`,
		`"approvals": "allow"`:                                   `(approvals): "allow" is not one of auto, queue, deny`,
		`"approval_timeout": "1h"`:                               `(approval_timeout): 1h is more than 14m`,
		`"approval_timeout": 0`:                                  `(approval_timeout): nobody can answer`,
		`"approval_timeout": -1`:                                 `(approval_timeout): "-1" is not a duration`,
		`"dry_run": "yes"`:                                       `(dry_run): expected true or false`,
		`"dashboard": 70000`:                                     `(dashboard): "70000" is neither a port nor off`,
		`"version": 2`:                                           `(version): this program reads version 1, not 2`,
		`"token": "a.b", "manifest": "m"`:                        `(manifest): only one of`,
		`"audit": {"keep": 90}`:                                  `(audit/keep): 1m30s is less than a day`,
		`"audit": {"args": "all"}`:                               `(audit/args): "all" is not one of`,
		`"trust": [{"root": "z6Mk"}]`:                            `(trust/0/root): a root starts with did:key:`,
		`"mcp_servers": {"a__b": {}}`:                            `(mcp_servers/a__b): the name "a__b" must not hold __`,
		`"mcp_servers": {"native": {}}`:                          `(mcp_servers/native): the name "native" stands for`,
		`"mcp_servers": {"../x": {}}`:                            `must start with a letter or digit`,
		server(``):                                               `(mcp_servers/s/command): a server needs a command or a url`,
		server(`"command": "x", "klass": "r"`):                   `the nearest known key is "class"`,
		server(`"command": "x", "class": "r"`):                   `(mcp_servers/s/class): "r" is not one of`,
		server(`"url": "http://example.com"`):                    `(mcp_servers/s/url): a server needs HTTPS`,
		server(`"url": "http://localhost.example.com"`):          `needs HTTPS`,
		server(`"url": "https://a.example", "command": "x"`):     `has a url and no command`,
		server(`"url": "https://a", "headers": {"A": "b\nc"}`):   `(mcp_servers/s/headers/A)`,
		server(`"url": "https://a", "oauth_redirect_url": "/x"`): `expected a loopback URL`,
	} {
		_, err := Load(dirsWith(t, "{\n\n"+text+"\n}"))
		if err == nil || !strings.Contains(err.Error(), "config.json: line 3 ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", text, err, want)
		}
	}
	if long := strings.Repeat("n", maxNameLength); CheckName(long) != nil || CheckName(long+"n") == nil {
		t.Error("names are not bounded at 64 characters")
	}
	if _, err := Load(dirsWith(t, strings.Repeat(" ", maxFileSize+1))); err == nil || !strings.Contains(err.Error(), "larger than 4 MiB") {
		t.Errorf("an oversized file: %v", err)
	}
}

func lookupIn(env map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := env[name]
		return value, ok
	}
}

func TestExpand(t *testing.T) {
	env := lookupIn(map[string]string{"KEY": "s3cr et/\"x", "EMPTY": "", "NESTED": "${KEY}", "PLAIN": "http://example.com/hunter2", "WOMBAT_TOKEN": "a.b"})
	s := Server{Command: "x", Args: []string{"${KEY}", "{env:KEY}", "${env:KEY}", "${NO:-a b}", "${EMPTY:-d}", "<${EMPTY}>", "${NESTED}", "$KEY {a}"}}
	e, err := s.Expand(env)
	if want := []string{`s3cr et/"x`, `s3cr et/"x`, `s3cr et/"x`, "a b", "d", "<>", "${KEY}", "$KEY {a}"}; err != nil || !reflect.DeepEqual(e.Args, want) || s.Args[0] != "${KEY}" {
		t.Fatalf("got %q, %v; the original is %q", e.Args, err, s.Args)
	}
	cause := fmt.Errorf(`%s %[1]q s3cr+et%%2F%%22x s3cr%%20et/%%22x: %w`, e.Args[0], os.ErrNotExist)
	if err := e.RedactError(cause); strings.Contains(err.Error(), "s3cr") || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("redacted to %v", err)
	}
	for want, s := range map[string]Server{
		"the variable NO is not set": {Command: "x", Env: map[string]string{"A": "${NO}"}},
		"Wombat's own variable":      {Command: "x", Args: []string{"${WOMBAT_TOKEN:-x}"}},
		"needs HTTPS":                {URL: "${PLAIN}"},
	} {
		if _, err := s.Expand(env); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestConcurrentEditsLoseNothing(t *testing.T) {
	dirs := dirsWith(t, "{\n  // mine\n}\n")
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			if err := Edit(dirs, func(doc *jsonc.Document, _ *Config) error {
				return doc.Set(Server{Command: "x"}, ServerPath(fmt.Sprint("s", i))...)
			}); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	text, _ := os.ReadFile(dirs.ConfigFile())
	if c, err := Load(dirs); err != nil || len(c.Servers) != 8 || !strings.Contains(string(text), "// mine") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestAnEditGivesUpOnAHeldLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dirs := dirsWith(t, "{}")
		start := time.Now()
		err := Edit(dirs, func(*jsonc.Document, *Config) error { return Set(dirs, "dry_run", "true") })
		if err == nil || !strings.Contains(err.Error(), "cannot lock") || time.Since(start) != 10*time.Second {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}

func TestAnEditCannotMakeTheFileTooLarge(t *testing.T) {
	full := "{}\n//" + strings.Repeat("x", 4<<20-6) + "\n"
	dirs := dirsWith(t, full)
	if err := Set(dirs, "dry_run", "true"); err == nil || !strings.Contains(err.Error(), "would be larger than 4 MiB") {
		t.Errorf("got %v", err)
	}
	if string(testkit.Must(os.ReadFile(dirs.ConfigFile()))) != full {
		t.Error("the file was changed")
	}
}

func TestABadEditLeavesTheFile(t *testing.T) {
	for before, value := range map[string]string{`{"approvals": "deny"}`: "maybe", `{"aprovals": 1}`: "deny", `{"approvals": `: "deny"} {
		dirs := dirsWith(t, before)
		err := Edit(dirs, func(doc *jsonc.Document, _ *Config) error { return doc.Set(value, "approvals") })
		if after, _ := os.ReadFile(dirs.ConfigFile()); err == nil || string(after) != before {
			t.Errorf("%s became %s, %v", before, after, err)
		}
	}
}

func TestReadServers(t *testing.T) {
	found, err := ReadServers([]byte(`{
		"history": "cut \ud83d", // other settings
		"mcpServers": {
			"My Files": {"command": "npx", "args": ["${workspaceFolder}"], "env": {"PORT": 80, "K": "${env:K}"}, "autoApprove": []},
			"events": {"url": "https://a.example/sse", "disabled": true},
			"gemini": {"httpUrl": "https://a.example/sse", "timeout": 5000, "headers": {"A": "Bearer $KEY", "B": "$KEY", "C": "pa$SWORD", "D": "$2a$10"}},
			"plain": {"url": "http://a.example/mcp"},
			"typed": {"command": "x", "args": "y"}
		},
		"mcp": {
			"allowed": ["x"],
			"local": {"type": "local", "command": ["bun", "x"], "environment": {"A": "{env:A}"}, "enabled": true},
			"login": {"type": "remote", "url": "https://b.example", "oauth": {"clientId": "c", "scope": "r w"}},
			"secret": {"type": "remote", "url": "https://b.example", "headers": {"K": "{file:k}"}}
		},
		"mcp_servers": {"own": {"url": "https://c.example", "class": "read", "oauth": false, "colour": 1}}
	}`))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{
		"My-Files": Server{Type: Stdio, Command: "npx", Args: []string{"."}, Env: map[string]string{"PORT": "80", "K": "${env:K}"}, Workers: true},
		"events":   Server{Type: SSE, URL: "https://a.example/sse", Enabled: new(false), Workers: true},
		"gemini": Server{Type: HTTP, URL: "https://a.example/sse", CallTimeout: Duration(5 * time.Second), Workers: true,
			Headers: map[string]string{"A": "Bearer ${KEY}", "B": "${KEY}", "C": "pa$SWORD", "D": "$2a$10"}},
		"plain":  "line 7 (mcpServers/plain): url: a server needs HTTPS",
		"typed":  "args has a value of the wrong type",
		"local":  Server{Type: Stdio, Command: "bun", Args: []string{"x"}, Env: map[string]string{"A": "{env:A}"}, Workers: true},
		"login":  Server{Type: HTTP, URL: "https://b.example", OAuthClientID: "c", OAuthScopes: []string{"r", "w"}, Workers: true},
		"secret": "only the other program expands {file:",
		"own":    Server{Type: HTTP, URL: "https://c.example", Class: "read", OAuth: new(false)},
	}
	if len(found) != len(want) || !reflect.DeepEqual(found[0].Dropped, []string{"autoApprove"}) {
		t.Errorf("found %+v", found)
	}
	for _, f := range found {
		if fault, ok := want[f.Name].(string); ok && (f.Err == nil || !strings.Contains(f.Err.Error(), fault)) || !ok && (f.Err != nil || !reflect.DeepEqual(f.Server, want[f.Name])) {
			t.Errorf("%s: got %+v, %v\nwant %+v", f.Name, f.Server, f.Err, want[f.Name])
		}
	}
}

// FuzzEdit checks that an edit of any valid file changes the one key and nothing else.
func FuzzEdit(f *testing.F) {
	f.Add(sample(f))
	f.Add("\uFEFF{\"dry_run\":false /* c */ ,\r\n} // end")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ReadServers([]byte(text))
		want, err := parse([]byte(text), home.Dirs{})
		if err != nil {
			return
		}
		doc, err := jsonc.Open([]byte(text))
		if err != nil || doc.Set(true, "dry_run") != nil {
			return
		}
		want.DryRun = true
		if got, err := parse(doc.Bytes(), home.Dirs{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q became %q: %v", text, doc.Bytes(), err)
		}
	})
}
