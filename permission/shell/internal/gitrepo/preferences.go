package gitrepo

import (
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/shell/internal/ignore"
)

// preferences are the settings that, whatever their value, neither run a program nor change what a command touches.
const preferences = `user.* author.* committer.* color.* advice.* column.* i18n.* log.date log.decorate
	log.abbrevcommit log.showsignature format.pretty
	core.quotepath core.autocrlf core.safecrlf core.eol core.filemode core.abbrev core.whitespace core.longpaths core.commentchar
	core.repositoryformatversion core.bare core.logallrefupdates core.ignorecase core.precomposeunicode core.symlinks
	commit.gpgsign tag.gpgsign init.defaultbranch pull.rebase pull.ff merge.ff merge.conflictstyle
	rebase.autosquash rebase.autostash rerere.enabled
	diff.renames diff.renamelimit diff.algorithm diff.context diff.noprefix diff.mnemonicprefix diff.colormoved
	status.* gc.auto maintenance.auto
	extensions.objectformat extensions.worktreeconfig submodule.active safe.directory fetch.prune
	push.autosetupremote protocol.version http.postbuffer`

// IsPreference reports whether a setting is harmless by its key alone, as user.name is.
func (s Setting) IsPreference() bool {
	matches := func(pattern string) bool { return ignore.Match(pattern, s.Key) }
	return !s.MayNameTransfer() && slices.ContainsFunc(strings.Fields(preferences), matches)
}

// MayNameTransfer reports whether Git LFS could take a setting for a program to run. It finds that key inside any other.
func (s Setting) MayNameTransfer() bool {
	return strings.Contains(strings.ToLower(s.Key), "customtransfer")
}
