package check

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// ByRuntime is the ground of what a built-in grant allows a contained program.
const ByRuntime Ground = "runtime"

// RuntimeKind says what a contained program finds at the path of a built-in grant.
type RuntimeKind uint8

// The kinds. Whatever is written to one from Scratch on stays out of the real directory.
const (
	Real      RuntimeKind = iota // the real files
	Public                       // those of the real files that every user may read
	Installed                    // the real files, which are too many to search for a pattern such as **/.env
	Scratch                      // an empty directory, until the sandbox ends
	OwnCache                     // a directory that is kept for the project
	Overlay                      // the same, on top of the real files
)

// RuntimeGrant is something that programs need in order to start. It holds for contained programs only.
type RuntimeGrant struct {
	Path string
	Mode permission.Mode
	Kind RuntimeKind
	Why  string
}

const (
	whyOnPath   = "a toolchain on PATH"
	whyOwnCache = "a cache of the sandbox's own"
	whyOverlay  = "a cache, whose changes stay in the sandbox"
)

const (
	readOnly = permission.Read
	runnable = permission.Read | permission.Execute
)

// runtimeTable has the grants whose paths are the same on every machine.
var runtimeTable = [...]struct {
	paths string
	mode  permission.Mode
	kind  RuntimeKind
	why   string
}{
	{"/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store /opt/homebrew /home/linuxbrew/.linuxbrew /var/lib/gems",
		runnable, Installed, "the system's programs"},
	{"/etc", runnable, Public, "the system's settings"},
	{"/sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup /sys/kernel/mm /var/cache/fontconfig /var/lib/dpkg",
		readOnly, Installed, "facts about the machine"},
	{"/proc", readOnly, Scratch, "the sandbox's own processes"},
	{"/dev", permission.AllModes, Scratch, "the sandbox's own devices"},
	{"/tmp /var/tmp", permission.AllModes, Scratch, "temporary files of the sandbox's own"},
	{"~/.gitconfig ~/.config/git/config ~/.config/git/ignore ~/.config/git/attributes ~/.config/go/env " +
		"~/.cargo/config.toml ~/.cargo/env ~/.tool-versions", readOnly, Real, "a toolchain's settings"},
	{"~/.rustup ~/.cargo/bin ~/go/bin ~/.nvm/versions ~/.pyenv/versions ~/.local/lib ~/.local/share/uv/python " +
		"~/.local/share/pipx/venvs ~/.local/share/mise/installs " +
		"~/.cache/ms-playwright ~/.local/share/claude/versions ~/.sdkman/candidates ~/.jdks",
		runnable, Installed, "an installed toolchain"},
	{"~/.cache ~/.cargo ~/.config/go/telemetry ~/.terraform.d",
		permission.AllModes, OwnCache, whyOwnCache},
	{"~/.cache/go-build ~/go/pkg ~/.npm ~/.cache/pip ~/.cache/uv ~/.cache/yarn ~/.cache/node " +
		"~/.local/share/uv/tools ~/.yarn/berry ~/.bun/install/cache ~/.cargo/registry ~/.cargo/git",
		permission.AllModes, Overlay, whyOverlay},
}

// cacheVariables name a cache that the user has moved.
var cacheVariables = [...]string{"GOCACHE", "GOMODCACHE", "npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GEM_HOME", "PNPM_HOME"}

// toolchainMarks are found at the top of an installed toolchain.
var toolchainMarks = [...]string{
	"pkg/include/textflag.h", "include/node", "conda-meta", "pyvenv.cfg", "shims", "Cellar",
	"lib/jvm.cfg", "bin/m2.conf", "host/fxr", "lib/libraries.json", // Java, Maven, .NET and Dart
}

// RuntimeGrants returns the built-in grants, under each name that their paths have.
func (c *Checker) RuntimeGrants() []RuntimeGrant { return c.runtime() }

// RuntimeGrant returns the narrowest built-in grant that covers a file.
func (c *Checker) RuntimeGrant(name string) (narrowest RuntimeGrant, found bool) {
	for _, grant := range c.runtime() {
		if len(grant.Path) > len(narrowest.Path) && resolve.IsBelow(name, grant.Path) {
			narrowest, found = grant, true
		}
	}
	return narrowest, found
}

// runtimeList collects the built-in grants for one machine.
type runtimeList struct {
	*Checker
	disk   *follower
	grants []RuntimeGrant
}

func (c *Checker) findRuntime() []RuntimeGrant {
	l := runtimeList{Checker: c, disk: newFollower(c.world.FS)}
	for _, row := range runtimeTable {
		for name := range strings.FieldsSeq(row.paths) {
			if path.IsAbs(name) {
				l.put(RuntimeGrant{name, row.mode, row.kind, row.why})
			} else {
				l.add(name, row.mode, row.kind, row.why)
			}
		}
	}
	l.add(c.world.Self, runnable, Real, "Wombat's program")
	l.addGit()
	getenv := c.config.Env.Get
	claude := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), "~/.claude")
	l.add(claude+"/shell-snapshots", readOnly, Real, "the aliases and functions that Claude Code gives its shell")
	l.add(getenv("TMPDIR"), permission.AllModes, Scratch, "temporary files of the sandbox's own")
	l.add(getenv("XDG_CACHE_HOME"), permission.AllModes, OwnCache, whyOwnCache)
	for _, variable := range cacheVariables {
		l.add(getenv(variable), permission.AllModes, Overlay, whyOverlay)
	}
	programDirs := strings.Split(getenv("PATH"), ":")
	l.addLanguages(programDirs)
	for _, variable := range [...]string{"JAVA_HOME", "DOTNET_ROOT"} {
		if top := path.Clean(getenv(variable)); path.IsAbs(top) && !l.isInstalled(top) && !l.agentMayWrite(top) {
			l.addWhole(top)
		}
	}
	for _, dir := range programDirs {
		l.addToolchain(path.Clean(dir))
		l.addLinkedPrograms(path.Clean(dir))
	}
	return l.grants
}

// add is put for a path that differs between users. It leaves out one that holds the home directory or the project.
func (l *runtimeList) add(name string, mode permission.Mode, kind RuntimeKind, why string) {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		name = path.Join(l.world.Home, rest)
	}
	if !path.IsAbs(name) {
		return
	}
	target, _ := l.disk.follow(name)
	home, _ := l.disk.follow(l.world.Home)
	project, _ := l.disk.follow(l.world.Project)
	if !resolve.IsBelow(home, target) && !resolve.IsBelow(project, target) {
		l.put(RuntimeGrant{path.Clean(name), mode, kind, why})
	}
}

// put lists a grant under its written and its real path, unless an agent could have made a link on the way.
func (l *runtimeList) put(grant RuntimeGrant) {
	target, links := l.disk.follow(grant.Path)
	if slices.ContainsFunc(links, l.agentMayPoint) {
		return
	}
	l.grants = append(l.grants, grant)
	if target != grant.Path {
		grant.Path = target
		l.grants = append(l.grants, grant)
	}
}

// agentMayPoint passes the way to the home directory and the project, which is the person's own choice.
func (l *runtimeList) agentMayPoint(link string) bool {
	return !resolve.IsBelow(l.world.Home, link) && !resolve.IsBelow(l.world.Project, link) && l.agentMayWrite(link)
}

func (l *runtimeList) agentMayWrite(name string) bool {
	resource, err := permission.FileResource(name)
	if err != nil || resolve.IsBelow(name, l.world.Project) && l.world.Project != l.world.Home {
		return true
	}
	return l.policy.Decide(permission.Request{Resource: resource, Mode: permission.Write}).Verdict == permission.Allow
}

// addToolchain grants a directory on PATH with its libraries. The directory above it could be another project,
// so that is granted only if it is plainly a toolchain.
func (l *runtimeList) addToolchain(dir string) {
	if !path.IsAbs(dir) || l.isInstalled(dir) || l.agentMayWrite(dir) || !l.exists(dir) || l.addAround(dir) {
		return
	}
	l.add(dir, runnable, Real, whyOnPath)
	if top := path.Dir(dir); path.Base(dir) == "bin" && !l.exists(top+"/.git") {
		l.add(top+"/lib", runnable, Installed, whyOnPath)
		l.add(top+"/libexec", runnable, Installed, whyOnPath)
	}
}

// addAround grants the toolchain whose programs are in a directory, and reports whether there is one.
// Most keep them in bin, and .NET keeps its one at the top.
func (l *runtimeList) addAround(dir string) bool {
	return l.addWhole(path.Dir(dir)) || path.Base(dir) != "bin" && l.addWhole(dir)
}

// addWhole grants a directory if it is the top of a toolchain, and reports whether it is.
func (l *runtimeList) addWhole(top string) bool {
	isToolchain := slices.ContainsFunc(toolchainMarks[:], func(mark string) bool { return l.exists(top + "/" + mark) })
	if !isToolchain || resolve.IsBelow(l.world.Home+"/.local", top) || resolve.IsBelow(l.world.Project, top) {
		return false
	}
	l.add(top, runnable, Installed, whyOnPath)
	return true
}

// addLinkedPrograms grants what the links in a directory on PATH lead to, as installers leave them in ~/.local/bin.
// The system's own directories link only among themselves, and are too large to list.
func (l *runtimeList) addLinkedPrograms(dir string) {
	if !path.IsAbs(dir) || l.agentMayWrite(dir) || l.isInstalled(dir) && dir != "/usr/local/bin" {
		return
	}
	entries, _ := l.disk.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		link := dir + "/" + entry.Name()
		at, err := resolve.Locate(l.disk, link, false)
		if err != nil || !isRunnable(at.Info) || l.isInstalled(at.Path) || slices.ContainsFunc(at.Links, l.agentMayPoint) {
			continue
		}
		if !l.agentMayWrite(at.Path) {
			l.addAround(path.Dir(at.Path))
		}
		l.add(link, runnable, Real, whyOnPath)
	}
}

func isRunnable(info fs.FileInfo) bool {
	return info != nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func (l *runtimeList) isInstalled(dir string) bool {
	target, _ := l.disk.follow(dir)
	return slices.ContainsFunc(l.grants, func(g RuntimeGrant) bool { return g.Kind == Installed && resolve.IsBelow(target, g.Path) })
}

func (l *runtimeList) exists(name string) bool {
	_, err := l.disk.Stat(name)
	return err == nil
}

// lift applies the built-in grants to a contained program's access that the manifest does not allow. They
// answer for the umask and for an ask that is as wide as they are. A grant that denies always holds.
func (j *judge) lift(a *Access) {
	name, isFile := strings.CutPrefix(a.Resource.String(), "filesystem/")
	// A whole tree is not lifted, since a denial may lie anywhere in it. Its files are then decided one by one.
	if a.Verdict == permission.Allow || !isFile || a.request.Tree || !isProgram(&j.result.Call) {
		return
	}
	name = "/" + name
	grant, found := j.RuntimeGrant(name)
	if !found || grant.Kind == Public && !j.isPublic(name, grant.Path) {
		return
	}
	request := a.request
	for request.Mode = range a.request.Mode.Each() {
		d := j.policy.Decide(request)
		if d.Verdict != permission.Allow && (grant.Mode&request.Mode == 0 || d.Grant != nil && !j.asksBroadly(request, grant)) {
			return
		}
	}
	why := "the built-in grant on " + grant.Path + " is " + grant.Mode.String() + ": " + grant.Why
	a.take(permission.Decision{Verdict: permission.Allow}, ByRuntime)
	a.Why = why
}

// asksBroadly reports whether every grant that restricts a request only asks, and asks the same for all of a built-in grant.
func (j *judge) asksBroadly(request permission.Request, grant RuntimeGrant) bool {
	whole := request
	whole.Resource, _ = permission.FileResource(grant.Path) // with an error, nothing covers it
	wide := j.policy.Covering(whole)
	return !slices.ContainsFunc(j.policy.Covering(request), func(cover permission.Cover) bool {
		verdict := cover.Grant.Verdict(request.Mode)
		if cover.ReplacedBy != nil || verdict == permission.Allow {
			return false
		}
		return verdict == permission.Deny || !slices.ContainsFunc(wide, func(w permission.Cover) bool { return w.Grant == cover.Grant })
	})
}

// isPublic reports whether every user may read a file below top, or it is absent. Root can read more.
func (j *judge) isPublic(name, top string) bool {
	for ; len(name) > len(top); name = path.Dir(name) {
		if info, err := j.world.FS.Lstat(name); err == nil && info.Mode().Perm()&0o004 == 0 {
			return false
		}
	}
	return true
}
