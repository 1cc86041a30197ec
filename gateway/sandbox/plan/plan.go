// Package plan works out what a contained program sees of the disk: a manifest goes in, and trees and masks come out.
// It changes nothing, and knows no operating system's sandbox.
package plan

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// Kind is what a program finds at a path, and below it.
type Kind string

// The kinds. No real file can be changed from inside: that takes the broker.
const (
	Hidden   Kind = "hidden"
	Readable Kind = "readable" // the real files
	Runnable Kind = "runnable" // the real files, which may be run too
	Scratch  Kind = "scratch"  // an empty directory of the sandbox's own
	Cache    Kind = "cache"    // a directory of its own that is kept
	Overlay  Kind = "overlay"  // the same, on top of the real files
	Link     Kind = "link"     // a symbolic link on the way to something visible
)

// Private reports whether changes below a path of this kind stay in the sandbox.
func (k Kind) Private() bool { return k == Scratch || k == Cache || k == Overlay }

// Real reports whether a path of this kind shows the real files.
func (k Kind) Real() bool { return k == Readable || k == Runnable }

// Mount is a path whose kind differs from that of its directory. The root is Hidden.
type Mount struct {
	Path   string
	Kind   Kind
	Info   fs.FileInfo // of the real file; nil if there is none
	Target string      // of a Link
}

// Subject is whom a plan is for.
type Subject struct {
	Agent    string
	Line     string         // the command, if a grant lends it something
	Approved []check.Access // what a person approved for the command
}

// Plan is the outline of what a subject sees. Scan finds the masks within it.
type Plan struct {
	Mounts []Mount // a directory comes before what is in it

	subject  Subject
	checker  *check.Checker
	disk     resolve.FS
	policies []*permission.Policy
	project  string
	found    *finder
	points   map[string]*point

	showsRoot bool
	snapshot  resolve.FS // while the outline is made, the disk with each file looked at once
}

// point is a path that a grant or a protection names, or a directory above one.
type point struct {
	kind     Kind
	info     fs.FileInfo
	searched bool // patterns such as **/.env are looked for below it
}

// New plans for the disk as it is now.
func New(checker *check.Checker, disk resolve.FS, subject Subject) (*Plan, error) {
	p, err := survey(checker, disk, subject)
	if err != nil {
		return nil, err
	}
	p.points = map[string]*point{"/": {kind: Hidden}}
	for _, name := range slices.Sorted(maps.Keys(p.found.names)) {
		p.place(name, p.found)
	}
	p.addLinks(p.found)
	p.snapshot = nil
	return p, nil
}

// survey finds the points of a plan, and decides none of them.
func survey(checker *check.Checker, disk resolve.FS, subject Subject) (*Plan, error) {
	policies, err := checker.Policies()
	if err != nil {
		return nil, err
	}
	p := &Plan{subject: subject, checker: checker, disk: disk, policies: policies}
	p.found = newFinder(p)
	p.snapshot, p.project = p.found, p.found.real(checker.Project())
	p.found.findAll()
	return p, nil
}

// Holds reports whether all that the plan was made from is as it was. That costs a quarter of a new plan.
func (p *Plan) Holds(checker *check.Checker) bool {
	now, err := survey(checker, p.disk, p.subject)
	return err == nil && slices.Equal(now.policies, p.policies) && now.found.equal(p.found)
}

// place decides a point whose directory has been decided.
func (p *Plan) place(name string, found *finder) {
	parent := p.points[path.Dir(name)]
	at := &point{kind: parent.kind, info: found.lstat(name), searched: parent.searched || !parent.kind.Real()}
	p.points[name] = at
	grant, isBuiltIn := p.checker.RuntimeGrant(name)
	switch {
	case name == "/proc" || name == "/dev":
		at.kind = Scratch // the back end brings its own
		return
	case isBuiltIn && grant.Kind >= check.Scratch && p.staysPrivate(name, grant, parent.kind, at.info):
		if grant.Path != name && parent.kind.Private() {
			return
		}
		at.kind = privateKind(grant.Kind, at.info)
	case at.info == nil:
		if parent.kind.Real() && found.leadsOn[name] && !p.Shows(name) || parent.kind.Private() && p.isApproved(name) {
			at.kind = Hidden // so that what is allowed here or below is shown when it arrives
		}
		return
	case at.info.Mode()&fs.ModeSymlink != 0:
		return
	default:
		at.kind = p.kindOf(name, at.info, parent.kind)
		if isBuiltIn && grant.Kind == check.Installed {
			at.searched = found.names[name] || grant.Path != name && parent.kind.Real() && parent.searched
		}
		at.searched = at.searched || resolve.IsBelow(name, p.project)
		if at.kind == parent.kind {
			return
		}
	}
	p.Mounts = append(p.Mounts, Mount{Path: name, Kind: at.kind, Info: at.info})
}

// staysPrivate reports whether a path below a private built-in grant is not taken back by the manifest.
func (p *Plan) staysPrivate(name string, grant check.RuntimeGrant, parent Kind, info fs.FileInfo) bool {
	if grant.Path != name && !parent.Private() {
		return false
	}
	write := p.check(name, permission.Write)
	if write.Verdict != permission.Allow || write.Accesses[0].By != check.ByRuntime || p.isApproved(name) {
		return false
	}
	read := p.check(name, permission.Read)
	if read.Verdict != permission.Allow {
		return false
	}
	isNamed := grant.Path != name && parent != Overlay && read.Accesses[0].By != check.ByRuntime && info != nil
	return !isNamed
}

// isApproved reports whether a person was asked about this very path, and so meant the real one.
func (p *Plan) isApproved(name string) bool {
	resource, _ := permission.FileResource(name)
	return slices.ContainsFunc(p.subject.Approved, func(a check.Access) bool {
		return a.Verdict == permission.Ask && a.Resource == resource
	})
}

func privateKind(kind check.RuntimeKind, info fs.FileInfo) Kind {
	switch {
	case kind == check.Scratch:
		return Scratch
	case kind == check.Overlay && info != nil && info.IsDir():
		return Overlay
	default:
		return Cache
	}
}

// kindOf decides a real file. One that cannot be run anyway keeps its directory's kind, which saves a mount.
func (p *Plan) kindOf(name string, info fs.FileInfo, parent Kind) Kind {
	if !p.Shows(name) || info.Mode()&fs.ModeSocket != 0 {
		return Hidden
	}
	if parent == Runnable && !info.IsDir() && info.Mode()&0o111 == 0 {
		return Runnable
	}
	if p.allows(name, permission.Execute) {
		return Runnable
	}
	return Readable
}

// check asks the same check as `wombat explain`.
func (p *Plan) check(name string, letter permission.Mode) *check.Result {
	use := check.FileUse{Path: name, Mode: letter.Letters(), NoFollow: true, Command: p.subject.Line}
	call := use.Call(p.subject.Agent)
	call.FS = p.snapshot
	return p.checker.Check(call)
}

// allows reports whether the subject may use the real file at a path.
func (p *Plan) allows(name string, letter permission.Mode) bool {
	return p.Passes(p.subject.Approved, p.check(name, letter).Accesses)
}

// Shows reports whether the subject may read a real file.
func (p *Plan) Shows(name string) bool { return p.allows(name, permission.Read) }

// MayWrite reports whether the subject may change a real file.
func (p *Plan) MayWrite(name string) bool { return p.allows(name, permission.Write) }

// addLinks keeps the links that lead to something visible from a place that does not show the real files.
func (p *Plan) addLinks(found *finder) {
	for _, link := range slices.Sorted(maps.Keys(found.links)) {
		leadsSomewhere := slices.ContainsFunc(found.links[link], func(name string) bool { return p.KindAt(name) != Hidden })
		target, err := p.disk.ReadLink(link)
		if err == nil && leadsSomewhere && !p.KindAt(path.Dir(link)).Real() {
			p.Mounts = append(p.Mounts, Mount{Path: link, Kind: Link, Target: target})
		}
	}
}

// KindAt returns the kind of the tree that holds a path without links. It knows nothing of what Scan finds.
func (p *Plan) KindAt(name string) Kind {
	for {
		if at, ok := p.points[name]; ok {
			return at.kind
		}
		name = name[:max(1, strings.LastIndexByte(name, '/'))]
	}
}

// IsInstalled reports whether a path belongs to the system or to a toolchain.
func (p *Plan) IsInstalled(name string) bool {
	grant, ok := p.checker.RuntimeGrant(name)
	return ok && grant.Kind == check.Installed && !resolve.IsBelow(name, p.project)
}

// Same reports whether two plans have one outline. Hidden files where Scan looks do not count.
func (p *Plan) Same(other *Plan, sameFile func(a, b fs.FileInfo) bool) bool {
	return slices.Equal(p.policies, other.policies) && slices.EqualFunc(p.outline(), other.outline(), func(a, b Mount) bool {
		needsFile := a.Kind.Real() || a.Kind == Hidden
		return a.Path == b.Path && a.Kind == b.Kind && a.Target == b.Target && (!needsFile || sameFile(a.Info, b.Info))
	})
}

func (p *Plan) outline() []Mount {
	return slices.DeleteFunc(slices.Clone(p.Mounts), func(m Mount) bool {
		if m.Kind == Link || m.Kind.Private() {
			return false
		}
		parent := p.points[path.Dir(m.Path)]
		return parent.searched && parent.kind.Real() && !m.Info.IsDir()
	})
}

// Lends reports whether a grant on files names a command line, which then needs a plan of its own.
func Lends(checker *check.Checker, line string) bool {
	policies, _ := checker.Policies() // New reports the error
	return slices.ContainsFunc(policies, func(policy *permission.Policy) bool {
		return slices.ContainsFunc(policy.Places(), func(place permission.Place) bool {
			return place.Grant.NamesArgument("command", line)
		})
	})
}

// Passes reports whether every access to a real file is allowed, or is an ask that a person has approved.
func (p *Plan) Passes(approved, accesses []check.Access) bool {
	return !slices.ContainsFunc(accesses, func(a check.Access) bool {
		needsPerson := a.Verdict == permission.Ask || p.onlyPrivately(&a)
		return a.Verdict == permission.Deny || needsPerson && !isAmong(&a, approved)
	})
}

// RestsOnPrivate reports whether some access does not pass because what allows it is not about the real file.
func (p *Plan) RestsOnPrivate(approved, accesses []check.Access) bool {
	return slices.ContainsFunc(accesses, func(a check.Access) bool { return p.onlyPrivately(&a) && !isAmong(&a, approved) })
}

// onlyPrivately reports whether an access is allowed only in the directory that stands in for the real one.
func (p *Plan) onlyPrivately(a *check.Access) bool {
	if a.By != check.ByRuntime {
		return false
	}
	grant, _ := p.checker.RuntimeGrant(strings.TrimPrefix(a.Resource.String(), "filesystem"))
	changes := a.Needs()&(permission.Write|permission.Delete) != 0
	return grant.Kind >= check.Scratch && (changes || grant.Kind != check.Overlay)
}

// isAmong does not let an approved tree take with it what asks for a reason of its own, such as .git/hooks.
func isAmong(a *check.Access, approved []check.Access) bool {
	return slices.ContainsFunc(approved, func(yes check.Access) bool {
		sameGrant := (yes.Grant == nil) == (a.Grant == nil) && (a.Grant == nil || yes.Grant.Resource == a.Grant.Resource)
		sameReason := yes.By == a.By && sameGrant || a.By == check.ByRuntime
		return yes.Verdict == permission.Ask && yes.Covers(a) && (yes.Resource == a.Resource || sameReason)
	})
}
