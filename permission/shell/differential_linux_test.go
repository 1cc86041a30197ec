package shell_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

var (
	lineCount = flag.Int("lines", 250, "how many command lines to run in Bash")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// TestAgainstBash runs generated lines in Bash. For each file that a line really read, wrote or
// deleted, a manifest that forbids just that must deny the line, unless the line is unknown.
func TestAgainstBash(t *testing.T) {
	testkit.Program(t, "rg")
	pack := newWorld(t, map[string]string{"a.txt": "packed\n", "sub/new": "packed\n"}).run("tar cf - a.txt sub")
	lines, unknown, effects := *lineCount/testkit.Stride(), 0, 0
	for i := range lines {
		seed := *firstSeed + uint64(i)
		line := generate(rand.New(rand.NewPCG(seed, 0)))
		before, after := scratch(t, pack), scratch(t, pack)
		if accesses := must(before.checker().Resolve(bashCall(line))); hasUnknown(accesses) {
			unknown++
			continue
		}
		for _, effect := range after.observe(line) {
			effects++
			mode := strings.Replace("rwxd", effect.letter, "-", 1)
			if result := before.checker("filesystem/$PROJECT/" + effect.name + " " + mode).Check(bashCall(line)); result.Verdict == permission.Allow {
				t.Errorf("seed %d: %s on %s was not predicted for\n%s", seed, effect.letter, effect.name, line)
			}
		}
	}
	t.Logf("%d lines, %d of them unknown; %d effects observed", lines, unknown, effects)
	if unknown*5 > lines || effects < lines {
		t.Errorf("too little was compared: %d lines are unknown, and %d effects were observed", unknown, effects)
	}
}

func hasUnknown(accesses []resolve.Access) bool {
	for _, access := range accesses {
		if access.Unknown != "" {
			return true
		}
	}
	return false
}

func scratch(t *testing.T, pack string) world {
	files := map[string]string{"pack.tar": pack, "fix.patch": "--- a/b.txt\n+++ b/b.txt\n@@ -1 +1 @@\n-b.txt\n+new\n"}
	for _, name := range []string{"a.txt", "b.txt", ".hidden", "with space", "sub/c.txt", "sub/a.txt", "sub/deep/d.go", "other/e.go", "other/.hidden"} {
		files[name] = name + "\n"
	}
	w := newWorld(t, files)
	for name, target := range map[string]string{"link": "sub/c.txt", "dirlink": "sub/deep", "other/up": "../b.txt"} {
		must(0, os.Symlink(target, filepath.Join(w.project, name)))
	}
	return w
}

type effect struct{ letter, name string }

// observe runs a line, and returns what the kernel saw it read and what differs afterwards.
func (w world) observe(line string) []effect {
	before := w.snapshot()
	watcher := must(syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC))
	defer syscall.Close(watcher)
	watched := map[uint32]string{}
	for name := range before {
		watched[uint32(must(syscall.InotifyAddWatch(watcher, filepath.Join(w.project, name), syscall.IN_ACCESS|syscall.IN_DONT_FOLLOW)))] = name
	}
	// A line may fail. The limit on a file's size, in KiB, ends one that feeds a file to itself.
	_, _ = w.command("ulimit -f 64\n" + line).CombinedOutput()
	seen := map[effect]bool{}
	events := make([]byte, 1<<20)
	n, _ := syscall.Read(watcher, events)
	for at := 0; at < n; at += syscall.SizeofInotifyEvent {
		if binary.NativeEndian.Uint32(events[at+4:])&syscall.IN_ACCESS != 0 {
			seen[effect{"r", watched[binary.NativeEndian.Uint32(events[at:])]}] = true
		}
	}
	after := w.snapshot()
	for name, content := range after {
		seen[effect{"w", name}] = before[name] != content
	}
	for name := range before {
		seen[effect{"d", name}] = after[name] == ""
	}
	var effects []effect
	for e, happened := range seen {
		if happened {
			effects = append(effects, e)
		}
	}
	return effects
}

// snapshot describes each file and link in the project.
func (w world) snapshot() map[string]string {
	files := map[string]string{}
	must(0, filepath.WalkDir(w.project, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, notLink := os.Readlink(path)
		if notLink != nil {
			content = string(must(os.ReadFile(path)))
		}
		files[must(filepath.Rel(w.project, path))] = fmt.Sprint(must(entry.Info()).Mode(), content)
		return nil
	}))
	return files
}
