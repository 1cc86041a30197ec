package grants

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// ErrAllowed means that a manifest needs no further grant.
var ErrAllowed = errors.New("the manifest already allows it")

// Proposal is a grant for one access of a logged call.
type Proposal struct {
	Grant permission.Grant `json:"grant"`
	// Adds is the letters that the call lacked. The grant's others keep what held there before.
	Adds permission.Mode `json:"adds"`
	// Wider says how the grant reaches well past the call, if it does. A person must be told.
	Wider string `json:"wider,omitzero"`
	// Overrides is the grant that denied the call, if one did.
	Overrides *permission.Grant `json:"overrides,omitzero"`

	secret bool // a grant denies reading the file or variable
}

// LiftsBan reports whether the grant makes an exception to one that allows nothing at all, or that keeps a secret.
func (p Proposal) LiftsBan() bool {
	return p.secret || p.Overrides != nil && p.Overrides.Mode|p.Overrides.Ask == 0
}

// need is an access that was not simply allowed, and whose it was.
type need struct {
	audit.Access
	agent, project string
	thisAgent      bool // grant it to no other agent
}

// place is a manifest as it holds in one project.
type place struct {
	manifest      *permission.Manifest
	policy        *permission.Policy
	home, project string
}

func newPlace(manifest *permission.Manifest, home, project string) place {
	checker := check.New(check.Config{Manifest: manifest, FS: resolve.Disk, Home: home, Start: cmp.Or(project, home)})
	return place{manifest, checker.Policy(), home, project}
}

// with is the place once grant has been set, as permission.SetGrant sets it.
func (p place) with(grant permission.Grant) place {
	return newPlace(p.manifest.With(grant), p.home, p.project)
}

// propose builds a grant, and tries it out before it offers it.
func (p place) propose(n need) (Proposal, error) {
	request, err := n.request()
	if err != nil {
		return Proposal{}, err
	}
	// The log has no arguments, but the call met the conditions of the grant that decided it.
	var grant permission.Grant
	if i := slices.IndexFunc(p.manifest.Grants, func(g permission.Grant) bool { return n.Rule != "" && g.String() == n.Rule }); i >= 0 {
		grant.When = p.manifest.Grants[i].When
		meet(&request, grant.When)
	}
	before := p.policy.Decide(request)
	if before.Verdict == permission.Allow {
		return Proposal{}, ErrAllowed
	}
	grant.Resource = p.pattern(request.Resource)
	if n.agent != "" && (n.thisAgent || p.dependsOnAgent(request)) {
		grant.Agents = []string{n.agent}
		if strings.Contains(n.agent, "*") {
			return Proposal{}, errors.New("the agent's name holds a *, which a grant would read as any agent")
		}
	}
	grant.Mode, grant.Ask = p.policy.LettersWith(request)

	proposal := Proposal{Grant: grant, Adds: request.Mode, Wider: n.wider(request.Resource), secret: p.keepsSecret(request)}
	if before.Verdict == permission.Deny {
		proposal.Overrides = before.Grant
	}
	switch after := p.with(grant).policy.Decide(request); {
	case after.Verdict == permission.Allow:
		return proposal, nil
	case after.Grant != nil && !after.Grant.SameScope(grant):
		return Proposal{}, fmt.Errorf("the grant %s would still decide it", after.Grant)
	default:
		return Proposal{}, errors.New("no grant can spell its name")
	}
}

// keepsSecret reports whether a grant denies reading the resource, under any case since the log does not say whether
// the volume ignores it. A file is kept secret whatever the call wanted to do with it.
func (p place) keepsSecret(r permission.Request) bool {
	if isCloud := slices.Contains([]string{"aws", "k8s"}, r.Resource.Namespace()); isCloud && r.Mode&permission.Execute != 0 {
		r.Mode, r.LimitOnly = permission.Execute, true // which is what reading a secret needs there
		return p.policy.Decide(r).Verdict == permission.Deny
	}
	isFile := r.Resource.Namespace() == "filesystem"
	if r.Mode&permission.Read == 0 && !isFile {
		return false
	}
	r.Mode, r.LimitOnly, r.FoldCase = permission.Read, true, isFile
	return p.policy.Decide(r).Verdict == permission.Deny
}

func (n need) request() (permission.Request, error) {
	r, err := permission.LoggedRequest(n.Resource, n.Mode)
	// Below a directory only the files that exist count, and the log names the one that was in the way.
	r.Agent, r.Tree = n.agent, n.Tree && r.Resource.Namespace() != "filesystem"
	return r, err
}

// meet makes a request that fulfils the conditions, and no others.
func meet(r *permission.Request, when *permission.When) {
	if when == nil {
		return
	}
	r.Args = patternArgs(when.Args)
	r.Option = func(option string) permission.Truth {
		if slices.Contains(when.Options, option) {
			return permission.Yes
		}
		return permission.No
	}
}

// patternArgs are arguments that match their patterns, since a pattern matches itself.
type patternArgs map[string]string

func (a patternArgs) Text(name string) (string, permission.Truth) {
	if text, ok := a[name]; ok {
		return text, permission.Yes
	}
	return "", permission.No
}

// pattern never uses $PROJECT, which would open the same file in every other project.
func (p place) pattern(resource permission.Resource) string {
	home, err := permission.FileResource(filepath.ToSlash(p.home))
	if rest, ok := strings.CutPrefix(resource.String(), home.String()+"/"); ok && err == nil && home.String() != "filesystem" {
		return "filesystem/~/" + rest
	}
	return resource.String()
}

// dependsOnAgent reports whether agents are treated differently here. One grant for all would level them.
func (p place) dependsOnAgent(r permission.Request) bool {
	r.Agent = ""
	return slices.ContainsFunc(p.policy.Covering(r), func(c permission.Cover) bool { return len(c.Grant.Agents) > 0 })
}

// wider says how a grant, which covers everything below its resource, covers far more than one call.
func (n need) wider(resource permission.Resource) string {
	path, isFile := strings.CutPrefix(n.Resource, "filesystem/")
	isCommand := resource.Namespace() == "shell"
	switch {
	case n.Cut:
		return resource.Breadth() + "; the log does not keep the rest of the call's resource"
	case n.Tree && !isCommand: // the call itself touched all of it
		return ""
	case resource.Broad(), isFile && isDirectory(path):
		return resource.Breadth()
	}
	return ""
}

func isDirectory(path string) bool {
	if filepath.VolumeName(path) == "" {
		path = "/" + path
	}
	return home.IsDir(path)
}
