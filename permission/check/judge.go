package check

import (
	"path"
	"slices"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// judge decides the accesses of one call.
type judge struct {
	*Checker
	world  *resolve.Scope
	limits []*permission.Policy // the project files
	result *Result
	trust  *Access // set if the call runs in the sandbox, and the manifest relies on that

	protectionsOnly bool            // no grant applies to the names in hand
	denied          bool            // no walk can change the verdict any more
	walked          int             // entries visited by all of the call's walks
	followed        map[string]bool // directories entered through links, so that a loop ends
	made            map[string]bool // what the call writes, with the directories above; see willExist
}

func (j *judge) access(a *resolve.Access) error {
	switch {
	case a.Path != "":
		return j.file(a)
	case a.Resource == permission.Resource{}:
		j.result.Unfinished = j.result.Unfinished || a.Unfinished
		j.record(j.unnamed(a))
	case len(a.Places) > 0:
		return j.remote(a)
	case a.NamedOnly || a.Respells != permission.Resource{}:
		if decided := j.decide(j.request(a, a.Resource)); decided.Verdict != permission.Allow && j.counts(a, &decided) {
			decided.command, decided.like = a.Command, a.Like
			j.record(decided)
		}
	case a.Somewhere:
		decided := j.decide(j.request(a, a.Resource))
		for letter := range a.Mode.Each() {
			if j.policy.Best(a.Resource, letter, j.result.Call.Agent) == permission.Allow {
				return nil
			}
		}
		j.record(decided)
	default:
		decided := j.decide(j.request(a, a.Resource))
		if a.Resource.Namespace() == "web" && j.config.Own.listensOn(a.Resource, a.Port) {
			decided.restrict(permission.Deny, ByProtection, "it is Wombat's own listener")
		}
		j.record(decided.boundBy(a))
	}
	return nil
}

// counts reports whether the restriction of an access was meant for it. For the builtin eval, which is NamedOnly, a
// grant on "shell/eval" counts and one on "shell/*" does not. For shell/python/a/b.py, which Respells
// shell/python/a%2Fb.py, a grant on "shell/python/a" counts and one on "shell/python", which covers both, does not.
func (j *judge) counts(a *resolve.Access, decided *Access) bool {
	grants := append(j.covering(decided.request), decided.Grant)
	if a.Respells != (permission.Resource{}) {
		wider := j.covering(j.request(a, a.Respells))
		grants = slices.DeleteFunc(grants, func(g *permission.Grant) bool { return slices.Contains(wider, g) })
	}
	return slices.ContainsFunc(grants, func(g *permission.Grant) bool {
		return g != nil && (!a.NamedOnly || resolve.IsBelow(g.Resource, a.Resource.Cut(2).String()))
	})
}

// covering returns the grants of the manifest and the project files that cover a request.
func (j *judge) covering(request permission.Request) (grants []*permission.Grant) {
	for _, policy := range append([]*permission.Policy{j.policy}, j.limits...) {
		for _, cover := range policy.Covering(request) {
			grants = append(grants, cover.Grant)
		}
	}
	return grants
}

// unnamed decides a part of a call that has no resource. Where no command at all
// could be allowed, one that cannot be read is not worth a person's time.
func (j *judge) unnamed(a *resolve.Access) Access {
	call := j.result.Call
	tool, _ := call.ToolAccess(true)
	decided := Access{Resource: tool.Resource, Mode: permission.Execute, Verdict: permission.Allow}
	if _, isCommand := call.Args.Text("command"); isCommand != permission.No && call.Server == resolve.Native {
		shell, _ := permission.NewResource("shell")
		if j.policy.Best(shell, permission.Execute, call.Agent) == permission.Deny {
			decided.restrict(permission.Deny, ByUnknown, a.Unknown+a.Forbidden+", and the manifest allows no command")
		}
	}
	if a.Unknown == "" && a.Forbidden == "" {
		decided.restrict(permission.Deny, ByFault, "its resolver named no resource")
	}
	if decided.Verdict == permission.Allow && j.leavesToSandbox(a) {
		decided = *j.trust
		j.byTrust(&decided, a.Unknown)
		return decided
	}
	return decided.boundBy(a)
}

func (j *judge) request(a *resolve.Access, resource permission.Resource) permission.Request {
	call := &j.result.Call
	return permission.Request{
		Resource: resource, Mode: a.Mode, Tree: a.Tree, Alias: a.Alias, Port: a.Port, OwnRemote: a.OwnRemote,
		Agent: call.Agent, Args: &call.Args, Option: a.Option, Inline: a.Inline,
		LimitOnly: a.LimitOnly || a.Handed || a.NamedOnly,
	}
}

// decide takes the stricter of the manifest's answer and the project files'.
func (j *judge) decide(request permission.Request) Access {
	decided := Access{Resource: request.Resource, Mode: request.Mode, Tree: request.Tree, request: request}
	decided.take(j.policy.Decide(request), ByGrant)
	if decided.Grant == nil {
		decided.By = ByUmask
		if decided.Verdict == permission.Ask {
			decided.By = BySudo
		}
	}
	if decided.decision.Inline {
		decided.By, decided.Why = ByInlineCode, "it runs inline code, and no grant names "+request.Inline[0]+" in when.options"
	}
	j.lift(&decided)
	j.liftCommand(&decided)
	request.LimitOnly, request.Inline = true, nil
	for _, limit := range j.limits {
		if d := limit.Decide(request); d.Verdict < decided.Verdict {
			decided.take(d, ByProject)
		}
	}
	return decided
}

// record keeps an access, unless it only could have restricted and did not.
func (j *judge) record(a Access) {
	if !a.request.LimitOnly || a.Verdict != permission.Allow {
		j.result.Accesses = append(j.result.Accesses, a)
		j.denied = j.denied || a.Verdict == permission.Deny
	}
}

// file decides a path under each of its names: as written, and wherever its links lead.
func (j *judge) file(a *resolve.Access) error {
	at, err := resolve.Locate(j.world.FS, a.Path, a.NoFollow)
	if err != nil {
		return err
	}
	if leadsThroughOwnDirectory(at.Links) {
		a.Unknown = "/proc/self/cwd differs from one process to the next"
	}
	fold := j.world.FS.FoldsCase(at.Dir)
	written := path.Clean(a.Path)
	names := []string{written}
	if at.Path != written {
		names = append(names, at.Path)
	}
	required := len(names)
	for _, via := range at.Via {
		if !slices.Contains(names, via) {
			names = append(names, via)
		}
	}
	for i, name := range names {
		access := *a
		access.LimitOnly = a.LimitOnly || i >= required
		if err := j.name(&access, name, at, fold); err != nil {
			return err
		}
	}
	if err := j.secondPath(a, at, fold); err != nil || a.Walk == nil || j.leavesToSandbox(a) {
		return err
	}
	return j.tree(a, at, names[:required], fold)
}

// leadsThroughOwnDirectory reports whether a path was followed to Wombat's working directory, which need not be the tool's.
func leadsThroughOwnDirectory(links []string) bool {
	return (slices.Contains(links, "/proc/self") || slices.Contains(links, "/proc/thread-self")) &&
		slices.ContainsFunc(links, func(link string) bool { return path.Base(link) == "cwd" })
}

func (j *judge) name(a *resolve.Access, name string, at resolve.Location, fold bool) error {
	if a.Walk != nil && a.Walk.Contents { // the directory itself is only listed
		listing := *a
		listing.Mode = permission.Read
		a = &listing
	}
	request, err := j.fileRequest(a, name, fold)
	if err != nil {
		return err
	}
	decided := Access{Resource: request.Resource, Mode: a.Mode, Verdict: permission.Allow, request: request}
	if !j.protectionsOnly && (!a.Handed || at.Info != nil && !at.Info.IsDir()) {
		decided = j.decide(request)
	}
	decided.Tree = a.Walk != nil && at.Info != nil && at.Info.IsDir()
	j.protect(&decided, a, name, at.Info != nil && at.Info.IsDir(), fold)
	j.record(decided.boundBy(a))
	return nil
}

func (j *judge) fileRequest(a *resolve.Access, name string, fold bool) (permission.Request, error) {
	resource, err := permission.FileResource(name)
	request := j.request(a, resource)
	request.FoldCase = fold
	return request, err
}
