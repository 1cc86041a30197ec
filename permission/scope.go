package permission

import (
	"cmp"
	"maps"
	"slices"
)

// Scope is where a grant applies: its pattern and conditions. Scopes compare
// without knowing where ~ and $PROJECT are.
type Scope struct{ rule *rule }

// Scope returns where the grant applies, or why a manifest would refuse it.
func (g Grant) Scope() (Scope, error) {
	if _, err := g.validate(); err != nil {
		return Scope{}, err
	}
	p, err := parsePattern(g.Resource)
	return Scope{&rule{grant: &Grant{Resource: p.String(), Agents: g.Agents, When: g.When}, pattern: p}}, err
}

// Grant returns a grant of no letters on the scope.
func (s Scope) Grant() Grant { return *s.rule.grant }

// String is the same for scopes that differ only in spelling.
func (s Scope) String() string { return s.rule.grant.Resource + s.rule.grant.conditionText() }

// Namespace is the pattern's first segment.
func (s Scope) Namespace() string { return s.rule.pattern.at(0) }

// At returns the scope with ~ and $PROJECT expanded.
func (s Scope) At(env Env) Scope {
	bound := *s.rule
	bound.expand(env)
	return Scope{&bound}
}

// Within reports whether outer applies to every request that s applies to. It is
// true more often than Replaces, which takes conditions only as they are written.
func (s Scope) Within(outer Scope) bool {
	inner := s.rule.pattern
	if inner.anchor() != outer.rule.pattern.anchor() {
		if outer.rule.pattern.anchor() != "" {
			return false
		}
		inner = inner.anywhere("\x00")
	}
	return outer.rule.pattern.contains(inner) && s.rule.grant.implies(outer.rule.grant)
}

// Replaces reports whether a grant on s replaces one on other, wherever the project lies.
func (s Scope) Replaces(other Scope) bool {
	return surelyWithin(s.rule, other.rule) && !surelyWithin(other.rule, s.rule)
}

// MayReplace reports whether a grant on s could replace one on other, for some place of the project.
func (s Scope) MayReplace(other Scope) bool {
	return mayBeWithin(s.rule, other.rule) && !surelyWithin(other.rule, s.rule)
}

// Meet returns a scope where both patterns match and both conditions hold. Where
// one grant cannot state both conditions, it has those of s and is not Within other.
func (s Scope) Meet(other Scope) (Scope, bool) {
	own, others := s.rule.grant, other.rule.grant
	if !own.sharesAgent(others) || !s.rule.pattern.anywhere().meets(other.rule.pattern.anywhere()) {
		return Scope{}, false
	}
	shared, ok := meet(s.rule.pattern, other.rule.pattern)
	if !ok || shared.at(1) == nativeServer && max(s.rule.pattern.qualifier, other.rule.pattern.qualifier) == anyMCPServer {
		return Scope{}, false
	}
	both := Grant{Resource: shared.String(), Agents: own.Agents}
	if len(others.Agents) > 0 && (&Grant{Agents: others.Agents}).carries(&Grant{Agents: own.Agents}) {
		both.Agents = others.Agents
	}
	when := When{Options: own.Options(), Args: map[string]string{}, Project: cmp.Or(own.project(), others.project())}
	if when.Options == nil {
		when.Options = others.Options()
	}
	maps.Copy(when.Args, own.args())
	for name, glob := range others.args() {
		mine, stated := when.Args[name]
		if stated && !globsMeet(mine, glob) {
			return Scope{}, false
		}
		if !stated || matchGlob(mine, glob) {
			when.Args[name] = glob
		}
	}
	if len(when.Options)+len(when.Args) > 0 || when.Project != "" {
		both.When = &when
	}
	scope, err := both.Scope()
	return scope, err == nil
}

// implies reports whether other's conditions hold whenever g's do.
func (g *Grant) implies(other *Grant) bool {
	agents := g.Agents
	if len(agents) == 0 {
		agents = []string{"*"}
	}
	if len(other.Agents) > 0 && slices.ContainsFunc(agents, func(agent string) bool { return !other.names(agent) }) {
		return false
	}
	if other.project() != "" && g.project() != other.project() {
		return false
	}
	if wanted := other.Options(); len(wanted) > 0 &&
		(len(g.Options()) == 0 || slices.ContainsFunc(g.Options(), func(option string) bool { return !slices.Contains(wanted, option) })) {
		return false
	}
	for name, glob := range other.args() {
		if own, ok := g.args()[name]; !ok || !matchGlob(glob, own) {
			return false
		}
	}
	return true
}

func (g *Grant) args() map[string]string {
	if g.When == nil {
		return nil
	}
	return g.When.Args
}
