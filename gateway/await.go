package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// Wait is what a door adds to an ask.
type Wait struct {
	Limit  time.Duration   // if set, the longest that the client will wait; the configured timeout holds too
	Prompt approval.Prompt // the door's own way to reach the person; may be nil

	// LastWord, if set, may hold back an approval and return a denial in its place.
	LastWord func(approval.Answer) approval.Answer
}

// Await puts an Ask to a person, decides the call again if they approve, and logs it.
// The ruling that it returns is an Allow or a Deny.
func (g *Gateway) Await(ctx context.Context, r *Ruling, wait Wait) *Ruling {
	timeout := g.Config.AskTimeout(r.NeedsApprover())
	if wait.Limit > 0 {
		timeout = min(timeout, wait.Limit)
	}
	request := approval.Request{
		Caller: g.caller(r), Tool: r.call.Name(), Accesses: approvalAccesses(r.result), Args: r.Args(),
		Because: r.result.Because(r.result.Deciding()), Always: r.offer(),
	}
	if wait.Prompt == nil && (g.Config.Notify == nil || *g.Config.Notify) {
		wait.Prompt = g.queue.Notifier(g.noticeEnv(r))
	}
	if r.NeedsApprover() {
		return g.conclude(g.awaitApprover(ctx, r, request, timeout))
	}
	answer, err := g.queue.Wait(ctx, request, timeout, wait.Prompt)
	if answer.Approved && wait.LastWord != nil {
		answer = wait.LastWord(answer)
	}
	switch {
	case errors.Is(err, approval.ErrTimeout):
		r.deny(audit.ByTimeout, r.result.Unapproved(fmt.Sprintf("nobody answered within %v", timeout),
			"ask the user to open `wombat ui` in another terminal and answer there, then make the call again"))
	case ctx.Err() != nil:
		r.deny(audit.ByCancel, r.result.Unapproved("the call was cancelled", ""))
	case err != nil:
		r.denyForState(err)
	case !answer.Approved && answer.Reason != "":
		r.note = display.MaskText(answer.Reason)
		r.deny(audit.ByPerson, r.result.Unapproved("a person refused it", "they said: "+answer.Reason))
	case !answer.Approved:
		r.deny(audit.ByPerson, r.result.Unapproved("a person refused it", "go on without it, or ask the user what to do"))
	default:
		r = g.decideAgain(r)
	}
	return g.conclude(r)
}

// noticeEnv says where the person sits. Gemini hands a project's .env to hooks, which must not choose a tmux server.
func (g *Gateway) noticeEnv(r *Ruling) resolve.Env {
	env := g.environment(r.call)
	if agent, _ := permission.SplitCaller(r.call.Agent); agent == "gemini" {
		return env.Without("TMUX")
	}
	return env
}

// decideAgain makes sure that what runs is what the person saw, and that it still may.
func (g *Gateway) decideAgain(approved *Ruling) *Ruling {
	r := g.Peek(approved.Call())
	r.since = approved.since
	switch {
	case r.Verdict == permission.Deny:
		return r
	case !sameCall(approved, r):
		r.note = "what the call touches changed while it waited"
		return r.deny(audit.ByError, "denied: "+r.note+"\nhint: make the call again")
	case !r.accepts(approved.approver):
		r.note = "the manifest's approvers changed while it waited"
		return r.deny(audit.ByError, "denied: "+r.note+"\nhint: make the call again")
	default:
		r.approver = approved.approver
		return r.allow(audit.ByPerson)
	}
}

// sameCall reports whether now does only what was shown in before, and asks for nothing further.
func sameCall(before, now *Ruling) bool {
	return before.call.Name() == now.call.Name() && bytes.Equal(before.Args(), now.Args()) &&
		slices.EqualFunc(before.result.Accesses, now.result.Accesses, func(was, is check.Access) bool {
			return was.Resource == is.Resource && was.Needs() == is.Needs() && was.Tree == is.Tree && was.Verdict <= is.Verdict
		})
}

func (g *Gateway) caller(r *Ruling) approval.Caller {
	agent, subAgent := permission.SplitCaller(r.call.Agent)
	if subAgent != "" {
		agent += "/" + subAgent
	}
	return approval.Caller{Agent: agent, Run: g.session, Project: r.binding.checker.Project()}
}

func approvalAccesses(result *check.Result) []approval.Access {
	accesses := make([]approval.Access, len(result.Accesses))
	for i := range result.Accesses {
		a := &result.Accesses[i]
		accesses[i] = approval.Access{Resource: a.Resource.String(), Mode: a.Mode, Tree: a.Tree, Asked: a.Verdict == permission.Ask}
		if accesses[i].Asked {
			accesses[i].Act = result.Act(a)
		}
		if a.Grant != nil {
			accesses[i].Grant, accesses[i].Comment = a.Grant.String(), a.Grant.Comment
		}
		if a.Verdict == permission.Ask && a.By != check.ByGrant {
			accesses[i].Reason = result.Ground(a)
			accesses[i].Once = a.By != check.BySudo && a.By != check.ByProject
		}
		// Inline code is not part of the resource, also where a grant is what asked.
		accesses[i].Once = accesses[i].Once || a.RunsInlineCode()
	}
	return accesses
}
