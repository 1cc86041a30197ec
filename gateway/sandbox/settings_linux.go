package sandbox

import (
	"path"

	"github.com/wombat/wombat/permission/resolve"
)

// Many projects commit an agent CLI's settings, so `git worktree add` has to write those. As with git's own files,
// the broker goes by what is written: a copy of the project's own setting gives a later agent nothing new.

// maxCopiedSetting bounds a setting that is copied without asking.
const maxCopiedSetting = 8 << 20

// projectsCopy returns the project's own version of a setting that is being checked out elsewhere,
// if that is also the version that git is about to write.
func (c *call) projectsCopy(t *target) (text string, ok bool) {
	repo := c.git(path.Dir(t.path))
	own := c.project + "/" + repo.Rel(t.path)
	at, err := resolve.Locate(resolve.Disk, own, false)
	if err != nil || at.Info == nil || len(at.Links) > 0 || !c.plan.Shows(own) {
		return "", false
	}
	_, checker, err := c.options.Gateway.Current()
	if err != nil || !checker.IsSetting(own) { // a program could have written any other file
		return "", false
	}
	data, err := resolve.ReadFile(resolve.Disk, own, maxCopiedSetting)
	committed, isCommitted := repo.Committed(t.path)
	return committed, err == nil && isCommitted && committed == string(data)
}
