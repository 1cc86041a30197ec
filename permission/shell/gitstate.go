package shell

import (
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/gitrepo"
)

// GitRepo is a working tree and its repository, which need not exist.
type GitRepo = gitrepo.Repo

// GitSetting is one line of git's configuration. Its key is spelt as git compares it.
type GitSetting = gitrepo.Setting

// GitSettings is the lines of a configuration, in order.
type GitSettings = gitrepo.Config

// FindGit returns the repository of a directory, or the one that git init would make there.
func FindGit(s *resolve.Scope, dir string) *GitRepo { return gitrepo.Find(gitFiles{s.FS}, s, dir) }
