package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/permission/shell/internal/bash"
	"github.com/wombat/wombat/permission/shell/internal/gitrepo"
)

const gitOptions = `-C= -c= --config-env=u --git-dir=u --work-tree=u --namespace=u --exec-path=?u --super-prefix=u --attr-source= --bare!
	--literal-pathspecs --glob-pathspecs! --noglob-pathspecs! --icase-pathspecs!`

// gitCommand is a program entry for one of git's subcommands.
type gitCommand struct {
	names    string
	options  argv.Spec
	operands string
	custom   func(*gitRun)
}

// gitRun is a git or gh command in progress. Its Parsed holds the subcommand's arguments.
type gitRun struct {
	*run
	command    string
	overrides  gitrepo.Config // from -c
	repo       *gitrepo.Repo
	pwd        string // the shell's name for its directory, before any -C
	literal    bool   // pathspecs have no wildcards and no magic
	staleIndex bool   // an earlier command may have changed the index
}

func git(r *run) {
	g := &gitRun{run: r, staleIndex: r.cmd.Fact(indexChanged) != "", pwd: r.shellDir()}
	args := r.cmd.Args[1:]
	// Git's own link, such as git-push.
	if command, ok := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(r.name), ".exe"), "git-"); ok {
		r.name, args = "git", append([]string{command}, args...)
	}
	r.follow(&program{options: gitOptions, style: argv.Ordered | argv.Exact}, args)
	global := r.Parsed
	g.literal = global.Has("--literal-pathspecs")
	if g.literal && global.Has("--no-literal-pathspecs") {
		r.Unknown("git is told both to take pathspecs literally and not to")
	}
	for _, o := range global.Options {
		switch key, value, _ := strings.Cut(o.Value(), "="); {
		case o.Is("-C"):
			r.cmd.Dir = r.physical(r.cmd.Abs(o.Value()))
		case o.Is("-c"):
			setting := gitrepo.NewSetting(key, value)
			if g.overrides = append(g.overrides, setting); !harmlessSetting(setting) {
				r.unknown("git -c %s can make git run another program or reach another remote", argv.Show(key))
			}
		}
	}
	args = g.expandAliases(global.Operands)
	if len(args) == 0 {
		return
	}
	if g.command = args[0]; g.command != global.Operands[0] { // a grant may restrict an alias by its own name
		(&run{analysis: r.analysis, cmd: r.cmd, name: r.name, limitOnly: true, Parsed: argv.Parse(global.Operands, "",
			argv.Partial)}).needGrant()
	}
	g.subcommand(args[1:])
	// The words are the subcommand and its operands; the options are git's own as well.
	r.Operands, r.Options = append([]string{g.command}, r.Operands...), slices.Concat(global.Options, r.Options)
	r.Unsure = r.Unsure || global.Unsure
	for i := range r.Doubtful {
		r.Doubtful[i]++
	}
}

// shellDir returns $PWD. An agent CLI may report its directory with links followed, while its shell has not.
func (r *run) shellDir() string {
	if pwd := resolve.FromOS(r.scope.Env.Get("PWD")); pwd != "" && r.physical(pwd) == r.cmd.Dir {
		return pwd
	}
	return r.cmd.Dir
}

func (g *gitRun) subcommand(args []string) {
	c := g.findGitCommand(g.command)
	if !argv.Known(g.command) || strings.ContainsAny(g.command, `/\`) {
		g.Unknown("the command that git runs is not known, or is a path")
	}
	if c == nil {
		g.follow(&outside, args)
		return
	}
	p := program{options: c.options, operands: c.operands}
	if c.options == "" && c.custom == nil {
		p.style, p.traits = argv.Partial, harmless
	}
	opaque := g.opaque
	g.follow(&p, args)
	if g.opaque = opaque; c.custom != nil && !slices.Equal(args, []string{"--help"}) && !slices.Equal(args, []string{"-h"}) {
		c.custom(g)
	}
	g.checkPrograms()
	g.noteChanges()
}

func (a *analysis) findGitCommand(name string) *gitCommand {
	for i := range a.gitTable {
		if hasWord(a.gitTable[i].names, name) {
			return &a.gitTable[i]
		}
	}
	return nil
}

// expandAliases replaces an alias with its meaning. It returns nothing for one that runs a shell command.
func (g *gitRun) expandAliases(args []string) []string {
	const mostAliases = 10
	for range mostAliases {
		if len(args) == 0 || g.findGitCommand(args[0]) != nil || !argv.Known(args[0]) {
			return args
		}
		config := g.config()
		meaning := cmp.Or(config.Get("alias."+strings.ToLower(args[0])), config.Get("alias."+args[0]+".command"))
		if meaning == "" {
			if config.On("help.autocorrect") && !hasWord("never show prompt", config.Get("help.autocorrect")) {
				g.Unknown("git may correct the command's name to another")
			}
			return args
		}
		if script, ok := strings.CutPrefix(meaning, "!"); ok {
			g.unknown("the git alias %s runs a shell command", argv.Show(args[0]))
			g.cmd.Dir = g.repository().Top
			g.cmd.Script(script+` "$@"`, args)
			return args
		}
		words, ok := gitrepo.SplitAlias(meaning)
		if !ok || strings.HasPrefix(words[0], "-") {
			g.unknown("the git alias %s has options for git itself, or does not parse", argv.Show(args[0]))
			return args
		}
		args = append(words, args[1:]...)
	}
	g.CutShort("git's aliases refer to one another too deeply")
	return args
}

// harmlessSetting reports whether a setting can neither run a program nor change what a command touches.
func harmlessSetting(s gitrepo.Setting) bool {
	if hasWord("core.pager core.editor sequence.editor core.fsmonitor credential.helper", s.Key) || strings.HasPrefix(s.Key, "pager.") {
		return bash.Inert(s.Value)
	}
	return argv.Known(s.Key) && s.IsPreference()
}

// repository returns the repository that the command works in, as earlier commands have left it.
func (g *gitRun) repository() *gitrepo.Repo {
	if g.repo != nil {
		return g.repo
	}
	dir := g.physical(g.cmd.Dir)
	if !argv.Known(dir) {
		g.unknown("the directory in which %s runs is not known", g.name)
		dir = "/" + argv.Text
	}
	g.repo = gitrepo.Find(g.files(), g.scope, dir)
	g.repo.Literal = g.literal
	g.repo.PWD = dir
	if argv.Known(g.pwd) {
		g.repo.PWD = cmp.Or(g.pwd, dir)
	}
	g.repo.Switched = g.cmd.Fact("branch " + g.repo.Dir)
	for line := range strings.Lines(g.cmd.Fact("settings " + g.repo.Common)) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		g.repo.Overrides = append(g.repo.Overrides, gitrepo.NewSetting(key, value))
	}
	g.repo.Overrides = append(g.repo.Overrides, g.overrides...)
	return g.repo
}

func (g *gitRun) config() gitrepo.Config {
	config, err := g.repository().Config()
	if err != nil {
		g.unknown("git's configuration cannot be read: %v", err)
	}
	return config
}

// setting returns one value, for a command that touches no more if the configuration cannot be read.
func (g *gitRun) setting(key string) string {
	config, _ := g.repository().Config()
	return config.Get(key)
}

func (g *gitRun) settingOn(key string) bool {
	config, _ := g.repository().Config()
	return config.On(key)
}

// branch returns the current branch, which may be unknown.
func (g *gitRun) branch() string {
	if branch, ok := g.repository().Branch(); ok {
		return branch
	}
	return argv.Text
}

func (g *gitRun) switchTo(branch string) {
	g.cmd.Note("branch "+g.repository().Dir, branch)
}

// set notes a change to the repository's configuration. An unknown key makes all of it unknown.
func (g *gitRun) set(key, value string) {
	fact := "settings " + g.repository().Common
	settings := g.cmd.Fact(fact)
	if line := key + "\x00" + value + "\n"; !argv.Known(line+settings) || strings.Count(line, "\n") > 1 {
		g.cmd.Note(fact, argv.Text)
	} else if !strings.HasSuffix(settings, line) {
		g.cmd.Note(fact, settings+line)
	}
}

// needWorkTree is for a command that touches the repository's files, which grants know by their place in the working tree.
func (g *gitRun) needWorkTree() {
	if !g.repository().InWorkTree() {
		g.Unknown("git runs in a git directory, or core.worktree puts its files elsewhere; run it in the working tree")
	}
}

// here returns a path from the command's directory as a path in the working tree, with no links before it.
func (g *gitRun) here(name string) string {
	if path.IsAbs(name) {
		if name = path.Clean(name); g.physical(name) == g.repository().Top { // git follows a link to the tree itself
			return g.repo.Top
		}
		return path.Join(g.physical(path.Dir(name)), path.Base(name))
	}
	return path.Join(g.physical(g.cmd.Dir), name)
}
