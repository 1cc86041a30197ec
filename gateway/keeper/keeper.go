// Package keeper is the background process of one agent: it holds the gateways of the agent's
// runs between calls, and their sandboxes. It refreshes their credentials and serves the dashboard. The first hook
// starts it, and it ends with the agent. Whatever goes wrong with it, the hook can decide alone.
package keeper

import (
	"context"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents/hook"
	"github.com/wombat/wombat/gateway/keeper/held"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/gateway/ui/dashboard"
	"github.com/wombat/wombat/internal/wait"
)

const (
	// maxIdle ends a keeper, and each of its gateways, that no call has used.
	maxIdle = 10 * time.Minute
	// watchPeriod is how soon a keeper notices that its agent or its socket has gone.
	watchPeriod = 250 * time.Millisecond
	tendPeriod  = time.Second
)

// ParseHook reads the arguments of `wombat hook`. An error leaves the call to the hook's own process.
type ParseHook func(args []string) (hook.Options, error)

// NewProxy returns the way out of a sandbox's network.
type NewProxy = func(*gateway.Gateway) (*egress.Proxy, error)

type keeper struct {
	address link.Address
	parse   ParseHook
	program os.FileInfo // the one that is running
	stop    context.CancelFunc

	runs     gateway.Runs
	boxes    held.Sandboxes
	lastCall atomic.Int64 // in Unix nanoseconds
	parsed   sync.Map     // hook.Options, by the arguments that gave them
}

// serve answers calls until ctx ends, or the keeper has no more use. It returns when no call is under way.
func (k *keeper) serve(ctx context.Context, listener *net.UnixListener) {
	ctx, k.stop = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { listener.Close() })
	k.lastCall.Store(time.Now().UnixNano())
	var working sync.WaitGroup
	working.Go(func() { k.watch(ctx) })
	working.Go(func() { k.tend(ctx) })
	for {
		conn, err := listener.AcceptUnix()
		if err != nil {
			break
		}
		k.lastCall.Store(time.Now().UnixNano())
		working.Go(func() { k.answer(ctx, conn) })
	}
	k.stop()
	k.boxes.Close() // which ends the commands that are being served
	working.Wait()
	k.boxes.Close()    // and what a call that was under way has opened since
	_ = k.runs.Close() // nobody is left to tell
}

// watch stops the keeper when its agent has ended, or its socket is no longer where hooks look.
func (k *keeper) watch(ctx context.Context) {
	defer k.stop()
	socket, err := os.Lstat(k.address.Path())
	for err == nil && k.address.Agent.Alive() && wait.For(ctx, watchPeriod) == nil {
		var now os.FileInfo
		if now, err = os.Lstat(k.address.Path()); err == nil && !os.SameFile(socket, now) {
			return
		}
	}
}

// tend refreshes the runs, has the dashboard show the latest, and stops the keeper once it is idle.
func (k *keeper) tend(ctx context.Context) {
	defer k.stop()
	var shown atomic.Pointer[gateway.Gateway]
	inForce := func() (*policy.Snapshot, error) { return shown.Load().Snapshot() }
	stopDashboard := func() {}
	defer func() { stopDashboard() }()
	for span := watchPeriod; wait.For(ctx, span) == nil; span = tendPeriod {
		k.boxes.Tend(maxIdle)
		latest := k.runs.Tend(ctx, maxIdle)
		if latest == nil && time.Since(time.Unix(0, k.lastCall.Load())) >= maxIdle {
			return
		}
		if latest == nil {
			continue
		}
		if before := shown.Swap(latest); before == nil || before.Config.Dashboard != latest.Config.Dashboard {
			stopDashboard()
			stopDashboard = dashboard.Beside(latest.Home, latest.Config.Dashboard, latest.AuditPath(), inForce)
		}
	}
}
