package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/internal/budget"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
)

// Rule gives a call's verdict, and has no effects. Every door and `wombat explain` use it, so they cannot disagree.
func (g *Gateway) Rule(call Call) *Ruling {
	r := g.Peek(call)
	g.applyServing(r)
	g.applyBudgets(r)
	if r.Verdict != permission.Deny {
		g.applyDryRun(r)
	}
	if r.Verdict == permission.Ask {
		g.answerWithoutPerson(r)
	}
	return r
}

// Explain is Rule, with the grounds spelt out.
func (g *Gateway) Explain(call Call) *check.Explanation {
	r := g.Rule(call)
	e := r.result.Explain()
	e.Decision, e.Reason = r.Verdict, cmp.Or(r.Message, e.Reason)
	if r.Verdict == permission.Allow && r.by != "" {
		e.Reason = "allowed without a prompt; otherwise Wombat would ask: " + e.Reason
	}
	e.Notes = append(e.Notes, r.remarks...)
	if fetched := g.source.Stored; !fetched.IsZero() {
		e.Notes = append(e.Notes, "offline: the issuer cannot be reached, so this answer is from the copy stored at "+
			fetched.Format(time.DateTime))
	}
	return e
}

// Peek is the first step of Rule: the verdict of the manifest, of the tool's pin, and of the rule on sub-agents.
func (g *Gateway) Peek(call Call) *Ruling {
	r := &Ruling{call: call, since: time.Now()}
	var refusal error
	r.binding, refusal = g.look.Get(call.Frequent, g.bind)
	if refusal != nil {
		r.note = policy.Cause(refusal)
	} else {
		r.by, refusal = g.refusal(call)
	}
	if refusal != nil {
		r.result = check.Refuse(call.Call, refusal)
	} else {
		r.result = r.binding.checker.Check(g.complete(r.binding, call.Call))
	}
	r.Verdict, r.Granted = r.result.Verdict, r.result.Granted()
	if r.Verdict != permission.Allow {
		r.Message = r.result.Reason()
	}
	return r
}

// refusal returns what denies a call whatever it touches.
func (g *Gateway) refusal(call Call) (audit.By, error) {
	if call.Refusal != nil {
		return "", call.Refusal
	}
	if err := BarWorker(g.Config, call); err != nil {
		return audit.ByWorkers, err
	}
	if why := g.pins.refusal(call.Server, call.Tool); why != "" {
		return audit.ByPin, errors.New(why)
	}
	return "", nil
}

// BarWorker returns why a sub-agent may not use the call's server, or nil.
func BarWorker(cfg *config.Config, call Call) error {
	_, subAgent := permission.SplitCaller(call.Agent)
	server, configured := cfg.Servers[call.Server]
	if !configured || server.Workers || !call.Worker && subAgent == "" {
		return nil
	}
	return hint.Errorf("sub-agents may not use the server %q\n"+
		`hint: leave this call to the main agent, or a person can set "workers": true for it in config.json`, call.Server)
}

func (g *Gateway) applyBudgets(r *Ruling) {
	uses, err := budget.Usage(g.db, r.result.Budgets(), r.budgetCall())
	for _, use := range uses {
		r.remark("budget: %d used of %s", use.Used, use.Budget)
	}
	if r.Verdict != permission.Deny {
		r.denyForState(cmp.Or(err, budget.Exceeds(uses)))
	}
}

// applyDryRun lets only reads through. It asks nobody.
func (g *Gateway) applyDryRun(r *Ruling) {
	if !g.DryRun || r.result.ReadsOnly() {
		return
	}
	var by audit.By
	otherwise := r.result.Reason()
	if r.Verdict == permission.Ask {
		by, r.note = audit.ByUnattended, "a dry run asks nobody"
		otherwise = "needs approval: " + otherwise
	}
	r.deny(by, "[DRY-RUN] not run; outside a dry run: "+otherwise)
	r.DryRun = true
}

// answerWithoutPerson settles an ask that a person has answered before, or that no person may answer.
func (g *Gateway) answerWithoutPerson(r *Ruling) {
	earlier := r.call.Continues
	switch {
	case r.continuesApproved(earlier):
		r.allow(audit.ByPerson).approver = earlier.approver
	case r.wasApproved():
		r.allow(audit.ByPerson)
	case g.Config.Approvals == config.ApprovalsDeny:
		r.deny(audit.ByUnattended, r.result.Unapproved(`config.json has "approvals": "deny"`, ""))
	case r.NeedsApprover(): // no bypass or remembered approval stands in for one
	case r.result.Unfinished: // the part that was not read may hold a denial, so a person must look
	case r.binding.Manifest.Gateway.AllowsBypass() && approval.Bypassed(g.Home, g.environment(r.call).Get):
		r.allow(audit.ByBypass).remark("bypass: asks are allowed in this pane until `wombat bypass off`")
	default:
		g.applyRemembered(r)
	}
}

// continuesApproved reports whether r repeats a call whose approval still counts. earlier may be nil.
func (r *Ruling) continuesApproved(earlier *Ruling) bool {
	approved := earlier != nil && earlier.by == audit.ByPerson && earlier.Verdict == permission.Allow
	return approved && r.accepts(earlier.approver) && sameCall(earlier, r)
}

// wasApproved reports whether all that a call asks for was approved with the command that makes it.
func (r *Ruling) wasApproved() bool {
	for _, asked := range r.Accesses() {
		covers := func(approved check.Access) bool { return approved.Covers(&asked) }
		if asked.Verdict == permission.Ask && !slices.ContainsFunc(r.call.Approved, covers) {
			return false
		}
	}
	return true
}

func (g *Gateway) applyRemembered(r *Ruling) {
	remembered, err := g.queue.Remembered(g.caller(r), approvalAccesses(r.result))
	r.denyForState(err)
	for _, a := range remembered {
		until := a.Expires.Local().Format("Jan 2 15:04")
		r.allow(audit.ByRemembered)
		r.remark("remembered approval %s answers the ask for %s on %s until %s", a.ID, a.Mode.Words(), a.Resource, until)
	}
}

func (r *Ruling) remark(format string, args ...any) {
	r.remarks = append(r.remarks, fmt.Sprintf(format, args...))
}

func (r *Ruling) budgetCall() budget.Call {
	return budget.Call{Tool: r.call.Name(), Agent: r.call.Agent}
}

// denyForState denies the call if the state file, which holds budgets and approvals, gave an error.
func (r *Ruling) denyForState(err error) {
	if _, exceeded := errors.AsType[*budget.Exceeded](err); exceeded {
		r.deny(audit.ByBudget, "denied: "+err.Error())
	} else if err != nil {
		r.deny(audit.ByError, "denied: "+err.Error())
		r.note = "the state file cannot be used"
	}
}
