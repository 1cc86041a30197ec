package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// maxAlways is the most grants that one answer adds: a person must be able to read them at a glance.
const maxAlways = 5

// Always is what a person can allow so that an ask, and others like it, do not come again.
type Always struct {
	Words string `json:"words"` // as in "run `docker build` with any arguments"
	// Wanted has the letters to add, for [permission.Manifest.Widen], and no condition on the project.
	Wanted     []permission.Grant    `json:"wanted"`
	Project    permission.ProjectDir `json:"project"`
	Everywhere bool                  `json:"everywhere"` // false if it is offered only for the project
}

// Grants returns the wanted grants, for the project alone or for every project.
func (a *Always) Grants(everywhere bool) []permission.Grant {
	grants := slices.Clone(a.Wanted)
	for i := 0; i < len(grants) && !everywhere; i++ {
		grants[i] = a.inProject(grants[i])
	}
	return grants
}

func (a *Always) inProject(grant permission.Grant) permission.Grant {
	grant.When = &permission.When{Project: a.Project, Options: grant.Options()}
	return grant
}

// Always returns the grants that a careful person would answer an ask with: this subcommand, this directory,
// this host, this server's tools. It tries them out, and returns nil unless the call is allowed with them.
func (c *Checker) Always(asked *Result) *Always {
	always := &Always{Project: permission.ProjectDir(permission.Tilde(c.world.Project, c.world.Home))}
	trial, result := c, asked
	for result.Verdict == permission.Ask {
		before := trial
		for i := range result.Accesses {
			if trial = trial.allowing(&result.Accesses[i], always); trial == nil {
				return nil
			}
		}
		if trial == before {
			return nil
		}
		result = trial.Check(asked.Call) // a walk reports only the first file that is in its way
	}
	if trial == c || result.Verdict != permission.Allow {
		return nil
	}
	var acts []string
	for _, grant := range always.Wanted {
		acts = append(acts, c.reach(grant))
	}
	always.Words = strings.Join(acts, "; ")
	if !slices.ContainsFunc(always.Wanted, c.isInRepository) && !slices.ContainsFunc(always.Wanted, isForInlineCode) {
		trial = c.widened(always.Wanted...)
		always.Everywhere = trial != nil && trial.Check(asked.Call).Verdict == permission.Allow
	}
	return always
}

// allowing returns a Checker that allows an access, and adds the grant that it took to always. It is nil if none fits.
func (c *Checker) allowing(a *Access, always *Always) *Checker {
	switch {
	case a.Verdict == permission.Allow:
		return c
	case a.By != ByGrant && a.By != BySudo && a.By != ByInlineCode, a.isGuarded():
		return nil
	case c.policy.Decide(a.request).Verdict == permission.Allow:
		return c
	}
	for _, want := range c.candidates(a) {
		want.Mode, want.Agents = a.Needs(), c.agentsFor(a)
		if strings.Contains(want.Resource, "*") || strings.Contains(want.Resource, "/$") {
			continue // a grant would read these otherwise
		}
		trial := c.widened(always.inProject(want))
		if trial == nil || trial.policy.Decide(a.request).Verdict != permission.Allow {
			continue
		}
		if i := slices.IndexFunc(always.Wanted, want.SameScope); i >= 0 {
			always.Wanted[i].Mode |= want.Mode
		} else if always.Wanted = append(always.Wanted, want); len(always.Wanted) > maxAlways {
			return nil
		}
		return trial
	}
	return nil
}

// candidates lists the grants that could be offered for an access, the best first. They have no letters yet.
func (c *Checker) candidates(a *Access) (grants []permission.Grant) {
	if a.RunsInlineCode() {
		return c.inlineCodeGrant(a)
	}
	for _, resource := range c.scopes(a) {
		grants = append(grants, permission.Grant{Resource: resource})
	}
	return grants
}

// widened returns a Checker with more letters allowed, or nil if that would lift a denial.
func (c *Checker) widened(wanted ...permission.Grant) *Checker {
	config := c.config
	for _, want := range wanted {
		grant, lifts, err := config.Manifest.Widen(c.world.Home, want)
		if err != nil || lifts != nil {
			return nil
		}
		config.Manifest = config.Manifest.With(grant)
	}
	trial := New(config)
	trial.guard, trial.runtime = c.guard, c.runtime
	return trial
}

// agentsFor names the caller where the manifest treats agents differently, since one grant for all would level them.
func (c *Checker) agentsFor(a *Access) []string {
	request := a.request
	request.Agent = ""
	namesAgents := func(cover permission.Cover) bool { return len(cover.Grant.Agents) > 0 }
	agent, _ := permission.SplitCaller(a.request.Agent)
	if agent == "" || !slices.ContainsFunc(c.policy.Covering(request), namesAgents) {
		return nil
	}
	return []string{agent}
}

// isGuarded reports whether an act deserves a look each time: it throws work away, shows a secret or gains root.
func (a *Access) isGuarded() bool {
	if a.By != ByInlineCode && a.Grant != nil && a.Grant.When != nil {
		if len(a.Grant.When.Options)+len(a.Grant.When.Args) > 0 {
			return true // such as git reset --hard
		}
	}
	segments := strings.Split(a.Resource.String(), "/")
	switch segments[0] {
	case "env":
		return true
	case "aws", "k8s":
		return a.Needs()&(permission.Execute|permission.Delete) != 0
	case "git", "github":
		return a.Needs()&permission.Delete != 0
	case "filesystem":
		return a.Needs() != permission.Read && slices.Contains(segments, ".git")
	case "shell", "outside":
		command := strings.Join(segments[1:], "/")
		isIt := func(guarded string) bool { return resolve.IsBelow(command, guarded) }
		return command == "" || slices.ContainsFunc(guardedCommands, isIt)
	}
	return len(segments) == 1
}

var guardedCommands = []string{
	"sudo", "doas", "su", "pkexec",
	"security", "secret-tool", "pass",
	"git/clean", "git/prune", "git/update-ref", "git/reflog/expire", "git/stash/drop", "git/stash/clear",
}

// scopes lists the resources that could be offered for an access, the best first.
func (c *Checker) scopes(a *Access) []string {
	segments := strings.Split(a.Resource.String(), "/")
	depth := 2
	switch segments[0] {
	case "filesystem":
		return c.directories(a)
	case "shell", "outside":
		depth = c.commandDepth(segments)
	case "tool":
		if segments[1] == resolve.Native {
			depth = 3
		}
	case "web":
	case "github":
		depth = 3
	default:
		for depth < len(segments) && a.Resource.Cut(depth).Broad() {
			depth++
		}
	}
	if depth > len(segments) {
		return nil
	}
	// A grant that names this very tool, page or subcommand is answered at its own depth.
	return []string{a.Resource.Cut(max(depth, a.decision.Depth)).String()}
}

// subcommand tells "build" or "test:unit" from a file, a number or a pattern.
var subcommand = regexp.MustCompile(`^[a-z][a-z0-9_:-]*$`)

// manyTools are programs whose first word says what they do or run, so that none is offered whole.
var manyTools = regexp.MustCompile(`^(docker|podman|nerdctl|kubectl|helm|terraform|tofu|tmux|screen|ssh|scp|rsync|systemctl|` +
	`aws|az|gcloud|gh|glab|brew|apt|apt-get|git|npm|pnpm|yarn|bun|deno|npx|pnpx|bunx|uvx|pipx|` +
	`(ba|z|da|k|fi)?sh|pwsh|node|python[0-9.]*|ruby|perl|php|java|osascript|open|xdg-open)$`)

// groups are subcommands that only lead to another word, as in `npm run lint` and `docker compose up`.
var groups = []string{"run", "exec", "x", "dlx", "tool", "compose", "container", "image", "volume", "network", "system", "buildx"}

// runImages are programs where the word after run may as well be an option's value, as in `docker run -p 80:80 app`.
var runImages = []string{"docker", "podman", "nerdctl", "kubectl"}

// nounFirst are programs whose commands are a noun and then a verb, as in `gh pr list`.
var nounFirst = []string{"aws", "az", "gcloud", "gh", "glab"}

// commandDepth is how many segments name a command without its operands. It may be more than there are.
func (c *Checker) commandDepth(segments []string) int {
	program, words := segments[1], segments[2:]
	listsSubcommands := slices.ContainsFunc(c.config.Manifest.Grants, func(g permission.Grant) bool {
		return strings.HasPrefix(g.Resource, "shell/"+program+"/")
	})
	hasMany := listsSubcommands || manyTools.MatchString(program)
	switch {
	case len(words) > 0 && slices.Contains(runImages, program) && (words[0] == "run" || words[0] == "exec"):
		return 3
	case len(words) > 0 && (slices.Contains(groups, words[0]) || slices.Contains(nounFirst, program)):
		return 4
	case hasMany, len(words) > 0 && subcommand.MatchString(words[0]):
		return 3
	}
	return 2
}

// directories offers the repository that a file is in, or else its directory, and only then the file.
func (c *Checker) directories(a *Access) (scopes []string) {
	file := strings.TrimPrefix(a.Resource.String(), "filesystem")
	dir := file
	if info, err := c.world.FS.Lstat(file); err != nil || !info.IsDir() {
		dir = path.Dir(file)
	}
	names := []string{dir, file}
	if top := c.repository(dir); top != "" && top != c.world.Project {
		names = slices.Insert(names, 0, top)
	}
	for _, name := range slices.Compact(names) {
		if name != "" && (name == file && file != dir || !c.holdsTooMuch(name, a.Needs())) {
			scopes = append(scopes, "filesystem/"+strings.TrimPrefix(permission.Tilde(name, c.world.Home), "/"))
		}
	}
	return scopes
}

// holdsTooMuch reports whether a directory is the home of unrelated things, as ~, ~/.config and /etc are.
func (c *Checker) holdsTooMuch(dir string, mode permission.Mode) bool {
	shared := []string{"~/.config", "~/.local", "~/.local/share", "~/.local/state", "~/.cache", "~/Library",
		"~/Library/Application Support", "~/AppData", "~/AppData/Local", "~/AppData/Roaming"}
	return strings.Count(dir, "/") < 2 || strings.HasPrefix(c.world.Home+"/", dir+"/") ||
		slices.Contains(shared, permission.Tilde(dir, c.world.Home)) ||
		mode != permission.Read && strings.HasPrefix(c.world.Project, dir+"/")
}

// repository returns the top of the repository that holds a path, or "".
func (c *Checker) repository(name string) string {
	top := resolve.Project(c.world.FS, c.world.Home, name)
	if _, err := c.world.FS.Lstat(top + "/.git"); err != nil || top == c.world.Home {
		return ""
	}
	return top
}

// isInRepository reports whether a grant is on some project's files. If it held everywhere it would also hold in
// that project, where it would take the place of the wider letters of filesystem/$PROJECT.
func (c *Checker) isInRepository(grant permission.Grant) bool {
	name, isFile := c.pathOf(grant)
	return isFile && (c.repository(name) != "" || strings.HasPrefix(name+"/", c.world.Project+"/"))
}

func (c *Checker) pathOf(grant permission.Grant) (name string, isFile bool) {
	if rest, inHome := strings.CutPrefix(grant.Resource, "filesystem/~/"); inHome {
		return c.world.Home + "/" + rest, true
	}
	return strings.CutPrefix(grant.Resource, "filesystem")
}

// reach says in plain words all that a grant allows.
func (c *Checker) reach(grant permission.Grant) string {
	place := Place{c.world.Home, c.world.Project}
	if name, isFile := c.pathOf(grant); isFile {
		act := place.Act(grant.Mode, "filesystem"+name)
		if info, err := c.world.FS.Lstat(name); err != nil || !info.Mode().IsRegular() {
			act += " and all below it"
		}
		return act
	}
	act := place.Act(grant.Mode, grant.Resource)
	if isForInlineCode(grant) {
		return act + " with any inline code, which can do all that a script of the project can"
	}
	switch namespace, _, _ := strings.Cut(grant.Resource, "/"); namespace {
	case "shell", "outside":
		return act + " with any arguments"
	case "web":
		return act + " and its other pages"
	}
	return act
}
