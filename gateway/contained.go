package gateway

import (
	"cmp"

	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// Contains reports whether agents' commands must run in a sandbox.
func (g *Gateway) Contains() bool {
	snapshot, err := g.Snapshot()
	return err != nil || g.Config.Contains(snapshot.Manifest) // with no manifest in force, nothing may run outside
}

// IsCommand reports whether a call runs a line in Bash.
func IsCommand(call resolve.Call) bool {
	return call.Server == resolve.Native && (call.Tool == "Bash" || call.Tool == "Monitor")
}

// sandboxOf takes a command to join the sandbox, unless its door knows better.
func (g *Gateway) sandboxOf(b *binding, call resolve.Call) resolve.Sandbox {
	if !IsCommand(call) || !g.Config.Contains(b.Manifest) {
		return resolve.NoSandbox
	}
	return cmp.Or(call.Sandbox, resolve.Joins)
}

// Contained reports whether the verdict holds only for a command that runs in the sandbox.
func (r *Ruling) Contained() bool { return r.result.Contained }

// Unfinished reports whether a bound or a parse error left a part of the call unread.
func (r *Ruling) Unfinished() bool { return r.result.Unfinished }

// Decline logs the refusal of something that cannot wait for a person, such as a read that has already failed.
// If it was an ask, the message gives why and the next step.
func (g *Gateway) Decline(r *Ruling, why, step string) *Ruling {
	if r.Verdict == permission.Ask {
		r.deny(audit.ByUnattended, r.result.Unapproved(why, step))
	}
	return g.conclude(r)
}

// OnlySteersGit reports whether the call is an ask for the sole reason that its file could make git run a program.
func (r *Ruling) OnlySteersGit() bool { return r.result.OnlySteersGit() }

// OnlyConfigures reports whether the call is an ask for the sole reason that its file is an agent CLI's setting or skill.
func (r *Ruling) OnlyConfigures() bool { return r.result.OnlyConfigures() }
