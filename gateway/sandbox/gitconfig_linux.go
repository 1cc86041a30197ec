package sandbox

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// maxGitConfig bounds a configuration that is compared without asking.
const maxGitConfig = 1 << 20

// saveGitConfig moves a new configuration into place if all that it changes is harmless, and reports whether it did.
func (c *call) saveGitConfig(from, to *target) bool {
	dir := path.Dir(to.path)
	isRepository := path.Base(dir) == ".git" || isModule(dir) || check.IsRepository(resolve.Disk, dir)
	if to.name != "config.worktree" && (to.name != "config" || !isRepository) {
		return false
	}
	var before shell.GitSettings
	var err error
	if to.info != nil {
		before, err = c.git("/").SettingsIn(to.path)
	}
	if err != nil || !c.created.has(from.info) || !c.replaceGitConfig(from, to, before) {
		return false
	}
	c.created.set(from.info, false)
	return unix.Unlinkat(from.dir, from.name, 0) == nil
}

// completesHarmlessly reports whether a new directory makes a repository of one whose config and hooks run nothing.
// Git writes those first, as in `git init --bare`, when nothing yet shows that they need protection.
func (c *call) completesHarmlessly(part *target) bool {
	if part.dirErr != nil || !check.CompletesRepository(resolve.Disk, part.path) {
		return false
	}
	dir := path.Dir(part.path)
	if at, err := resolve.Locate(resolve.Disk, dir+"/hooks", false); err != nil || len(at.Links) > 0 {
		return false
	}
	hooks, err := os.ReadDir(dir + "/hooks")
	mayRun := func(hook fs.DirEntry) bool { return !isSampleHook(dir + "/hooks/" + hook.Name()) }
	if err != nil && !errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(hooks, mayRun) {
		return false
	}
	config := &target{path: dir + "/config", dir: part.dir, name: "config", info: statAt(part.dir, "config")}
	return config.info == nil || c.created.has(config.info) && c.replaceGitConfig(config, config, nil)
}

// replaceGitConfig saves a configuration that differs harmlessly from before, and reports whether it did.
// What is compared and saved is a copy, since the caller could still write to its own file.
func (c *call) replaceGitConfig(from, to *target, before shell.GitSettings) bool {
	if !from.is(unix.S_IFREG) || to.dirErr != nil {
		return false
	}
	text, err := resolve.ReadFile(resolve.Disk, from.path, maxGitConfig)
	if cmp.Or(err, c.stillWaits(), c.takeUmask()) != nil {
		return false
	}
	dir, copied := path.Dir(to.path), "config."+rand.Text()
	defer func() { _ = unix.Unlinkat(to.dir, copied, 0) }() // if it was not saved
	if writeAt(to.dir, copied, string(text), unix.O_CREAT|unix.O_EXCL, uint32(from.info.Mode&0o777)) != nil {
		return false
	}
	after, err := c.git("/").SettingsIn(dir + "/" + copied)
	if err != nil {
		return false
	}
	if from != to && c.tieModule(dir, before, after) {
		return true
	}
	if !c.changesHarmlessly(dir, before, after) || unix.Renameat(to.dir, copied, to.dir, to.name) != nil {
		return false
	}
	c.created.set(statAt(to.dir, to.name), to.info == nil || c.created.has(to.info))
	c.created.set(to.info, false)
	return true
}

func (c *call) changesHarmlessly(repository string, before, after shell.GitSettings) bool {
	isNew := c.created.hasPath(repository) && !c.holdsProject(strings.TrimSuffix(repository, "/.git"))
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
	if setting.MayNameTransfer() {
		return false
	}
	if first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.'); first < last {
		key = key[:first] + ".*" + key[last:]
	}
	switch key {
	case "extensions.refstorage", "core.sparsecheckout", "core.sparsecheckoutcone", "index.sparse",
		"branch.*.merge", "branch.*.rebase", "branch.*.description", "submodule.*.active",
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
	case "remote.*.fetch": // any other target would let a fetch overwrite the user's own branches
		return inNewRepository || strings.Contains(value, ":refs/remotes/")
	case "remote.*.tagopt", "remote.*.promisor", "remote.*.partialclonefilter", "remote.*.mirror",
		"commit.gpgsign", "tag.gpgsign", "user.signingkey", "core.sharedrepository", "http.receivepack", "uploadpack.allowfilter",
		"receive.denynonfastforwards", "receive.denydeletes", "receive.denycurrentbranch":
		return inNewRepository
	case "core.fsmonitor": // it can also be a command
		return value == "false"
	case "core.hookspath":
		return s.usesHusky && (value == ".husky/_" || value == ".husky")
	}
	return setting.IsPreference()
}

// isPlainURL reports whether a URL names neither a helper program nor an option.
func isPlainURL(url string) bool { return !strings.Contains(url, "::") && !strings.HasPrefix(url, "-") }
