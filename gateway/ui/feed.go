package ui

import (
	"cmp"
	"slices"
	"time"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
)

// maxCalls is how many decisions a State holds.
const maxCalls = 1000

// feed is the end of the audit log.
type feed struct {
	path     string
	follower *audit.Follower
	calls    []audit.Entry // replaced, never changed, since watchers hold it
}

func (f *feed) advance() error {
	if f.follower == nil {
		return f.reload()
	}
	entries, err := f.follower.Next()
	if len(entries) > 2*maxCalls {
		return f.reload() // skipping to the end is quicker than catching up
	}
	if len(entries) == 0 {
		return err
	}
	calls := slices.Clone(f.calls)
	for _, e := range entries {
		if e.IsDecision() {
			calls = append(calls, e)
			continue
		}
		for i := len(calls) - 1; i >= 0; i-- {
			if e.Ends(&calls[i]) {
				calls[i].Outcome = &e
				break
			}
		}
	}
	f.calls = calls[max(len(calls)-maxCalls, 0):]
	return err
}

func (f *feed) reload() error {
	calls, follower, err := audit.Last(f.path, audit.Filter{}, maxCalls)
	if err == nil {
		f.calls, f.follower = calls, follower
	}
	return err
}

// Agent sums up one agent's part of a State.
type Agent struct {
	Name    string    `json:"name"`
	Last    time.Time `json:"last"`
	Allowed int       `json:"allowed"`
	Denied  int       `json:"denied"`
	Asked   int       `json:"asked"` // left to the agent CLI's own prompt
	Waiting int       `json:"waiting"`
}

// agents returns the agents of calls and waiting, the most recently seen first.
func agents(calls []audit.Entry, waiting []approval.Pending) []Agent {
	var all []Agent
	index := map[string]int{}
	seen := func(name string, at time.Time) *Agent {
		i, known := index[name]
		if !known {
			i, index[name] = len(all), len(all)
			all = append(all, Agent{Name: cmp.Or(name, "unknown")})
		}
		if at.After(all[i].Last) {
			all[i].Last = at
		}
		return &all[i]
	}
	for i := range calls {
		switch agent := seen(calls[i].Agent, calls[i].Time); calls[i].Verdict {
		case audit.Allow:
			agent.Allowed++
		case audit.Ask:
			agent.Asked++
		default:
			agent.Denied++
		}
	}
	for _, call := range waiting {
		seen(call.Agent, call.Since).Waiting++
	}
	slices.SortStableFunc(all, func(a, b Agent) int { return b.Last.Compare(a.Last) })
	return all
}
