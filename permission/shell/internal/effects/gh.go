package effects

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/permission/shell/internal/gitrepo"
)

func gh(r *run) {
	const style = argv.Partial | argv.EqualsOK
	args := r.cmd.Args[1:]
	outline := argv.Parse(args, ghOptions, style)
	verb := outline.Operand(1)
	if verb == "ls" {
		verb = "list"
	}
	g := &gitRun{run: r, command: outline.Operand(0) + "/" + verb}
	i := slices.IndexFunc(ghCommands, func(c ghCommand) bool { return hasWord(c.names, g.command) || hasWord(c.names, outline.Operand(0)) })
	var c ghCommand
	if i >= 0 {
		c = ghCommands[i]
	}
	opaque := r.opaque
	r.follow(&program{options: c.options + ghOptions, style: style}, args)
	r.opaque = opaque
	for _, field := range r.Values("--field") {
		if _, value, _ := strings.Cut(field, "="); argv.MayStartWith(value, "@") || !strings.Contains(argv.Prefix(field), "=") {
			r.read(strings.TrimPrefix(cmp.Or(value, field), "@"))
		}
	}
	if host, set := r.cmd.Getenv("GH_HOST"); set && host != "github.com" || len(outline.Doubtful) > 0 &&
		outline.Doubtful[0] < 2 && (outline.Operand(0) != "api" || args[0] != "api") {
		r.Unknown("the command or the host of gh is not known")
	}
	switch {
	case len(outline.Operands) == 0 || len(r.Options) == 1 && hasWord("-h --help", r.Options[0].Given) &&
		len(r.Options[0].Values) == 0 && r.Dashes < 0 && (i >= 0 || len(r.Operands) < 3):
	case i < 0:
		r.unknown("what gh %s does is not known", argv.Show(strings.ReplaceAll(g.command, "/", " ")))
	default:
		if g.need(c.need); c.custom != nil {
			c.custom(g)
		}
	}
}

// asksGitHubForHelp holds for `gh auth login --help`. An extension would be run, so only gh's own nouns count.
func asksGitHubForHelp(args []string) bool {
	const nouns = "auth cache config gist issue label org pr project release repo ruleset run secret variable workflow"
	last := len(args) - 1
	if last > 2 || args[last] != "--help" || !hasWord(nouns, args[0]) {
		return false
	}
	return last == 1 || argv.Known(args[1]) && !strings.HasPrefix(args[1], "-")
}

func (g *gitRun) need(need string) {
	letters, part, onAccount := strings.Cut(need, "@")
	var mode permission.Mode
	for i, letter := range []permission.Mode{read, write, execute, remove} {
		if strings.Contains(letters, "rwxd"[i:i+1]) {
			mode |= letter
		}
	}
	switch {
	case onAccount:
		g.github("@me", part, "", mode)
	case strings.HasSuffix(need, "*"):
		g.onRepository(gitrepo.AnyRef, mode)
	case need != "":
		g.onRepository("", mode)
	}
}

func ghSearch(g *gitRun) {
	terms := slices.Clone(g.Operands[min(2, len(g.Operands)):])
	for _, o := range g.Options {
		if o.Is("-R", "--owner") {
			qualifier := o.Names[len(o.Names)-1][2:] + ":"
			terms = append(terms, qualifier+strings.ReplaceAll(o.Value(), ",", " "+qualifier))
		}
	}
	g.try(g.scope.GitHubSearch(strings.ReplaceAll(strings.Join(terms, " "), argv.Text, " OR ")))
}

func ghCheckout(g *gitRun) {
	if g.command != "issue/develop" { // a pull request may be anybody's
		g.cmd.Note(fetched, "yes")
		g.mayArrive()
	}
	g.switchTo(argv.Text)
	g.set(argv.Text, "")
}

func ghDeleteBranch(g *gitRun) {
	if g.Has("-d") {
		g.onRepository(gitrepo.AnyRef, remove)
		g.switchTo(argv.Text)
	}
}

func ghClone(g *gitRun) {
	if g.newRepository(cmp.Or(g.Operand(3), cloneName(g.Operand(2)))); g.Dashes >= 0 {
		g.Unknown("gh hands options on to git clone")
	}
}

func ghSync(g *gitRun) {
	if g.Has("-s") {
		g.onNamed(g.Value("-s"), gitrepo.AnyRef, read)
	}
	if g.Has("--force") {
		g.onRepository(gitrepo.AnyRef, remove)
	}
}

func ghSetDefault(g *gitRun) {
	if len(g.Options) == 1 && hasWord("-v --view", g.Options[0].Given) {
		return
	}
	g.changeSettings(g.repository().Common + "/config")
	for _, remote := range g.repo.Remotes() {
		g.set("remote."+remote+".gh-resolved", g.Operand(2))
	}
}

func ghDownload(g *gitRun) {
	if !g.Has("-O") {
		g.makeDir(g.cmd, cmp.Or(g.Value("-D"), "."))
		g.Unknown("the files that gh downloads are not known")
	}
}

// upload reports the files among the operands from the given one on. A label may follow a name, after "#".
func (g *gitRun) upload(first int) {
	for _, operand := range g.Operands[min(first, len(g.Operands)):] {
		if strings.ContainsAny(operand, "*?[") {
			g.Unknown("gh expands a glob")
		}
		unlabelled, _, _ := strings.Cut(operand, "#")
		for _, name := range []string{operand, unlabelled} {
			if file, ok := g.path(g.cmd, name); !ok || g.disk.locate(file, false).Info != nil {
				g.read(name)
			}
		}
	}
}

// onRepository reports an access to each repository that gh may take the command to mean.
func (g *gitRun) onRepository(ref string, mode permission.Mode) {
	var named []string
	// A URL names the repository only in place of an issue or a pull request. As a tag or a title, it is text.
	takesURL := hasWord("pr issue co", g.Operand(0))
	for i, operand := range g.Operands {
		_, plain := argv.Code(operand)
		names := g.Operands[0] == "repo" && i >= 2 && g.command != "repo/rename" && (i == 2 || len(g.Doubtful) > 0)
		if names || takesURL && (strings.Contains(operand, "://") || !plain && !slices.Contains(g.Doubtful, i)) {
			named = append(named, operand)
		}
	}
	chosen, set := g.cmd.Getenv("GH_REPO")
	if chosen = cmp.Or(g.Value("-R"), chosen); g.Has("-R") || set {
		named = append(named, chosen)
	}
	for i, o := range g.Options { // after an option that is not listed, -R may be that option's value
		if o.Is("-R") && i > 0 && !g.Options[i-1].Listed && g.Options[i-1].Position == o.Position {
			named = append(named, g.remoteRepositories()...)
		}
	}
	// A number beside a URL, as in "gh issue edit 1 URL", still means the current repository.
	if sure := g.Has("-R") || set || len(named) > 0 && len(g.Doubtful) == 0 && (!takesURL || len(g.Operands) <= 2+len(named)); !sure {
		named = append(named, g.remoteRepositories()...)
	}
	for _, name := range named {
		g.onNamed(name, ref, mode)
	}
}

func (g *gitRun) onNamed(name, ref string, mode permission.Mode) {
	owner, repo := parseRepository(name)
	g.github(owner, repo, ref, mode)
}

// remoteRepositories returns the remote that gh was told to use, or else all on GitHub, since it then picks one.
func (g *gitRun) remoteRepositories() []string {
	var all []string
	config := g.config()
	for _, remote := range g.repo.Remotes() {
		urls, _ := g.repo.URLs(remote, false)
		urls = g.onGitHub(urls)
		switch resolved := config.Get("remote." + remote + ".gh-resolved"); resolved {
		case "":
			all = append(all, urls...)
		case "base":
			return urls
		default:
			return []string{resolved}
		}
	}
	if len(all) == 0 || g.cmd.Fact("settings "+g.repo.Common) == argv.Text && len(all) > 1 {
		all = append(all, argv.Text)
	}
	return all
}

// onGitHub returns OWNER/REPO for each URL that leads to GitHub. Like git, gh follows SSH aliases.
func (g *gitRun) onGitHub(urls []string) (names []string) {
	for _, url := range urls {
		address, err := resolve.ParseAddress(url)
		if err == nil && !address.Local {
			address, _ = g.scope.FollowAlias(address) // with no answer, it stays as written
		}
		if address.Owner != "" {
			names = append(names, address.Owner+"/"+address.Repo)
		}
	}
	return names
}

// parseRepository reads OWNER/REPO, HOST/OWNER/REPO or a URL. What is not on github.com is unknown.
func parseRepository(name string) (owner, repo string) {
	if address, _ := resolve.ParseAddress(name); address.Owner != "" {
		return address.Owner, address.Repo
	}
	_, rest, isURL := strings.Cut(name, "://")
	if !isURL {
		rest = name
	}
	switch parts := strings.Split(rest, "/"); {
	case len(parts) == 2 && !isURL:
		return parts[0], parts[1]
	case len(parts) > 2 && hasWord("github.com www.github.com", strings.ToLower(parts[0])) && !slices.Contains(parts, ".."):
		return parts[1], parts[2]
	}
	return argv.Text, argv.Text
}
