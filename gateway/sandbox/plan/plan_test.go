//go:build unix

package plan

import (
	"io/fs"
	"net"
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

// planFor plans for a home directory with some files, under grants that are written "PATH MODE [ASK]".
func planFor(t *testing.T, disk resolve.FS, files []string, grants ...string) (p *Plan, home string) {
	home = testkit.Must(filepath.EvalSymlinks(testkit.Must(os.MkdirTemp("", "plan"))))
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	for _, name := range append(files, "p/.git/HEAD") {
		testkit.Files(t, home, map[string]string{name: ""})
	}
	manifest := &permission.Manifest{Version: permission.Version}
	for _, grant := range grants {
		words := append(strings.Fields(grant), "----")
		mode, ask := testkit.Must(permission.ParseMode(words[1])), testkit.Must(permission.ParseMode(words[2]))
		manifest.Grants = append(manifest.Grants, permission.Grant{Resource: "filesystem/" + words[0], Mode: mode, Ask: ask})
	}
	checker := check.New(check.Config{Manifest: manifest, FS: resolve.Disk, Home: home, Start: home + "/p"})
	return testkit.Must(New(checker, disk, Subject{})), home
}

func below(home string, mounts []Mount) (lines []string) {
	for _, m := range mounts {
		if rel, ok := strings.CutPrefix(m.Path, home+"/"); ok && m.Kind != Cache {
			lines = append(lines, rel+" "+string(m.Kind))
		}
	}
	return lines
}

func TestTreesAndMasks(t *testing.T) {
	files := []string{
		"p/a/.env", "p/a/b/text", "p/private/key", "p/private/shared/text", "p/data/text", ".npm/x", ".gitconfig", "notes",
		"docs/one/text", "docs/two/other", ".rustup/lib/.env", ".rustup/token",
	}
	p, home := planFor(t, resolve.Disk, files, "~ ---- rwxd", "$PROJECT rwxd", "**/.env ----", "$PROJECT/private ----",
		"$PROJECT/private/shared r---", "$PROJECT/data rw--", "~/docs/*/text r---", "~/.rustup/token ----")
	want := []string{
		".gitconfig readable", ".npm overlay", ".rustup runnable", ".rustup/token hidden", "docs/one/text readable",
		"p runnable", "p/data readable", "p/private hidden", "p/private/shared readable",
	}
	if got := below(home, p.Mounts); !slices.Equal(got, want) {
		t.Errorf("the outline is %q, want %q", got, want)
	}

	socket := testkit.Must(net.Listen("unix", home+"/p/a/b/socket"))
	defer socket.Close()
	scanner := Scanner{Plan: p, Enter: func(*Dir) {}}
	if got := below(home, testkit.Must(scanner.Scan())); !slices.Equal(got, []string{"p/a/.env hidden", "p/a/b/socket hidden"}) {
		t.Errorf("the masks are %q", got)
	}
}

func TestATreeThatNoPatternDividesIsSearchedOnlyForSockets(t *testing.T) {
	p, home := planFor(t, resolve.Disk, []string{"p/a/b/text"}, "$PROJECT rwxd")
	socket := testkit.Must(net.Listen("unix", home+"/p/a/b/socket"))
	defer socket.Close()
	for findSockets, want := range map[bool][]string{false: nil, true: {"p/a/b/socket hidden"}} {
		scanner := Scanner{Plan: p, Enter: func(*Dir) {}, FindSockets: findSockets}
		if got := below(home, testkit.Must(scanner.Scan())); !slices.Equal(got, want) {
			t.Errorf("with FindSockets %v, the masks are %q", findSockets, got)
		}
	}
}

// crowdedDisk has more entries in each directory named crowd than a search looks at.
type crowdedDisk struct{ resolve.FS }

func (d crowdedDisk) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := d.FS.ReadDir(name)
	if filepath.Base(name) == "crowd" {
		entries = slices.Repeat(entries, maxScanned+1)
	}
	return entries, err
}

func TestASearchThatCannotFinishIsAnError(t *testing.T) {
	testkit.Slow(t)
	p, _ := planFor(t, crowdedDisk{resolve.Disk}, []string{"p/crowd/file"}, "$PROJECT rwxd", "**/.env ----")
	scanner := Scanner{Plan: p, Enter: func(*Dir) {}}
	if _, err := scanner.Scan(); err == nil || !strings.Contains(err.Error(), "more than 3000000 files") {
		t.Errorf("got %v", err)
	}
}

func TestAPlanHoldsUntilSomethingThatItRestsOnChanges(t *testing.T) {
	for change, apply := range map[string]func(home string) error{
		"a denied directory arrives": func(home string) error { return os.Mkdir(home+"/p/private", 0o700) },
		"a pattern gains a match":    func(home string) error { return os.Mkdir(home+"/docs/two", 0o700) },
		"a file becomes a program":   func(home string) error { return os.Chmod(home+"/docs/one/text", 0o700) },
		"a granted file leaves":      func(home string) error { return os.Remove(home + "/docs/one/text") },
		"a granted file is replaced": func(home string) error { return os.Rename(home+"/notes", home+"/docs/one/text") },
		"a grant leads elsewhere":    func(home string) error { return os.Symlink("../docs", home+"/p/private") },
		"the project gains its own file": func(home string) error {
			return os.WriteFile(home+"/p/.wombat.json", []byte(`{"version": "0.1", "grants": []}`), 0o600)
		},
	} {
		p, home := planFor(t, resolve.Disk, []string{"docs/one/text", "notes"},
			"$PROJECT rwxd", "$PROJECT/private ----", "~/docs/*/text r---")
		testkit.Files(t, home, map[string]string{"p/src/main.go": "", "docs/one/text": "edited"})
		if !p.Holds(p.checker) {
			t.Fatal("ordinary work outdates the plan")
		}
		testkit.Check(t, apply(home))
		if p.Holds(p.checker) {
			t.Errorf("the plan still holds after %s", change)
		}
	}
}
