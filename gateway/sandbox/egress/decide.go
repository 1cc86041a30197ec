package egress

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// refusal is the gateway's no, as an error. Its text is for the agent.
type refusal struct{ *gateway.Ruling }

func (r refusal) Error() string { return r.Message }

// admission is a request that was allowed and logged.
type admission struct {
	ruling *gateway.Ruling
	origin *origin // nil for a service's request
}

func callOf(command *Command, request *resolve.Request) gateway.Call {
	call := gateway.Call{Call: request.Call(), Approved: command.Approved, Serving: command.Server}
	call.Agent, call.Frequent = command.Agent, true
	return call
}

// peek checks a request with no effect.
func (p *Proxy) peek(command *Command, request *resolve.Request) *gateway.Ruling {
	return p.gateway.Peek(callOf(command, request))
}

// decide puts a call through the gateway, and waits for a person if need be. The error is a refusal.
func (p *Proxy) decide(ctx context.Context, command *Command, call gateway.Call) (*gateway.Ruling, error) {
	p.running.RLock()
	defer p.running.RUnlock()
	if p.ctx.Err() != nil {
		return nil, errors.New("the sandbox is closing")
	}
	ruling := p.gateway.Admit(call)
	if ruling.Verdict == permission.Ask {
		p.tell(command, "waiting for a person: "+ruling.Message+
			"\nhint: "+ruling.HowToAnswer())
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(p.ctx, cancel)()
		ruling = p.gateway.Await(ctx, ruling, gateway.Wait{})
	}
	if ruling.Verdict != permission.Allow {
		return nil, refusal{ruling}
	}
	return ruling, nil
}

// refuse logs a request that cannot be decided, and returns the refusal.
func (p *Proxy) refuse(command *Command, request *resolve.Request, cause error) error {
	call := callOf(command, request)
	call.Refusal = cause
	_, err := p.decide(p.ctx, command, call)
	return err
}

// admit decides a request with the addresses that it would really reach. A name is looked up only if the request
// may go to that name, since the look-up itself tells the name's owner something.
func (p *Proxy) admit(
	ctx context.Context, command *Command, to destination, request *resolve.Request,
) (*admission, error) {
	key := originKey{to, request.URL.Scheme}
	a := &admission{origin: p.origins.fresh(key)}
	var err error
	if a.origin == nil && p.peek(command, request).Verdict != permission.Allow {
		if a.ruling, err = p.decide(ctx, command, callOf(command, request)); err != nil {
			return nil, err
		}
	}
	if a.origin == nil {
		if a.origin, err = p.locate(ctx, key); err != nil {
			return nil, p.unlocated(command, request, a, &networkError{to, err})
		}
	}
	located := *request
	located.Addresses = a.origin.addresses
	if a.ruling != nil { // a person has approved the name, which is enough unless its addresses add something
		if len(p.peek(command, &located).Accesses()) == len(a.ruling.Accesses()) {
			return a, nil
		}
		p.finish(a, context.Canceled)
	}
	a.ruling, err = p.decide(ctx, command, callOf(command, &located))
	return a, err
}

// unlocated logs a request whose name was looked up in vain, and returns cause.
func (p *Proxy) unlocated(command *Command, request *resolve.Request, a *admission, cause error) error {
	if a.ruling == nil {
		ruling, err := p.decide(p.ctx, command, callOf(command, request))
		if err != nil {
			return err
		}
		a.ruling = ruling
	}
	p.finish(a, cause)
	return cause
}

// finish logs that an allowed request got no answer. One that did has only its decision in the log,
// since an install makes thousands.
func (p *Proxy) finish(a *admission, err error) {
	if err == nil {
		return
	}
	outcome := audit.Outcome{Status: audit.StatusError}
	if errors.Is(err, context.Canceled) {
		outcome.Status = audit.StatusCancelled
	}
	p.running.RLock()
	defer p.running.RUnlock()
	if p.ctx.Err() == nil {
		_ = p.gateway.Finish(a.ruling, outcome) // the request has gone, and its decision is logged
	}
}

// repeatAfter keeps a program that retries from filling the output with one message.
const repeatAfter = 10 * time.Second

// told remembers what commands were told lately.
type told struct {
	mu   sync.Mutex
	when map[telling]time.Time
}

type telling struct {
	command *Command
	message string
}

// tell writes a message to the command's stderr, since few programs print the body of a refusal.
func (p *Proxy) tell(command *Command, message string) {
	if p.told.isNew(telling{command, message}) {
		fmt.Fprintf(command.Stderr, "wombat: %s\n", display.Text(message))
	}
}

func (t *told) isNew(what telling) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.when[what]) < repeatAfter {
		return false
	}
	if t.when == nil || len(t.when) >= maxRemembered {
		t.when = map[telling]time.Time{}
	}
	t.when[what] = time.Now()
	return true
}
