package secret

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/testdata/testkit"
)

// However output is cut into pieces, it is redacted as it would be whole: from the left, the longest value first.
func TestRedactionDoesNotDependOnWhereOutputIsCut(t *testing.T) {
	home := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		long, short := rapid.StringMatching("[ab]{6,8}").Draw(t, "long"), rapid.StringMatching("[ab]{4,5}").Draw(t, "short")
		cfg := &config.Config{Secrets: map[string]config.Secret{"L": {Env: "L"}, "S": {Env: "S"}}}
		store := Open(cfg, home, home, []string{"L=" + long, "S=" + short})
		pieces := rapid.SliceOf(rapid.StringMatching("[abc]{0,9}")).Draw(t, "pieces")
		var got strings.Builder
		filter := store.Filter()
		for _, piece := range pieces {
			got.Write(filter([]byte(piece), false))
		}
		got.Write(filter(nil, true))
		want := strings.NewReplacer(long, Placeholder("L"), short, Placeholder("S")).Replace(strings.Join(pieces, ""))
		if got.String() != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}

func TestTheLatestValuesAreFoundInsideBase64(t *testing.T) {
	store := Open(&config.Config{Secrets: map[string]config.Secret{"KEY": {Env: "KEY"}}}, t.TempDir(), "", nil)
	value := func(n int) string { return fmt.Sprint("made-up-", n, "-for-this-test") }
	for n := range maxValues + 1 {
		store.remember(store.named("KEY"), value(n))
	}
	for n, user := range []string{"", "a:", "ab:", "abc:"} {
		redacted := store.Redact(base64.StdEncoding.EncodeToString([]byte(user + value(n))))
		if isDropped := n == 0; strings.Contains(redacted, Placeholder("KEY")) == isDropped {
			t.Errorf("value %d became %s", n, redacted)
		}
	}
}

func TestASecretsHosts(t *testing.T) {
	e := &entry{Secret: config.Secret{Hosts: []string{"a.test", "*.b.test", "localhost:8080", "[::1]"}}}
	for host, want := range map[string]bool{
		"a.test": true, "x.a.test": false, "x.y.b.test": true, "b.test": false, "xb.test": false, "localhost": false, "::1": true,
	} {
		if e.isFor(host, 443) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}

func TestACommandIsNeverTakenFromTheProject(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no sandbox")
	}
	home := testkit.Must(filepath.EvalSymlinks(t.TempDir()))
	for dir, script := range map[string]string{"project/bin": "exit 1", "bin": "echo made-up"} {
		testkit.Files(t, home, map[string]string{dir + "/token": "#!/bin/sh\n" + script})
		testkit.Check(t, os.Chmod(home+"/"+dir+"/token", 0o700))
	}
	testkit.Check(t, os.Symlink("project/bin", home+"/link"))
	cfg := &config.Config{Secrets: map[string]config.Secret{"KEY": {Command: "token"}}}
	path := fmt.Sprintf("PATH=project/bin:%[1]s/project/bin:%[1]s/link:%[1]s/bin", home)
	testkit.Check(t, Open(cfg, home, home+"/project", []string{path}).Test(t.Context(), "KEY"))
	// The same directory, as another worktree of the project.
	testkit.Check(t, Open(cfg, home, home+"/fix", []string{path}, home+"/project").Test(t.Context(), "KEY"))
}

func TestAValuePastItsLimitIsRefused(t *testing.T) {
	cfg := &config.Config{Secrets: map[string]config.Secret{"KEY": {Env: "KEY"}}}
	err := Open(cfg, t.TempDir(), "", []string{"KEY=" + strings.Repeat("x", maxValueBytes+1)}).Test(t.Context(), "KEY")
	if err == nil || !strings.Contains(err.Error(), "longer than 16 KiB") {
		t.Errorf("got %v", err)
	}
}

func TestTheUsersLoginsAreOfferedOnce(t *testing.T) {
	home := t.TempDir()
	testkit.Files(t, home, map[string]string{
		".config/gh/hosts.yml": "github.com:\n    oauth_token: made-up\n",
		".npmrc":               "registry=https://npm.test/\n//npm.test/:_authToken=made-up",
	})
	cfg := &config.Config{}
	cfg.Secrets = Offers(cfg, home, nil)
	const want = "map[GH_TOKEN:{  gh auth token --hostname github.com  0s [github.com api.github.com uploads.github.com] []} " +
		"NPM_SOURCE_TOKEN:{   https://npm.test/ 0s [npm.test] []}]"
	if got := fmt.Sprint(cfg.Secrets); got != want {
		t.Errorf("got %s", got)
	}
	testkit.Check(t, Open(cfg, home, home, nil).Test(t.Context(), "NPM_SOURCE_TOKEN"))
	if again := Offers(cfg, home, nil); len(again) > 0 {
		t.Errorf("offered again: %v", again)
	}
}

func TestADownloadWithoutAValueIsNotCopied(t *testing.T) {
	cfg := &config.Config{Secrets: map[string]config.Secret{"KEY": {Env: "KEY"}}}
	download := stream{redactor: Open(cfg, t.TempDir(), "", []string{"KEY=made-up-for-this-test"}).redactor()}
	piece := []byte(strings.Repeat("made-up? ", 1000))
	if passed := download.pass(piece, false); len(passed) != len(piece) || &passed[0] != &piece[0] {
		t.Errorf("%d of %d bytes passed, or were copied", len(passed), len(piece))
	}
}
