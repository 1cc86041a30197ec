package permission

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// noProject stands for $PROJECT while a grant for every project is worked out, so that it inherits nothing from one.
const noProject = "/\x01"

// ErrWouldNarrow means that a grant for one project would cross grants that allow more inside it.
var ErrWouldNarrow = errors.New("kept to one project, the grant would take away what narrower grants allow")

// Widen returns the grant that adds want's letters to what the manifest allows at want's resource, under want's
// conditions. A narrower grant replaces all four letters, so the result repeats the others as they hold there now.
// lifts is the grant that denies one of the wanted letters there, if any does.
func (m *Manifest) Widen(home string, want Grant) (grant Grant, lifts *Grant, err error) {
	scope, err := want.Scope()
	if err != nil {
		return want, nil, err
	}
	env := Env{Home: home, Project: noProject}
	if project := want.project(); project != "" {
		env.Project = project.Path(home)
	}
	request := Request{Port: "443"}
	request.Option = func(option string) Truth { return truth(slices.Contains(want.Options(), option)) }
	if len(want.Agents) > 0 {
		request.Agent = want.Agents[0]
	}
	request.Resource, err = ParseResource(scope.At(env).rule.pattern.String())
	if err != nil {
		return want, nil, err
	}
	policy, crossed := m.Bind(env), m.crossedBy(&want).Bind(env)
	grant = want
	for request.Mode = range AllModes.Each() {
		now := policy.Decide(request)
		switch {
		case want.Mode&request.Mode != 0 && now.Verdict == Deny && now.Grant != nil:
			lifts = now.Grant
		case want.Mode&request.Mode != 0:
		case now.Verdict == Allow:
			grant.Mode |= request.Mode
		case want.project() != "" && crossed.Best(request.Resource, request.Mode, request.Agent) == Allow:
			// These narrower grants lack the condition, so they would not replace this one, and the stricter would hold.
			return want, nil, fmt.Errorf("%w: %s below %s", ErrWouldNarrow, request.Mode.Words(), want.Resource)
		case now.Verdict == Ask:
			grant.Ask |= request.Mode
		}
	}
	return grant, lifts, nil
}

// crossedBy returns the manifest without the grants that have all of another's conditions.
func (m *Manifest) crossedBy(other *Grant) *Manifest {
	rest := *m
	rest.Grants = slices.DeleteFunc(slices.Clone(m.Grants), func(g Grant) bool { return g.carries(other) })
	return &rest
}

// With returns a copy of the manifest with the grant set, as SetGrant sets it in a file.
func (m *Manifest) With(grant Grant) *Manifest {
	changed := *m
	changed.Grants = append(slices.DeleteFunc(slices.Clone(m.Grants), grant.SameScope), grant)
	return &changed
}

// Tilde writes a path below the home directory as ~/NAME.
func Tilde(path, home string) string {
	if strings.Trim(home, "/") == "" || !strings.HasPrefix(path+"/", home+"/") {
		return path
	}
	return homeAnchor + strings.TrimPrefix(path, home)
}

// UsualMode is the letter that a person means who allows a resource and names none: to run it, or to read it.
func UsualMode(resource string) Mode {
	namespace, _, _ := strings.Cut(resource, "/")
	if slices.Contains([]string{"shell", "tool", "secret", "outside", "contained"}, namespace) {
		return Execute
	}
	return Read
}
