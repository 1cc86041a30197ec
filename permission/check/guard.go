package check

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// Own names what belongs to Wombat, beyond its default directories below the home directory.
type Own struct {
	Program   string              // the running binary
	Files     []string            // files and directories that no agent may change
	Logs      []string            // the same, along with any NAME.DIGITS beside each
	Secrets   []string            // files and directories that no agent may read either
	ListensOn func(port int) bool // whether Wombat listens there on this machine; may be nil
}

func (o *Own) listensOn(resource permission.Resource, defaultPort string) bool {
	_, port, private := resource.Host()
	number, _ := strconv.Atoi(cmp.Or(port, defaultPort))
	return private && o.ListensOn != nil && o.ListensOn(number)
}

const (
	whySecret  = "it holds Wombat's keys or tokens"
	whyOwn     = "it is one of Wombat's own files"
	whySetting = "it configures Wombat or an agent CLI"
	whyGit     = "it can make git run a program or push elsewhere"
)

// place is a protected file or directory, existing or not.
type place struct {
	path    string
	modes   permission.Mode    // the letters that it limits
	verdict permission.Verdict // the best that they get
	why     string
	rotates bool
}

const changes = permission.Write | permission.Delete

// guard knows the places that are protected under any manifest, by every name that they have.
type guard struct {
	built   time.Time
	secrets protection
	all     func() protection // with the secrets; built on the first change, which most calls never make
}

// protection is some places, and what their second paths are known by.
type protection struct {
	places      places
	landmarks   []landmark
	programDirs []string // see programDirsOf
}

func newGuard(world *resolve.Scope, own Own, git *gitSettings) *guard {
	g := new(guard)
	config, state := world.Home+"/.config/wombat", world.Home+"/.local/state/wombat"
	follower := newFollower(world.FS)
	add := func(to []place, p place, paths ...string) []place {
		for _, name := range paths {
			if p.path = resolve.FromOS(name); name == "" {
				continue
			}
			to = append(to, p)
			at, _ := resolve.Locate(follower, p.path, false) // in a circle of links, each is still among these
			if len(at.Via) == 0 {
				continue
			}
			for _, p.path = range slices.Compact(append(at.Via, cmp.Or(at.Path, p.path))) {
				to = append(to, p)
			}
		}
		return to
	}
	secrets := append([]string{
		config + "/gateway.key", config + "/config.json", config + "/mcp-auth",
		state + "/secrets", state + "/state.db", state + "/state.db-wal",
	}, own.Secrets...)
	g.secrets.places = newPlaces(add(nil, place{modes: permission.AllModes, why: whySecret}, secrets...))
	g.secrets.landmarks = follower.landmarks()
	g.all = sync.OnceValue(func() protection {
		all := add(slices.Clone(g.secrets.places.list), place{modes: changes, why: whyOwn},
			append([]string{config, state, own.Program}, own.Files...)...)
		all = add(all, place{modes: changes, why: whyOwn, rotates: true}, own.Logs...)
		for _, setting := range settingsInForce(world, world.Env.Get) {
			all = add(all, setting, setting.path)
		}
		all = add(all, place{modes: changes, verdict: permission.Ask, why: whyGit}, git.files()...)
		landmarks, programDirs := follower.landmarks(), programDirsOf(world, follower)
		for _, dir := range programDirs { // so that no link or directory is put in its place
			all = append(all, place{path: dir + "/git", modes: changes, verdict: permission.Ask, why: whyProgram})
		}
		return protection{newPlaces(all), landmarks, programDirs}
	})
	return g
}

func (g *guard) limiting(mode permission.Mode) protection {
	if mode&changes == 0 {
		return g.secrets
	}
	return g.all()
}

// holds reports whether name is the place or lies inside it.
func (p place) holds(name, project string, fold bool) bool {
	dir := p.path
	if fold {
		dir, project = permission.FoldCase(dir), permission.FoldCase(project)
	}
	if suffix, ok := strings.CutPrefix(name, dir); ok && p.rotates && strings.HasPrefix(suffix, ".") {
		return strings.Trim(suffix[1:], "0123456789") == ""
	}
	// WOMBAT_HOME may be a scratch directory that holds the project as well.
	return resolve.IsBelow(name, dir) && (p.why != whyOwn || project == dir || !resolve.IsBelow(project, dir) ||
		!resolve.IsBelow(name, project))
}

// protect applies the protections to one file. A program whose effects are not known may change it.
func (j *judge) protect(decided *Access, a *resolve.Access, name string, isDir, fold bool) {
	mode, floor := a.Mode, permission.Deny
	if fold {
		name = permission.FoldCase(name)
	}
	for _, p := range j.guard().secrets.places.list {
		if p.holds(name, j.world.Project, fold) {
			decided.restrict(permission.Deny, ByProtection, p.why)
		}
	}
	if a.Handed {
		mode, floor = changes, permission.Ask
	}
	if mode&changes == 0 {
		return
	}
	for _, p := range j.guard().all().places.near(name) {
		if p.holds(name, j.world.Project, fold) {
			decided.restrict(max(floor, p.verdict), ByProtection, p.why)
		}
	}
	for setting, owner := range settingsHolding(name) {
		if verdict := j.settingVerdict(setting, owner); verdict != permission.Allow {
			decided.restrict(max(floor, verdict), ByProtection, setting.why)
		}
	}
	if a.Redirects {
		for _, p := range j.guard().all().places.list {
			if _, isAbove := p.relativeTo(name, fold); isAbove && (p.why != whySetting || !isSharedByLink(name)) {
				decided.restrict(permission.Ask, ByProtection, p.why)
			}
		}
	}
	if a.Mode&permission.Write != 0 && hidesProgram(j.world.FS, j.guard().all().programDirs, name) {
		decided.restrict(permission.Ask, ByProtection, whyProgram)
	}
	if j.steersGit(name, isDir) {
		decided.restrict(permission.Ask, ByProtection, whyGit)
	}
}

// protectBelow applies the protections to the places inside a tree, which takes no walk.
func (w *walker) protectBelow(source fs.FileInfo) {
	mode := w.access.Mode
	if w.access.Handed {
		mode |= permission.Write
	}
	for _, root := range w.roots {
		for _, p := range w.guard().limiting(mode).places.list {
			rel, inside := p.relativeTo(root, w.fold)
			if !inside {
				continue
			}
			verdict, why := p.verdict, p.why
			if w.access.Handed && why != whySecret {
				verdict = permission.Ask
			}
			// Wombat makes its own files as it runs, so they count before they exist.
			if removesOwn := w.removesAll() && (why == whyOwn || why == whySecret); !removesOwn && !w.visits(rel) {
				// A link or directory put where none is yet decides what the place will be.
				if _, err := w.world.FS.Lstat(root); err == nil || w.access.Walk.From == "" || source != nil && !source.IsDir() {
					continue
				}
				verdict = permission.Ask
			}
			resource, _ := permission.FileResource(p.path) // it is a clean path
			w.report(Access{Resource: resource, Mode: mode & p.modes, Verdict: verdict, By: ByProtection, Why: why}, rel)
			if verdict == permission.Deny {
				return
			}
		}
		if w.access.Walk.From != "" || w.access.Mode&permission.Delete != 0 && source != nil && source.IsDir() {
			w.protectSettings(root)
		}
	}
}

func (w *walker) removesAll() bool {
	return w.access.Mode&permission.Delete != 0 && w.access.Walk.Skip == nil
}

// protectSettings finds agent settings in a directory of any kind: those that
// a copy or move would put there, and those that would go with the directory.
func (w *walker) protectSettings(root string) {
	lands := w.access.Walk.From != ""
	for _, setting := range anywhere().list {
		rest, inside := strings.CutPrefix(setting.path, path.Base(root)+"/")
		if !inside && lands || !w.visits("/"+rest) {
			continue
		}
		name := join(root, "/"+rest)
		if verdict := w.settingVerdict(setting, strings.TrimSuffix(name, "/"+setting.path)); verdict != permission.Allow {
			resource, _ := permission.FileResource(name)
			mode := w.access.Mode & changes
			w.report(Access{Resource: resource, Mode: mode, Verdict: verdict, By: ByProtection, Why: setting.why}, "/"+rest)
		}
	}
	if lands && path.Base(root) == ".git" {
		w.askToWrite(root, whyGit, "")
	}
}

// askToWrite reports that a protection asks about a file which the walk has found at rel.
func (w *walker) askToWrite(name, why, rel string) {
	resource, _ := permission.FileResource(name) // it is a clean path
	w.report(Access{Resource: resource, Mode: permission.Write, Verdict: permission.Ask, By: ByProtection, Why: why}, rel)
}

// protectArrival asks about a setting, or a link that could supply one, that leaves a place where programs may write it.
func (w *walker) protectArrival(rel string, isLink bool) {
	name := join(w.roots[len(w.roots)-1], rel)
	if w.fold {
		name = permission.FoldCase(name)
	}
	maySupply := isLink && len(settingsBelow(name)) > 0 && !isSharedByLink(name) && !w.world.IsThrowaway(path.Dir(name))
	if maySupply || w.IsSetting(name) {
		w.askToWrite(name, whySetting, rel)
	}
}

// relativeTo returns the place's path below dir, starting with "/".
func (p place) relativeTo(dir string, fold bool) (string, bool) {
	name := p.path
	if dir = strings.TrimSuffix(dir, "/"); fold {
		name, dir = permission.FoldCase(name), permission.FoldCase(dir)
	}
	rel, ok := strings.CutPrefix(name, dir)
	return rel, ok && strings.HasPrefix(rel, "/")
}
