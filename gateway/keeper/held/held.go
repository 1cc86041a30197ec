// Package held is the sandboxes that a keeper holds, one for each run, and the tickets with which commands join them.
package held

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/sandbox"
	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/gateway/sandbox/join"
	"github.com/wombat/wombat/gateway/sandbox/steady"
	"github.com/wombat/wombat/permission"
)

// Sandboxes is safe for concurrent use once its exported fields are set.
type Sandboxes struct {
	Keeper   string // the name of the keeper's socket, which each ticket carries
	Runs     *gateway.Runs
	NewProxy func(*gateway.Gateway) (*egress.Proxy, error)
	Steady   steady.Paths

	boxesMu sync.Mutex // apart from mu, since a sandbox in a large tree takes long to start
	boxes   []*box

	mu      sync.Mutex
	tickets []*ticket // the newest last
	latest  JoinRun
}

// JoinRun returns the gateway of a run, which the caller must leave.
type JoinRun func(context.Context) (*gateway.Gateway, error)

type box struct {
	*sandbox.Sandbox
	gateway *gateway.Gateway
	agent   string
	proxy   *egress.Proxy
	used    time.Time
}

// Prepare makes sure that a caller's commands have a sandbox.
func (s *Sandboxes) Prepare(g *gateway.Gateway, caller string) error {
	_, err := s.boxFor(g, caller)
	return err
}

// PrepareAhead is Prepare in the background. If it fails, so does the Prepare of the first command.
func (s *Sandboxes) PrepareAhead(g *gateway.Gateway, caller string) {
	if !s.boxesMu.TryLock() { // one is starting already
		return
	}
	s.Runs.Hold(g)
	go func() {
		defer s.boxesMu.Unlock()
		defer s.Runs.Leave(g)
		_, _ = s.findOrStart(g, caller)
	}()
}

func (s *Sandboxes) boxFor(g *gateway.Gateway, caller string) (*box, error) {
	s.boxesMu.Lock()
	defer s.boxesMu.Unlock()
	return s.findOrStart(g, caller)
}

func (s *Sandboxes) findOrStart(g *gateway.Gateway, caller string) (*box, error) {
	agent := subjectOf(g, caller)
	s.closeWhere(func(b *box) bool { return b.gateway == g && b.Ended() })
	for _, b := range s.boxes {
		if b.gateway == g && b.agent == agent {
			b.used = time.Now()
			return b, nil
		}
	}
	proxy, err := s.NewProxy(g)
	if err != nil {
		return nil, err
	}
	opened, err := sandbox.New(sandbox.Options{Gateway: g, Agent: agent, Proxy: proxy, Steady: &s.Steady})
	if err != nil {
		proxy.Close()
		return nil, err
	}
	s.Runs.Hold(g)
	b := &box{Sandbox: opened, gateway: g, agent: agent, proxy: proxy, used: time.Now()}
	s.boxes = append(s.boxes, b)
	return b, nil
}

// subjectOf lets an agent and its sub-agents share a sandbox, and so their servers, unless a grant tells them apart.
func subjectOf(g *gateway.Gateway, caller string) string {
	_, checker, err := g.Current()
	if err != nil {
		return caller
	}
	policies, _ := checker.Policies() // with an error, no sandbox starts a command
	for _, policy := range policies {
		for _, grant := range policy.Manifest().Grants {
			if slices.ContainsFunc(grant.Agents, func(name string) bool { return strings.Contains(name, "/") }) {
				return caller
			}
		}
	}
	agent, _ := permission.SplitCaller(caller)
	return agent
}

// Serve runs the command that a connection brings a ticket for, and returns when it has ended.
func (s *Sandboxes) Serve(conn *net.UnixConn, id string) error {
	t, err := s.redeem(id)
	var b *box
	if err == nil {
		defer s.Runs.Leave(t.Gateway)
		b, err = s.boxFor(t.Gateway, t.Caller)
	}
	if err != nil {
		return errors.Join(err, sandbox.Refuse(conn, err))
	}
	return b.Serve(conn, func(request *join.Request) (sandbox.Terms, error) {
		request.Args, request.Env = t.Args, withVariables(request.Env, t.Env)
		request.Dir = cmp.Or(t.Dir, request.Dir)
		return sandbox.Terms{Line: t.Line, Approved: t.Approved, CopyOut: t.CopyOut}, nil
	})
}

func withVariables(env, changes []string) []string {
	for _, change := range changes {
		name, _, _ := strings.Cut(change, "=")
		env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	}
	return append(env, changes...)
}

// SetLatest notes the run of the latest command, for the commands that no hook sees.
func (s *Sandboxes) SetLatest(run JoinRun) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = run
}

// Latest returns what SetLatest was given, or nil.
func (s *Sandboxes) Latest() JoinRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

// Tend drops old tickets, and ends the sandboxes in which nothing runs and no command has started for idle.
func (s *Sandboxes) Tend(idle time.Duration) {
	s.end(
		func(t *ticket) bool { return time.Since(t.issued) > ticketLifetime },
		func(b *box) bool { return time.Since(b.used) >= idle && !b.Busy() },
	)
}

// Close ends every sandbox, and all that runs in them.
func (s *Sandboxes) Close() {
	s.end(func(*ticket) bool { return true }, func(*box) bool { return true })
}

func (s *Sandboxes) end(isOverTicket func(*ticket) bool, isOverBox func(*box) bool) {
	s.mu.Lock()
	s.dropWhere(isOverTicket)
	s.mu.Unlock()
	s.boxesMu.Lock()
	defer s.boxesMu.Unlock()
	s.closeWhere(isOverBox)
}

func (s *Sandboxes) closeWhere(over func(*box) bool) {
	s.boxes = slices.DeleteFunc(s.boxes, func(b *box) bool {
		if !over(b) {
			return false
		}
		_ = b.Close() // its processes are gone whatever else fails
		b.proxy.Close()
		s.Runs.Leave(b.gateway)
		return true
	})
}
