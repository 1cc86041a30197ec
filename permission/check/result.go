package check

import (
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// Ground is what decided an access.
type Ground string

// The grounds of a verdict.
const (
	ByGrant      Ground = "grant"
	ByUmask      Ground = "umask"
	BySudo       Ground = "sudo"
	ByProject    Ground = "project"     // a grant in the project's own file
	ByProtection Ground = "protected"   // a rule that no manifest lifts
	ByUnknown    Ground = "unknown"     // it cannot be known before the call runs
	ByInlineCode Ground = "inline-code" // no grant names the option that carries the code
	ByFault      Ground = "error"       // the call could not be checked
)

// Access is one decided access of a call.
type Access struct {
	Resource permission.Resource `json:"resource"`
	Mode     permission.Mode     `json:"-"`
	Tree     bool                `json:"tree,omitzero"`
	Verdict  permission.Verdict  `json:"decision"`
	By       Ground              `json:"by"`
	Grant    *permission.Grant   `json:"grant,omitempty"`

	Why    string `json:"why,omitempty"`    // where no grant or umask says it all; may quote the call
	Within string `json:"within,omitempty"` // the directory whose walk found this file
	Advice string `json:"advice,omitempty"` // how to get by without this access

	command  []string // see resolve.Access, for this and the next
	like     string
	request  permission.Request
	decision permission.Decision
}

func (a *Access) take(d permission.Decision, by Ground) {
	a.decision, a.Verdict, a.Grant, a.By, a.Why = d, d.Verdict, d.Grant, by, ""
	if a.Mode = a.request.Mode; d.Verdict != permission.Allow && d.Mode != 0 {
		a.Mode = d.Mode
	}
}

// restrict lowers the verdict. At a tie it wins too: an approval or a new grant must not look like a way round it.
func (a *Access) restrict(verdict permission.Verdict, by Ground, why string) {
	if verdict < a.Verdict || verdict == a.Verdict && a.By != ByProtection {
		a.Verdict, a.By, a.Why, a.Grant = verdict, by, why, nil
	}
}

// boundBy applies the limits that the resolver itself set.
func (a Access) boundBy(resolved *resolve.Access) Access {
	if a.Verdict != permission.Allow {
		a.Advice, a.command = resolved.Advice, resolved.Command
	}
	if resolved.Unknown != "" {
		a.restrict(permission.Ask, ByUnknown, resolved.Unknown)
	}
	if resolved.Forbidden != "" {
		a.restrict(permission.Deny, ByProtection, resolved.Forbidden)
	}
	return a
}

// Needs returns every letter that the call needs here. Mode has only those that got the verdict.
func (a *Access) Needs() permission.Mode { return a.Mode | a.request.Mode }

// Covers reports whether other needs nothing beyond this access.
func (a *Access) Covers(other *Access) bool {
	isBelow := strings.HasPrefix(other.Resource.String(), a.Resource.String()+"/")
	reaches := a.Resource == other.Resource && (a.Tree || !other.Tree) || a.Tree && isBelow
	return reaches && other.Needs()&^a.Needs() == 0
}

// RunsInlineCode reports whether the access is a command that carries its own code, as python -c does.
func (a *Access) RunsInlineCode() bool { return len(a.request.Inline) > 0 }

// Loggable returns the resource without what lies deeper than the deciding grant, where that can hold secrets.
func (a *Access) Loggable() permission.Resource {
	if a.Grant == nil {
		return a.Resource.Loggable(0)
	}
	return a.Resource.Loggable(a.decision.Depth)
}

// Result is the verdict on a call: the strictest of its accesses.
type Result struct {
	Call     resolve.Call
	Verdict  permission.Verdict
	Accesses []Access
	Err      error // why the call could not be checked; it may quote the call
	// Unfinished is set if a bound or a parse error left a part of the call unread. That part may hold something
	// that is denied, so only a person who sees this very call may approve it.
	Unfinished bool
	// Contained is set if the verdict holds only for a command that runs in the sandbox.
	Contained bool

	Forward resolve.Args // the arguments to send on, with paths as they were checked
	Page    *string      // see resolve.Scope

	deciding int
	place    Place
	policy   *permission.Policy
	limits   []*permission.Policy
}

// Refuse returns the denial of a call that could not be checked at all.
func Refuse(call resolve.Call, err error) *Result { return (&Result{Call: call}).fail(err) }

func (r *Result) fail(err error) *Result {
	tool, _ := r.Call.ToolAccess(false)
	r.Verdict, r.Err, r.deciding = permission.Deny, err, 0
	r.Accesses = []Access{{Resource: tool.Resource, Mode: tool.Mode, By: ByFault}}
	return r
}

func (r *Result) conclude() {
	r.dropRepeats()
	r.Verdict = permission.Allow
	for i := range r.Accesses {
		a, chosen := &r.Accesses[i], &r.Accesses[r.deciding]
		// Among equals, a change says more about the call than a read does.
		if a.Verdict < chosen.Verdict || a.Verdict == chosen.Verdict && a.Mode&changes != 0 && chosen.Mode&changes == 0 {
			r.deciding = i
		}
		r.Verdict = min(r.Verdict, a.Verdict)
	}
}

func (r *Result) dropRepeats() {
	if len(r.Accesses) < 2 {
		return
	}
	type key struct {
		resource permission.Resource
		mode     permission.Mode
		verdict  permission.Verdict
		tree     bool
		grant    *permission.Grant
		why      string
	}
	seen := make(map[key]bool, len(r.Accesses))
	r.Accesses = slices.DeleteFunc(r.Accesses, func(a Access) bool {
		k := key{a.Resource, a.Needs(), a.Verdict, a.Tree, a.Grant, a.Why}
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

// Deciding returns the access that gave the call its verdict, or nil if the call touches nothing.
func (r *Result) Deciding() *Access {
	if len(r.Accesses) == 0 {
		return nil
	}
	return &r.Accesses[r.deciding]
}

// Granted reports whether the call touches something, and grants allowed all of it with no help from the umask.
func (r *Result) Granted() bool {
	return r.Verdict == permission.Allow && len(r.Accesses) > 0 &&
		!slices.ContainsFunc(r.Accesses, func(a Access) bool { return a.By != ByGrant })
}

// ReadsOnly reports whether the call needs nothing but read.
func (r *Result) ReadsOnly() bool {
	return !slices.ContainsFunc(r.Accesses, func(a Access) bool { return a.Needs() != permission.Read })
}

// Budgets returns the budgets, of the manifest and the project's own file, that the call counts against.
func (r *Result) Budgets() []permission.Budget {
	var budgets []permission.Budget
	for policy := range r.policies {
		for _, budget := range policy.Manifest().Budgets {
			// One command can make thousands of requests, so only a budget that names them counts them.
			isMeant := r.Call.Request == nil || strings.EqualFold(strings.TrimSpace(budget.Tool), r.Call.Name())
			if isMeant && budget.Covers(r.Call.Name(), r.Call.Agent) {
				budgets = append(budgets, budget)
			}
		}
	}
	return budgets
}

func (r *Result) policies(yield func(*permission.Policy) bool) {
	if r.policy != nil && yield(r.policy) {
		slices.Values(r.limits)(yield)
	}
}
