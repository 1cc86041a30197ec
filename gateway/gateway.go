// Package gateway is the one pipeline behind every door: a call is checked,
// counted against budgets, put to a person if need be, and logged, in that
// order. A door only translates its protocol to a Call and the Ruling back.
package gateway

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/notes"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/gateway/report"
	"github.com/wombat/wombat/gateway/state"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// Gateway decides the calls of one run of an agent. It is safe for concurrent use.
type Gateway struct {
	Options
	session string // names this run of an agent
	source  *policy.Source
	log     *audit.Log // nil for a gateway that only explains
	db      *state.DB
	queue   *approval.Queue
	bound   atomic.Pointer[binding]
	look    resolve.Look[*binding]
	pins    pins
	pages   pages

	issuer    func() (fetch.Client, error)
	reporters report.Reporters // of a gateway from Open

	underWay underWay
}

// binding is a manifest ready for checks.
type binding struct {
	*policy.Snapshot
	checker *check.Checker
}

// Close releases the log and the state file. It then gives the issuer a moment to take the last report.
func (g *Gateway) Close() error {
	defer g.reporters.Close()
	g.source.Close()
	if g.log == nil {
		return g.db.Close()
	}
	return errors.Join(g.db.Close(), g.log.Close())
}

// EndRun forgets what was approved for the rest of this run.
func (g *Gateway) EndRun() error { return g.queue.EndRun(g.session) }

// State is the state file that the gateway shares with other processes.
func (g *Gateway) State() *state.DB { return g.db }

// Current returns the manifest in force and its checker. Both pointers stay the same until it changes.
func (g *Gateway) Current() (*policy.Snapshot, *check.Checker, error) {
	b, err := g.current()
	if err != nil {
		return nil, nil, err
	}
	return b.Snapshot, b.checker, nil
}

// Snapshot returns the manifest in force.
func (g *Gateway) Snapshot() (*policy.Snapshot, error) { return g.source.Current() }

func (g *Gateway) current() (*binding, error) { return g.look.Get(false, g.bind) }

func (g *Gateway) bind() (*binding, error) {
	snapshot, err := g.source.Current()
	if err != nil {
		return nil, err
	}
	if b := g.bound.Load(); b != nil && b.Snapshot == snapshot {
		return b, nil
	}
	b := &binding{Snapshot: snapshot}
	plugins := sync.OnceValue(func() func(string) (resolve.Resolver, error) {
		return g.pins.store.Plugins(b.checker.Project())
	})
	b.checker = check.New(check.Config{
		Manifest: snapshot.Manifest, FS: resolve.Disk, Home: g.Home.User, Start: g.Start, Env: g.Env,
		Own: g.own(snapshot), Remember: g.source.RememberProjectFiles,
		Resolver: func(name string) (resolve.Resolver, error) {
			if _, shadowed := g.Config.Servers[name]; !shadowed && (name == notes.NotesServer || name == notes.HandoffServer) {
				return notes.Resolver(name), nil
			}
			return plugins()(name)
		},
	})
	g.bound.Store(b)
	return b, nil
}

func (g *Gateway) own(snapshot *policy.Snapshot) check.Own {
	dirs := g.Home
	program, _ := os.Executable() // without it, only a rarely writable file goes unprotected
	return check.Own{
		Program: program,
		Files:   []string{dirs.Config, dirs.State, snapshot.Path, g.Source.Credential, home.HookProgram(program), home.SystemDir},
		Logs:    []string{g.AuditPath()},
		Secrets: append(slices.Concat(g.Config.SecretFiles(), g.cloudLogins(snapshot.Manifest)),
			dirs.KeyFile(), g.Source.Key, dirs.ConfigFile(), dirs.AuthDir(), dirs.SecretsDir(),
			dirs.StateDB(), dirs.StateDB()+"-wal", // they hold notes, which have grants of their own
		),
		ListensOn: g.ListensOn,
	}
}

// ListensOn reports whether a port of this machine is, or may become, a dashboard's.
func (g *Gateway) ListensOn(port int) bool {
	return port == int(config.DefaultDashboard) || port == int(g.Config.Dashboard) ||
		slices.Contains(g.Home.DashboardPorts(), port)
}

// environment is that of the process which makes a call.
func (g *Gateway) environment(call Call) resolve.Env {
	if call.Env != nil {
		return call.Env
	}
	return g.Env
}

// complete fills in what the gateway knows of a call's server.
func (g *Gateway) complete(b *binding, call resolve.Call) resolve.Call {
	if server, ok := g.Config.Servers[call.Server]; ok && call.Server != resolve.Native {
		call.Resolver, call.Class = server.ResolverName(call.Server), server.Mode()
	}
	call.Sandbox = g.sandboxOf(b, call)
	call.Page = cmp.Or(call.Page, g.pages.current(call.Server))
	return call
}

// Offer judges a tool by its name, for a tool list. With no manifest in force, nothing is on offer.
func (g *Gateway) Offer(call resolve.Call) check.Offer {
	b, err := g.current()
	if err != nil {
		return check.Offer{}
	}
	return b.checker.Offer(g.complete(b, call))
}
