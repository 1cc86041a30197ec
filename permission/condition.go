package permission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// applies evaluates the grant's agents and when for a request. A policy holds no rule that is for another project.
func (g *Grant) applies(r *Request) Truth {
	holds := g.appliesTo(r.Agent)
	if g.When == nil || holds == No {
		return holds
	}
	if len(g.When.Options) > 0 {
		present := No
		for i := 0; r.Option != nil && i < len(g.When.Options); i++ {
			present = max(present, r.Option(g.When.Options[i]))
		}
		holds = min(holds, present)
	}
	for name, pattern := range g.When.Args {
		if r.Args == nil {
			return No
		}
		text, isText := r.Args.Text(name)
		if isText == Yes {
			isText = truth(matchGlob(pattern, text))
		}
		holds = min(holds, isText)
	}
	return holds
}

// carries reports whether g has all of other's conditions. A shorter list of
// options does not count: an exception for -f must not lift a rule on -r or -f from "-rf".
func (g *Grant) carries(other *Grant) bool {
	if len(other.Agents) > 0 && (len(g.Agents) == 0 ||
		slices.ContainsFunc(g.Agents, func(agent string) bool { return !other.names(agent) })) {
		return false
	}
	if other.When == nil {
		return true
	}
	if other.When.Project != "" && g.project() != other.When.Project {
		return false
	}
	if g.When == nil || len(other.When.Options) > 0 && !slices.Equal(sortedSet(g.When.Options), sortedSet(other.When.Options)) {
		return false
	}
	for name, pattern := range other.When.Args {
		if own, ok := g.When.Args[name]; !ok || own != pattern {
			return false
		}
	}
	return true
}

// Settle returns a grant on resource that has the conditions of two crossing
// grants, and so replaces both there, with the letters of the more lenient one.
func Settle(resource string, strict, lenient *Grant) Grant {
	settled := Grant{Resource: resource, Mode: lenient.Mode, Ask: lenient.Ask, Agents: commonAgents(strict, lenient)}
	for _, when := range []*When{lenient.When, strict.When} {
		if when == nil {
			continue
		}
		if settled.When == nil {
			settled.When = &When{Args: map[string]string{}}
		}
		settled.When.Project = cmp.Or(when.Project, settled.When.Project)
		if maps.Copy(settled.When.Args, when.Args); len(when.Options) > 0 {
			settled.When.Options = when.Options
		}
	}
	return settled
}

// KeepsSecret reports whether the grant denies reading a file or a variable, as one on filesystem/**/.env does.
func (g *Grant) KeepsSecret() bool {
	namespace, _, _ := strings.Cut(g.Resource, "/")
	return (namespace == "filesystem" || namespace == "env") && g.Verdict(Read) == Deny
}

// Options returns when.options, if the grant has any.
func (g *Grant) Options() []string {
	if g.When == nil {
		return nil
	}
	return g.When.Options
}

// conditionText spells the conditions the same way however the file orders them.
func (g *Grant) conditionText() string {
	var text strings.Builder
	if len(g.Agents) > 0 {
		text.WriteString(" for " + strings.Join(sortedSet(g.Agents), ", "))
	}
	if options := g.Options(); len(options) > 0 {
		text.WriteString(" with " + strings.Join(sortedSet(options), " or "))
	}
	if g.When != nil {
		for _, name := range slices.Sorted(maps.Keys(g.When.Args)) {
			fmt.Fprintf(&text, " when %q is %q", name, g.When.Args[name])
		}
	}
	if project := g.project(); project != "" {
		fmt.Fprintf(&text, " in %q", string(project))
	}
	return text.String()
}

func sortedSet(words []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(words)))
}
