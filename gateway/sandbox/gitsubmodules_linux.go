package sandbox

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/permission/shell"
)

// A submodule has its repository below .git/modules, and two things tie that to its directory: a .git file there, and
// core.worktree in the repository. Git writes the .git file first, when the broker cannot yet tell where it should point.
// So the broker leaves that file empty, and fills it once git saves a core.worktree that leads to it.
// That setting is not kept. Git does without it, and through a link it could later send a checkout anywhere.

// isModule reports whether a directory is where git keeps a submodule's repository.
func isModule(dir string) bool {
	_, inside, _ := strings.Cut(dir, "/.git/")
	return strings.Contains("/"+inside, "/modules/")
}

// clonesSubmodule reports whether the caller says that it is git at this work. A false claim gains only an empty file.
func (c *call) clonesSubmodule() bool {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(int(c.thread)) + "/cmdline")
	_, repository, _ := strings.Cut(string(line), "\x00--separate-git-dir\x00")
	return isModule(repository) || strings.Contains(string(line), "\x00submodule--helper\x00")
}

// isEmptyPointer reports whether a file is a .git that this run made, and that is still to be filled.
func (c *call) isEmptyPointer(t *target) bool {
	return t.name == ".git" && t.is(unix.S_IFREG) && t.info.Size == 0 && c.created.has(t.info)
}

// isLinkProbe reports whether a new link is the one by which git learns that the disk has links.
// It leads no further than its own directory, so it is as good as a plain file.
func isLinkProbe(t *target, text string) bool {
	return isModule(t.path) && text == "testing" && len(t.name) == len("tXXXXXX") && t.name[0] == 't'
}

// tieModule fills the empty .git file that a new configuration's core.worktree leads to, and reports whether it did.
// It does so only if that configuration changes nothing else, so there is then nothing to save.
func (c *call) tieModule(module string, before, after shell.GitSettings) bool {
	const key = "core.worktree"
	others := slices.DeleteFunc(slices.Clone(after), func(setting shell.GitSetting) bool { return setting.Key == key })
	dir := path.Join(module, after.Get(key))
	back, _ := filepath.Rel(dir, module) // both are absolute
	// With .git in it, the way back leads to a protected place from wherever the directory is moved.
	if !isModule("/"+back) || !slices.Equal(before, after) && !slices.Equal(before, others) {
		return false
	}
	t, err := c.locateName(unix.AT_FDCWD, dir+"/.git", false)
	return err == nil && t.path == dir+"/.git" && c.isEmptyPointer(t) && !c.holdsProject(dir) &&
		writeAt(t.dir, t.name, "gitdir: "+back+"\n", unix.O_NOFOLLOW|unix.O_NONBLOCK, 0) == nil
}
