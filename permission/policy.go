package permission

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Env is where a manifest is used. Paths are absolute and written with "/".
type Env struct {
	Home    string // what ~ stands for; if empty, such grants allow nothing
	Project string // what $PROJECT stands for; if empty, the home directory or "/", likewise

	// Worktrees are the other working trees of the project's repository. $PROJECT stands for each of them too.
	Worktrees []string

	// Follow, if set, returns a path with its symlinks resolved, and the links
	// that it went through. A grant holds for both spellings, but allows nothing
	// through a link that the agent could have made.
	Follow func(path string) (target string, links []string)
}

// Policy is a manifest indexed for one Env. It is safe for concurrent use.
type Policy struct {
	manifest *Manifest
	// Each is built on first use: a hook decides one call, and most grants are for files or commands.
	files, commands, others func() *section
}

// section is the rules that can cover the resources of some namespaces.
type section struct {
	rules  []*rule
	exact  *node
	folded func() *node
}

const (
	filePrefix    = "filesystem/"
	commandPrefix = "shell/"
)

// Bind returns the manifest's policy. The manifest must not change afterwards. A
// resource that ParseManifest would refuse denies at least its whole namespace.
func (m *Manifest) Bind(env Env) *Policy {
	without := func(prefixes ...string) func() *section {
		return sync.OnceValue(func() *section { return m.section(env, prefixes) })
	}
	return &Policy{m, without(commandPrefix), without(filePrefix), without(filePrefix, commandPrefix)}
}

// Manifest returns the manifest that was bound.
func (p *Policy) Manifest() *Manifest { return p.manifest }

func (p *Policy) sectionOf(namespace string) *section {
	switch namespace {
	case "filesystem":
		return p.files()
	case "shell":
		return p.commands()
	default:
		return p.others()
	}
}

func (m *Manifest) section(env Env, without []string) *section {
	rules, err := m.rules(without...)
	if err != nil {
		rules = []*rule{{grant: &Grant{Resource: anyDepth, Comment: "invalid manifest: " + err.Error()}}}
	}
	for _, r := range slices.Clone(rules) {
		if r.pattern.anchor() == projectAnchor {
			for _, dir := range env.Worktrees {
				again := *r
				again.rebase(dir, r.pattern.segments[2:])
				rules = append(rules, &again)
			}
		}
		r.expand(env)
	}
	rules = inProject(rules, env)
	s := &section{rules: rules, exact: newIndex(rules)}
	if env.Follow != nil && !slices.Contains(without, filePrefix) {
		for _, alias := range s.followed(env, m.Umask) {
			s.rules = append(s.rules, alias)
			s.exact.add(alias)
		}
	}
	s.folded = sync.OnceValue(func() *node { return newIndex(foldRules(s.rules)) })
	return s
}

// rules returns the grants with ~ and $PROJECT not yet expanded, without those that are written with one of some prefixes.
func (m *Manifest) rules(without ...string) ([]*rule, error) {
	var rules []*rule
	for i := range m.Grants {
		grant := &m.Grants[i]
		if slices.ContainsFunc(without, func(prefix string) bool { return strings.HasPrefix(grant.Resource, prefix) }) {
			continue
		}
		p, err := parsePattern(grant.Resource)
		if err != nil {
			return nil, err
		}
		rules = append(rules, &rule{grant: grant, pattern: p})
		if alias, ok := p.branchAlias(); ok {
			rules = append(rules, &rule{grant: grant, pattern: alias})
		}
	}
	return rules, nil
}

func (r *rule) expand(env Env) {
	dir := env.Home
	switch r.pattern.anchor() {
	case "":
		return
	case projectAnchor:
		dir = env.Project
		r.limitOnly = dir == env.Home || strings.Trim(dir, "/") == ""
	}
	if dir == "" {
		dir, r.limitOnly = anyDepth, true
	}
	r.rebase(dir, r.pattern.segments[2:])
}

// rebase makes the pattern a directory followed by rest. A * in the directory's
// name would match other directories too, so such a rule only limits.
func (r *rule) rebase(dir string, rest []string) {
	r.limitOnly = r.limitOnly || isWild(dir)
	r.pattern.segments = slices.Concat([]string{"filesystem"}, splitPath(norm.NFC.String(dir)), rest)
}

// followed returns a rule for each filesystem grant whose path leads through a link.
func (s *section) followed(env Env, umask Mode) []*rule {
	var aliases []*rule
	for _, r := range s.rules {
		prefix := r.pattern.literalPrefix()
		if len(prefix) < 2 || prefix[0] != "filesystem" {
			continue
		}
		target, links := env.Follow("/" + strings.Join(prefix[1:], "/"))
		if len(links) == 0 {
			continue
		}
		alias := *r
		alias.limitOnly = r.limitOnly || slices.ContainsFunc(links, func(link string) bool { return s.couldMake(link, env, umask) })
		alias.rebase(target, r.pattern.segments[len(prefix):])
		aliases = append(aliases, &alias)
	}
	return aliases
}

// couldMake reports whether any agent may write a link. The way to the home
// directory and the project is the person's own choice.
func (s *section) couldMake(link string, env Env, umask Mode) bool {
	if strings.HasPrefix(env.Home+"/", link+"/") || strings.HasPrefix(env.Project+"/", link+"/") {
		return false
	}
	// The links that macOS ships lie in a directory that nobody can write, whatever a grant says.
	if target, _ := env.Follow(link); target == "/private"+link && strings.Count(link, "/") == 1 {
		return false
	}
	covering := s.exact.walk(strings.Split("filesystem"+norm.NFC.String(link), "/"), nil, nil)
	var matches []match
	for _, r := range covering {
		matches = append(matches, match{r, !r.limitOnly && r.grant.conditionText() == ""})
	}
	writable := umask&Write != 0 && !slices.ContainsFunc(matches, func(m match) bool { return m.certain })
	return writable || slices.ContainsFunc(matches, func(m match) bool {
		return m.grant.Verdict(Write) == Allow && !replaced(m.rule, matches)
	})
}

func foldRules(rules []*rule) []*rule {
	folded := make([]*rule, len(rules))
	for i, r := range rules {
		segments := slices.Clone(r.pattern.segments)
		for i, segment := range segments {
			if segment != projectAnchor {
				segments[i] = FoldCase(segment)
			}
		}
		folded[i] = &rule{r.grant, pattern{segments, r.pattern.qualifier}, r.limitOnly}
	}
	return folded
}
