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
	if t.info == nil {
		if err := writeAt(t.dir, t.name, text, unix.O_CREAT|unix.O_EXCL, 0o666); err != nil {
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

// saveGitConfig replaces a repository's configuration if all that changes is harmless, and reports whether it did.
// What is compared and saved is a copy, since the caller could still write to its own file.
func (c *call) saveGitConfig(from, to *target) bool {
	dir := path.Dir(to.path)
	if to.name != "config" || path.Base(dir) != ".git" && !isModule(dir) || to.dirErr != nil {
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
	defer func() { _ = unix.Unlinkat(to.dir, copied, 0) }() // if it was not saved
	if writeAt(to.dir, copied, string(text), unix.O_CREAT|unix.O_EXCL, uint32(from.info.Mode&0o777)) != nil {
		return false
	}
	var before shell.GitSettings
	if to.info != nil {
		before, err = c.git("/").SettingsIn(to.path)
	}
	after, afterErr := c.git("/").SettingsIn(dir + "/" + copied)
	switch {
	case err != nil || afterErr != nil:
		return false
	case c.tieModule(dir, before, after):
	case !c.changesHarmlessly(to, before, after) || unix.Renameat(to.dir, copied, to.dir, to.name) != nil:
		return false
	default:
		c.created.set(statAt(to.dir, to.name), to.info == nil || c.created.has(to.info))
		c.created.set(to.info, false)
	}
	c.created.set(from.info, false)
	return unix.Unlinkat(from.dir, from.name, 0) == nil
}

func (c *call) changesHarmlessly(config *target, before, after shell.GitSettings) bool {
	dir := path.Dir(config.path)
	isNew := c.created.hasPath(dir) && !c.holdsProject(path.Dir(dir))
	remotes := map[string]bool{".": true}
	after.Subsections("remote", "url", func(name, _ string) { remotes[name] = true })
	isHarmless := func(setting shell.GitSetting) bool { return c.isHarmless(setting, isNew, remotes) }
	return slices.Equal(slices.DeleteFunc(before, isHarmless), slices.DeleteFunc(after, isHarmless))
}

// holdsProject reports whether a repository in a directory would be the project's own. That one's remotes decide where an
// allowed push goes, so only another repository may get any without a person.
func (s *Sandbox) holdsProject(dir string) bool { return resolve.IsBelow(s.project, dir) }

func (s *Sandbox) isHarmless(setting shell.GitSetting, inNewRepository bool, remotes map[string]bool) bool {
	key, value := setting.Key, setting.Value
	if strings.Contains(strings.ToLower(key), "customtransfer") { // Git LFS finds the key of such a program inside any other
		return false
	}
	if first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.'); first < last {
		key = key[:first] + ".*" + key[last:]
	}
	switch key {
	case "core.repositoryformatversion", "core.filemode", "core.logallrefupdates", "core.symlinks", "core.ignorecase",
		"core.autocrlf", "extensions.objectformat", "extensions.refstorage", "user.name", "user.email",
		"branch.*.merge", "branch.*.rebase", "branch.*.description", "pull.rebase", "submodule.active", "submodule.*.active",
		"lfs.repositoryformatversion", "lfs.*.access", "lfs.*.locksverify": // Git LFS notes these as it goes
		return true
	case "submodule.*.update": // it can also be a command
		return slices.Contains([]string{"checkout", "rebase", "merge", "none"}, value)
	case "core.bare":
		return value == "false" || inNewRepository
	case "branch.*.remote": // git takes any other word for the path of a repository, whose hooks a push would run
		return remotes[value]
	case "remote.*.url":
		return inNewRepository && isPlainURL(value)
	case "submodule.*.url": // git copies it from .gitmodules, which programs may write, and never pushes to it
		return isPlainURL(value)
	case "remote.*.fetch", "remote.*.tagopt", "remote.*.promisor", "remote.*.partialclonefilter", "commit.gpgsign":
		return inNewRepository
	case "core.hookspath":
		return s.usesHusky && (value == ".husky/_" || value == ".husky")
	}
	return false
}

// isPlainURL reports whether a URL names neither a helper program nor an option.
func isPlainURL(url string) bool { return !strings.Contains(url, "::") && !strings.HasPrefix(url, "-") }
