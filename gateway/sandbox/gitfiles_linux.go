package sandbox

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// Git's configuration, hooks and pointer files are protected, since they can make git run a program outside.
// Git itself has to write them in init, clone, worktree and push -u. Any program can claim to be git, so the broker
// goes by what is written: it lets through what cannot run anything, and asks about the rest.

// maxGitConfig bounds a configuration that is compared without asking.
const maxGitConfig = 1 << 20

// settleUnless is settle, but for a change that only git's protection holds back and that isInert.
func (c *call) settleUnless(isInert bool, t *target, ruling *gateway.Ruling) error {
	if isInert && c.onlySteersGit(ruling) {
		return c.stillWaits()
	}
	return c.settle(t, ruling)
}

func (c *call) onlySteersGit(ruling *gateway.Ruling) bool {
	return ruling.OnlySteersGit() && !c.plan.RestsOnPrivate(c.approved, ruling.Accesses()) && !c.options.Gateway.DryRun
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
		return "../..\n", strings.HasSuffix(path.Dir(dir), "/.git/worktrees")
	}
	if t.name != ".git" {
		return "", false
	}
	// A worktree counts as the project, so a directory that already holds something must not become one.
	if held, err := os.ReadDir(dir); err != nil || len(held) > 0 {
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
		if entry.IsDir() && path.Base(common) == ".git" && strings.TrimSpace(string(back)) == t.path && c.isGuarded(own) {
			return "gitdir: " + own + "\n", true
		}
	}
	return "", false
}

// isGuarded reports whether a directory is one in which no program can put a configuration for git.
func (c *call) isGuarded(dir string) bool {
	at, err := resolve.Locate(resolve.Disk, dir, false)
	ruling := c.options.Gateway.Peek(c.callFor(check.FileUse{Path: dir + "/config", Mode: "w"}))
	return err == nil && len(at.Links) == 0 && ruling.OnlySteersGit()
}

// writeForGit writes such a file itself, and gives the caller a descriptor that leads nowhere.
func (c *call) writeForGit(t *target, text string, flags int) error {
	if err := cmp.Or(c.stillWaits(), t.dirErr, c.takeUmask()); err != nil {
		return err
	}
	if err := writeNew(t.dir, t.name, text, 0o666); err != nil {
		return err
	}
	if err := c.made(t, statAt(t.dir, t.name)); err != nil {
		return err
	}
	sink, err := unix.MemfdCreate("discarded", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return err
	}
	if text == "" { // whatever the caller writes would be lost, so its writes must fail
		if _, err := unix.FcntlInt(uintptr(sink), unix.F_ADD_SEALS, unix.F_SEAL_GROW); err != nil {
			return errors.Join(err, unix.Close(sink))
		}
	}
	return c.give(sink, flags, false)
}

func writeNew(dir int, name, text string, mode uint32) error {
	fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, mode)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// saveGitConfig replaces a repository's configuration if all that changes is harmless, and reports whether it did.
// What is compared and saved is a copy, since the caller could still write to its own file.
func (c *call) saveGitConfig(from, to *target) bool {
	dir := path.Dir(to.path)
	if to.name != "config" || path.Base(dir) != ".git" || to.dirErr != nil {
		return false
	}
	if !from.is(unix.S_IFREG) || !c.created.has(from.info) {
		return false
	}
	text, err := resolve.ReadFile(resolve.Disk, from.path, maxGitConfig)
	if cmp.Or(err, c.stillWaits(), c.takeUmask()) != nil {
		return false
	}
	copied := "config." + rand.Text()
	saved := writeNew(to.dir, copied, string(text), uint32(from.info.Mode&0o777)) == nil &&
		c.changesHarmlessly(to, dir+"/"+copied) && unix.Renameat(to.dir, copied, to.dir, to.name) == nil
	if !saved {
		_ = unix.Unlinkat(to.dir, copied, 0)
		return false
	}
	c.created.set(statAt(to.dir, to.name), to.info == nil || c.created.has(to.info))
	c.created.set(to.info, false)
	c.created.set(from.info, false)
	return unix.Unlinkat(from.dir, from.name, 0) == nil
}

func (c *call) changesHarmlessly(config *target, replacement string) bool {
	git := c.git("/")
	after, err := git.SettingsIn(replacement)
	// The project's own remotes decide where an allowed push goes, so only another, new repository may set any.
	isNew := c.created.hasPath(path.Dir(config.path)) && config.path != c.project+"/.git/config"
	remotes := map[string]bool{".": true}
	after.Subsections("remote", "url", func(name, _ string) { remotes[name] = true })
	isHarmless := func(setting shell.GitSetting) bool { return c.isHarmless(setting, isNew, remotes) }
	after = slices.DeleteFunc(after, isHarmless)
	if err != nil || config.info == nil {
		return err == nil && len(after) == 0
	}
	before, err := git.SettingsIn(config.path)
	return err == nil && slices.Equal(slices.DeleteFunc(before, isHarmless), after)
}

func (s *Sandbox) isHarmless(setting shell.GitSetting, inNewRepository bool, remotes map[string]bool) bool {
	key, value := setting.Key, setting.Value
	if first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.'); first < last {
		key = key[:first] + ".*" + key[last:]
	}
	switch key {
	case "core.repositoryformatversion", "core.filemode", "core.logallrefupdates", "core.symlinks", "core.ignorecase",
		"core.autocrlf", "extensions.objectformat", "extensions.refstorage", "user.name", "user.email",
		"branch.*.merge", "branch.*.rebase", "branch.*.description", "pull.rebase":
		return true
	case "core.bare":
		return value == "false" || inNewRepository
	case "branch.*.remote": // git takes any other word for the path of a repository, whose hooks a push would run
		return remotes[value]
	case "remote.*.url":
		return inNewRepository && !strings.Contains(value, "::") && !strings.HasPrefix(value, "-")
	case "remote.*.fetch", "remote.*.tagopt", "remote.*.promisor", "remote.*.partialclonefilter", "commit.gpgsign":
		return inNewRepository
	case "core.hookspath":
		return s.usesHusky && (value == ".husky/_" || value == ".husky")
	}
	return false
}
