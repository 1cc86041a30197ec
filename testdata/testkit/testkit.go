// Package testkit finds and installs what Wombat's tests run against.
package testkit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Skip names what a test lacks. In CI a skip is a failure.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("cannot skip in CI: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Slow skips a test under `make quick`, because it takes long or has to install something.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// Stride is the step of a loop over many like cases: every one, or under `make quick` every eleventh.
func Stride() int {
	if testing.Short() {
		return 11
	}
	return 1
}

// Root returns a path inside the checkout.
func Root(elem ...string) string {
	return filepath.Join(append([]string{root}, elem...)...)
}

// root is found before any test changes directory.
var root = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "testdata", "testkit")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// environment and cache are read before any test sets HOME.
var (
	environment = os.Environ()
	cache, _    = os.UserCacheDir()
)

// Shared returns a path in the folder of third-party test data beside the
// checkout, and skips the test if it is not there.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := Root(append([]string{"..", "shared"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		Skip(t, "third-party test data is missing: %s", path)
	}
	return path
}

// Program returns the path of a program on PATH, and skips the test if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, "%s is not on PATH", name)
	}
	return path
}

// Binary builds a main package of the checkout, such as "cmd/wombat", and returns the program's path.
func Binary(t testing.TB, pkg string) string {
	t.Helper()
	if offlineBinaries != "" {
		return filepath.Join(offlineBinaries, filepath.Base(pkg))
	}
	flags, packages := []string{"build", "-ldflags=-w"}, []string{"./" + pkg} // debug data doubles the time to link
	if racing && strings.HasPrefix(pkg, "cmd/") {
		flags = append(flags, "-race")
	}
	if pkg == "cmd/wombat" { // it is installed with its hook
		packages = append(packages, "./cmd/wombat-hook")
	}
	dir := cacheDir("bin", fmt.Append(nil, root, racing))
	path := filepath.Join(dir, filepath.Base(pkg))
	build, _ := builds.LoadOrStore(pkg, sync.OnceValue(func() error {
		args := slices.Concat(flags, []string{"-o", dir + "/"}, packages)
		return exclusively(path, func() error { return run(root, "go", args...) })
	}))
	if err := build.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return path
}

var builds sync.Map

// Peers installs the npm packages pinned in testdata/peers/NAME and returns
// the directory that holds their node_modules.
func Peers(t testing.TB, name string) string {
	t.Helper()
	Slow(t)
	Program(t, "npm")
	source := Root("testdata", "peers", name)
	lock, err := os.ReadFile(filepath.Join(source, "package-lock.json"))
	if err != nil {
		t.Fatal(err)
	}
	dir := cacheDir("peers-"+name, lock)
	err = exclusively(dir, func() error {
		done := filepath.Join(dir, "installed")
		if _, err := os.Stat(done); err == nil {
			return nil
		}
		if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(source))); err != nil {
			return err
		}
		if err := run(dir, "npm", "ci", "--no-audit", "--no-fund"); err != nil {
			return err
		}
		return os.WriteFile(done, nil, 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Files creates files below dir from a map of relative path to content.
func Files(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func cacheDir(name string, key []byte) string {
	sum := sha256.Sum256(key)
	return filepath.Join(cache, "wombat-dev", fmt.Sprintf("%s-%x", name, sum[:6]))
}

// exclusively runs work while no other test process works on path.
func exclusively(path string, work func() error) error {
	lock := flock.New(path + ".lock")
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

func run(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, environment
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s in %s: %w\n%s", cmd, dir, err, out)
	}
	return nil
}
