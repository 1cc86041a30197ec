// Package check decides a whole tool call and has no effects: it resolves the
// call, follows links, walks trees, and applies the manifest, the project's own
// file and the protections that no manifest lifts.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// Config is a manifest and the place where it is used. Paths are absolute, as the system writes them.
type Config struct {
	Manifest *permission.Manifest
	FS       resolve.FS  // resolve.Disk, or resolve.NoDisk away from the agent's machine
	Home     string      // the user's home directory
	Start    string      // the directory that the agent was started in
	Env      resolve.Env // the agent's environment, for calls that bring none

	// Resolver returns the resolver for a server that has no built-in one, or nil. It may be nil.
	// An error denies that server's calls.
	Resolver func(name string) (resolve.Resolver, error)

	// Remember adds texts of project files to those that the run has seen, and returns them all.
	// If it is nil, the run is the life of the Checker.
	Remember func(texts [][]byte) ([][]byte, error)

	Own Own
}

// Checker decides calls under one manifest. It is safe for concurrent use.
type Checker struct {
	config  Config
	world   resolve.Scope
	policy  *permission.Policy
	project projectFiles
	guard   func() *guard
	targets sync.Map              // where each path that a grant names led when it was bound
	runtime func() []RuntimeGrant // fixed at first use, so that a contained program cannot steer it

	anyCommand func() *permission.Policy // see bindAnyCommand
}

// New returns a Checker.
func New(config Config) *Checker {
	c := &Checker{config: config}
	home, start := resolve.FromOS(config.Home), resolve.FromOS(config.Start)
	c.world = resolve.Scope{
		FS: config.FS, Git: shell.Git, GitHookDirs: shell.GitHookDirs, GitRemotes: shell.GitRemotes, GitIgnored: shell.GitIgnored,
		Home: home, Start: start, Dir: start, Env: config.Env,
		Project: findProject(config.FS, home, start), Self: resolve.FromOS(config.Own.Program),
	}
	c.world.Worktrees = findWorktrees(config.FS, home, c.world.Project)
	c.policy = c.bind(config.Manifest)
	c.project.find(start, c.world.Project)
	git := &gitSettings{world: &c.world}
	c.guard = freshGuard(func() *guard { return newGuard(&c.world, config.Own, git) })
	c.runtime = sync.OnceValue(c.findRuntime)
	c.anyCommand = sync.OnceValue(c.bindAnyCommand)
	return c
}

// findProject names the home directory as home does, even if the agent reached it by another path.
func findProject(fsys resolve.FS, home, start string) string {
	realHome, _ := resolve.Locate(fsys, home, false)
	project := resolve.Project(fsys, home, start)
	if at, _ := resolve.Locate(fsys, project, false); at.Path == realHome.Path {
		if at, _ = resolve.Locate(fsys, start, false); at.Path == realHome.Path {
			return home
		}
		return start
	}
	return project
}

func (c *Checker) bind(m *permission.Manifest) *permission.Policy {
	follower := newFollower(c.world.FS)
	follow := func(path string) (target string, links []string) {
		target, links = follower.follow(path)
		c.targets.Store(path, target)
		return target, links
	}
	return m.Bind(permission.Env{Home: c.world.Home, Project: c.world.Project, Worktrees: c.world.Worktrees, Follow: follow})
}

// Outdated reports whether a new Checker would decide otherwise, because
// the project has another root or other worktrees by now, or a path that a grant names leads elsewhere.
func (c *Checker) Outdated() bool {
	follower := newFollower(c.world.FS)
	for path, then := range c.targets.Range {
		if now, _ := follower.follow(path.(string)); now != then {
			return true
		}
	}
	return findProject(c.world.FS, c.world.Home, c.world.Start) != c.world.Project ||
		!slices.Equal(findWorktrees(c.world.FS, c.world.Home, c.world.Project), c.world.Worktrees)
}

// Project is the directory that $PROJECT stands for.
func (c *Checker) Project() string { return resolve.OSPath(c.world.Project) }

// Worktrees are the other directories that $PROJECT stands for.
func (c *Checker) Worktrees() (dirs []string) {
	for _, dir := range c.world.Worktrees {
		dirs = append(dirs, resolve.OSPath(dir))
	}
	return dirs
}

// Policy is the manifest, bound to the home and project directories.
func (c *Checker) Policy() *permission.Policy { return c.policy }

// Check decides a call. Any fault on the way is a denial that names its cause.
func (c *Checker) Check(call resolve.Call) (result *Result) {
	result = &Result{Call: call, policy: c.policy, place: Place{c.world.Home, c.world.Project}}
	defer func() {
		if fault := recover(); fault != nil {
			result.fail(fmt.Errorf("internal error while checking the call: %v", fault))
		}
	}()
	limits, err := c.project.look.Get(call.Frequent, func() ([]*permission.Policy, error) { return c.project.current(c) })
	if err != nil {
		return result.fail(err)
	}
	scope, err := c.resolve(call)
	if err != nil {
		return result.fail(err)
	}
	j := judge{Checker: c, world: scope, result: result, limits: limits}
	j.place()
	for i := range scope.Accesses {
		if err := j.access(&scope.Accesses[i]); err != nil {
			return result.fail(err)
		}
	}
	result.Forward, result.Page, result.limits = scope.Args, scope.Page, j.limits
	result.conclude()
	return result
}

// Resolve returns what a call would touch, before links are followed and trees walked.
func (c *Checker) Resolve(call resolve.Call) ([]resolve.Access, error) {
	scope, err := c.resolve(call)
	return scope.Accesses, err
}

// usualAccesses is room for what most calls touch: a file or two, or a host and its address, and the tool.
const usualAccesses = 3

func (c *Checker) resolve(call resolve.Call) (*resolve.Scope, error) {
	scope := new(c.world)
	scope.Args, scope.Accesses = call.Args, make([]resolve.Access, 0, usualAccesses)
	if call.Env != nil {
		scope.Env = call.Env
	}
	if call.FS != nil {
		scope.FS = call.FS
	}
	scope.Shell = scope.Env.Get("SHELL")
	resolver, err := c.resolver(call)
	if err == nil && call.Dir != "" {
		scope.Dir, err = scope.Join(scope.Start, call.Dir)
	}
	if err == nil {
		err = resolve.ErrNoRule
		if resolver != nil {
			err = resolver.Resolve(scope, call)
		}
	}
	if err != nil && !errors.Is(err, resolve.ErrNoRule) {
		return scope, err
	}
	tool, err := call.ToolAccess(err == nil)
	scope.Accesses = append(scope.Accesses, tool)
	return scope, err
}

func (c *Checker) resolver(call resolve.Call) (resolve.Resolver, error) {
	if call.Request != nil {
		return resolve.Requests{}, nil
	}
	if isProgram(&call) {
		return programResolver{}, nil
	}
	name := cmp.Or(call.Resolver, call.Server)
	if resolver := builtin(name); resolver != nil || c.config.Resolver == nil {
		return resolver, nil
	}
	return c.config.Resolver(name)
}
