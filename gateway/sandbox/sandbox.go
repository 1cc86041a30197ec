// Package sandbox holds programs to the manifest, with the kernel's help.
//
// A sandbox is a set of namespaces whose first process is package inside. Commands join it, and see the disk
// through a view that package plan lays out: what they may read is mounted read-only, and what they may not is
// left out or masked. Seccomp stops each call that would change a file. The broker, which runs in the process
// that holds the sandbox, decides it through the gateway's pipeline and carries it out.
//
// So nothing real can be changed from inside. A call that the broker misses, or lets the kernel go on with, meets a
// read-only mount and Landlock.
package sandbox

import (
	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/gateway/sandbox/join"
	"github.com/wombat/wombat/gateway/sandbox/steady"
	"github.com/wombat/wombat/permission/check"
)

// Options is what a sandbox starts from.
type Options struct {
	Gateway *gateway.Gateway
	Agent   string        // whose grants apply
	Proxy   *egress.Proxy // the way out of its network; if nil, nothing leaves. Close it after the sandbox
	Steady  *steady.Paths // the paths that calls outside the sandbox are using, if there can be any
}

// Terms is what the holder of a sandbox knows about one command.
type Terms struct {
	Line     string         // the command as it was written, which a grant's when.args.command is compared with
	Approved []check.Access // what a person approved for this command alone
	CopyOut  string         // if set, a real path that gets the small file of its name which the command leaves in Mailbox

	Server    string   // its name, if the command is an MCP server
	Variables []string // those that a person has set for it, which it gets whatever the manifest says of them
}

// Mailbox is a directory that every command may write, and that is not the real one.
const Mailbox = "/dev/shm"

// Admission gives the terms of a command that asks to join, or refuses it. It may change the request.
type Admission func(*join.Request) (Terms, error)

// Unavailable is the error of a machine that cannot contain programs.
type Unavailable struct{ Why, Fix string }

func (e *Unavailable) Error() string {
	return "cannot contain programs here: " + e.Why + "\nhint: " + e.Fix
}
