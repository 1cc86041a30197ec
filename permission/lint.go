package permission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/jsonc"
)

// Warning is a grant that is valid but may not do what its author meant.
type Warning struct {
	Grant   int    `json:"grant"` // its index in Manifest.Grants, or -1 for a budget
	Message string `json:"message"`
}

// LintEnv is what Lint may know of the machine. Its zero value is enough.
type LintEnv struct {
	Namespaces   []string               // those of plugins
	Agents       []string               // the names of the agent CLIs
	Exists       func(path string) bool // whether a top-level directory exists
	MeantToCross func(a, b *Grant) bool // whether a grant that takes letters from another needs no warning
	FromPreset   func(*Grant) bool      // whether a grant is a preset's, which may name another system's directory
}

// Lint warns of grants that can match nothing, and of grants that cross.
func Lint(m *Manifest, env LintEnv) []Warning {
	s := newSide(m, asWritten, 0)
	var warnings []Warning
	index := 0
	for _, r := range s.rules {
		for &m.Grants[index] != r.grant {
			index++
		}
		for _, message := range []string{r.whyNoMatch(env), env.nearMiss(r.grant.Agents...), s.crossing(r, env.MeantToCross)} {
			if message != "" {
				warnings = append(warnings, Warning{index, fmt.Sprintf("grant %q %s", r.grant.Resource, message)})
			}
		}
	}
	for _, budget := range m.Budgets {
		message := env.nearMiss(budget.Agent)
		if budget.Tool != "" && !isWild(budget.Tool) && !strings.Contains(budget.Tool, "__") {
			message = "can match nothing: a tool is named server__tool, as in native__Bash or github__*"
		}
		if message != "" {
			warnings = append(warnings, Warning{-1, fmt.Sprintf("the budget of %s %s", budget, message)})
		}
	}
	return slices.Compact(warnings)
}

// nearMiss describes a name that is almost an agent CLI's. Any other may be one that --agent gives.
func (env LintEnv) nearMiss(agents ...string) string {
	for _, agent := range agents {
		name, _ := SplitCaller(strings.ToLower(strings.TrimSpace(agent)))
		if slices.Contains(env.Agents, name) || isWild(name) {
			continue
		}
		for _, known := range env.Agents {
			if _, distance := jsonc.Nearest(name, []string{known}); distance <= 1 || strings.Contains(name, known) {
				return fmt.Sprintf("names the agent %q, which only --agent can give; the CLI is called %q", agent, known)
			}
		}
	}
	return ""
}

func (r *rule) whyNoMatch(env LintEnv) string {
	p, named := r.pattern, r.pattern.literalPrefix()
	if len(named) == 0 {
		return ""
	}
	known := append(Namespaces(), env.Namespaces...)
	hasOtherWildcard := func(s string) bool { return strings.Contains(s, "?") || isWild(s) && strings.Contains(s, "[") }
	switch {
	case !slices.Contains(known, named[0]):
		nearest, _ := jsonc.Nearest(named[0], known)
		return fmt.Sprintf("can match nothing unless a plugin has the namespace %q; the nearest is %q, "+
			"and a server with no resolver is tool/%s", named[0], nearest, named[0])
	case slices.ContainsFunc(p.segments, hasOtherWildcard):
		return "has ? or [ ], which match only themselves; * and ** are the only wildcards"
	case slices.ContainsFunc(p.segments, func(s string) bool { return s != strings.TrimSpace(s) }):
		return "has a segment that starts or ends with a space"
	}
	if lint := namespaceNamed(named[0]).lint; lint != nil {
		return lint(r, env)
	}
	return ""
}

func lintPath(r *rule, env LintEnv) string {
	p, named := r.pattern, r.pattern.literalPrefix()
	switch {
	case env.FromPreset != nil && env.FromPreset(r.grant):
		return ""
	case len(named) > 1 && p.anchor() == "" && env.Exists != nil && !env.Exists("/"+named[1]):
		return fmt.Sprintf("can match nothing: paths are absolute, and /%s does not exist; "+
			"start with filesystem/$PROJECT, filesystem/~ or filesystem/**", named[1])
	case len(named) == 1 && len(p.segments) == 2 && p.at(1) != "*":
		return "matches only in the root directory; for any depth, write filesystem/**/" + p.at(1)
	}
	return ""
}

func lintCommand(r *rule, _ LintEnv) string {
	isOption := func(word string) bool {
		return len(word) > 1 && word[0] == '-' && word != "--version" && word != "--help"
	}
	switch {
	case slices.ContainsFunc(r.pattern.segments, isOption):
		return "can match nothing: options are not part of a command's resource; put them in when.options"
	case r.grant.Mode|r.grant.Ask != 0 && r.grant.Verdict(Execute) == Deny:
		return "allows nothing: commands need x"
	}
	return ""
}

func lintURL(r *rule, _ LintEnv) string {
	host := r.pattern.at(1)
	example := strings.ReplaceAll(host, "*", "1")
	if isWild(host) && r.grant.Mode != 0 && strings.Contains(host, ".") && IsPrivateHost(example) {
		return "allows nothing: a wildcard never allows a loopback or private host, so name each one"
	}
	return ""
}

func lintTable(r *rule, _ LintEnv) string {
	p := r.pattern
	switch {
	case p.String() != strings.ToLower(p.String()):
		return "has capitals, so it matches only a name that SQL puts in double quotes"
	case strings.Contains(p.at(1), "."):
		return "names a schema with a dot in it; for a table, write postgres/" + strings.Replace(p.at(1), ".", "/", 1)
	}
	return ""
}

func lintTool(r *rule, _ LintEnv) string {
	server := r.pattern.at(1)
	switch {
	case strings.Contains(server, "__"):
		return "can match nothing: write tool/" + strings.Replace(server, "__", "/", 1)
	case len(r.grant.Options()) > 0:
		return "can match nothing: when.options applies to the resources of a command, such as shell/git"
	}
	return ""
}

// crossing describes a grant from which r takes letters although neither replaces the other.
func (s *side) crossing(r *rule, meant func(a, b *Grant) bool) string {
	for letter := range AllModes.Each() {
		for verdict := Allow; verdict > r.grant.Verdict(letter); verdict-- {
			for other := range s.related(r, letter, verdict) {
				if message := s.describeCrossing(r, other); message != "" && (meant == nil || !meant(r.grant, other.grant)) {
					return message
				}
			}
		}
	}
	return ""
}

func (s *side) describeCrossing(r, other *rule) string {
	within := surelyWithin(r, other)
	if !r.grant.sharesAgent(other.grant) || within != surelyWithin(other, r) {
		return ""
	}
	shared, ok := meet(r.pattern, other.pattern)
	if !ok {
		return ""
	}
	settling := Settle(shared.String(), r.grant, other.grant)
	settlers := s.containing(&rule{grant: &settling, pattern: shared})
	if slices.ContainsFunc(settlers, func(third *rule) bool {
		return replacedAmong(r, []*rule{third}) && replacedAmong(other, []*rule{third})
	}) {
		return ""
	}
	var taken Mode
	for letter := range AllModes.Each() {
		if r.grant.Verdict(letter) < other.grant.Verdict(letter) {
			taken |= letter
		}
	}
	if within {
		return fmt.Sprintf("is given twice, and the stricter takes %s from the other; keep one", taken.Words())
	}
	crosses := fmt.Sprintf("crosses %q and takes %s from it where both apply",
		other.grant.Resource+other.grant.conditionText(), taken.Words())
	if r.grant.KeepsSecret() { // people paste what is offered, so it must not open the secret
		settling.Mode, settling.Ask = r.grant.Mode, r.grant.Ask
		return fmt.Sprintf("%s; %s would settle it, and keep that unreadable", crosses, settling.JSON())
	}
	return fmt.Sprintf("%s; if that is not meant, %s would settle it", crosses, settling.JSON())
}

// meet returns a pattern within both a and b. It leaves out overlaps that nobody
// means, such as a directory named .env that holds a *.md file.
func meet(a, b pattern) (pattern, bool) {
	if slices.Contains(a.segments, anyDepth) {
		a, b = b, a
	}
	merged := slices.Clone(a.segments)
	for i, segment := range b.segments {
		if segment == anyDepth && !slices.Contains(a.segments, anyDepth) {
			merged = append(merged, b.segments[i:]...)
			break
		}
		if i == len(merged) {
			merged = append(merged, segment)
		} else if matchGlob(merged[i], segment) && merged[i] != anyDepth {
			merged[i] = segment
		}
	}
	unconditional := new(Grant)
	for _, candidate := range []pattern{a, b, {merged, max(a.qualifier, b.qualifier)}} {
		inner := &rule{grant: unconditional, pattern: candidate}
		if surelyWithin(inner, &rule{grant: unconditional, pattern: a}) && surelyWithin(inner, &rule{grant: unconditional, pattern: b}) {
			return candidate, true
		}
	}
	return pattern{}, false
}
