package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/permission/resolve"
)

// Git's configuration, hooks and pointer files are protected, since they can make git run a program outside.
// Git itself has to write them in init, clone, worktree and push -u. Any program can claim to be git, so the broker
// goes by what is written: it lets through what cannot run anything, and asks about the rest.

// settleUnless is settle, but for a change that only a protection holds back, and that isHarmless.
func (c *call) settleUnless(isHarmless bool, t *target, ruling *gateway.Ruling) error {
	if isHarmless && c.mayGoUnasked(ruling) {
		return c.stillWaits()
	}
	return c.settle(t, ruling)
}

func (c *call) onlySteersGit(ruling *gateway.Ruling) bool {
	return ruling.OnlySteersGit() && c.mayGoUnasked(ruling)
}

// mayGoUnasked reports whether a change could be made without a person, were it not for a protection.
func (c *call) mayGoUnasked(ruling *gateway.Ruling) bool {
	return !c.plan.RestsOnPrivate(c.approved, ruling.Accesses()) && !c.options.Gateway.DryRun
}

func isSampleHook(name string) bool {
	return strings.HasSuffix(name, ".sample") && path.Base(path.Dir(name)) == "hooks"
}

// textFromGit returns what git would write to a new file: one of the two that tie a worktree to its repository,
// or the empty configuration that libgit2, as in cargo new, starts a repository with.
func (c *call) textFromGit(t *target) (text string, ok bool) {
	dir := path.Dir(t.path)
	if t.name == "config" {
		branches, err := os.ReadDir(dir + "/refs/heads")
		return "", path.Base(dir) == ".git" && err == nil && len(branches) == 0 && statAt(t.dir, "HEAD") == nil
	}
	if t.name == "commondir" {
		return "../..\n", path.Base(path.Dir(dir)) == "worktrees"
	}
	if t.name != ".git" {
		return "", false
	}
	// A worktree counts as the project, so a directory that already holds something must not become one.
	if held, err := os.ReadDir(dir); err != nil || len(held) > 0 || c.holdsProject(dir) {
		return "", false
	}
	// Git has just written the other direction, in the repository that the caller works in.
	cwd, err := c.pathOf(unix.AT_FDCWD)
	if err != nil {
		return "", false
	}
	common := c.git(cwd).Common
	entries, _ := os.ReadDir(common + "/worktrees")
	for _, entry := range entries {
		own := common + "/worktrees/" + entry.Name()
		back, _ := resolve.ReadFile(resolve.Disk, own+"/gitdir", unix.PathMax)
		if entry.IsDir() && strings.TrimSpace(string(back)) == t.path {
			return "gitdir: " + own + "\n", true
		}
	}
	return "", false
}

// writeForGit writes such a file itself, and gives the caller a descriptor that leads nowhere.
func (c *call) writeForGit(t *target, text string, flags int, mode uint32) error {
	if err := cmp.Or(c.stillWaits(), t.dirErr, c.takeUmask()); err != nil {
		return err
	}
	if t.info == nil {
		if err := writeAt(t.dir, t.name, text, unix.O_CREAT|unix.O_EXCL, mode&0o777); err != nil {
			return err
		}
		if err := c.made(t, statAt(t.dir, t.name)); err != nil {
			return err
		}
	}
	sink, err := unix.MemfdCreate("discarded", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return err
	}
	if t.name == "config" { // whatever the caller writes would be lost, so its writes must fail
		if _, err := unix.FcntlInt(uintptr(sink), unix.F_ADD_SEALS, unix.F_SEAL_GROW); err != nil {
			return errors.Join(err, unix.Close(sink))
		}
	}
	return c.give(sink, flags, false)
}

func writeAt(dir int, name, text string, flags int, mode uint32) error {
	fd, err := unix.Openat(dir, name, flags|unix.O_WRONLY|unix.O_CLOEXEC, mode)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
