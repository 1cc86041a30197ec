// Package resolve turns a tool call into the accesses that it would make.
// It reads the filesystem only through [FS], and runs nothing but a [Query].
package resolve

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/wombat/wombat/permission"
)

// Native is the server name of the agent CLIs' built-in tools.
const Native = "native"

// The MCP methods that are decided like tools, under these tool names.
const (
	ReadResource = "resources/read" // with the argument uri
	GetPrompt    = "prompts/get"    // with the arguments name and arguments
)

// Call is a tool call, from any door.
type Call struct {
	Server, Tool string
	Args         Args
	Agent        string // as in claude, or claude/Explore for a sub-agent: see [permission.AnyOf]

	Resolver string          // the resolver's name, if not the server's
	Class    permission.Mode // the mode of a tool that has no resolver; Execute if zero
	Dir      string          // where relative paths start, if not where the agent did
	Env      Env             // the environment that the tool runs in, if not the one that the agent started with
	Page     string          // the URL that a browser server last navigated to

	Request *Request // set if the call stands for a contained program's request

	// Frequent marks one of the thousands of calls that a contained program makes. See [Look].
	Frequent bool

	FS      FS      // the disk, if the door can answer for part of it from what it has just seen
	Sandbox Sandbox // for a shell command
}

// Sandbox says whether a shell command can run in Wombat's sandbox.
type Sandbox uint8

// The cases. Only with Joins does a verdict rely on the sandbox.
const (
	NoSandbox  Sandbox = iota // containment is off
	Joins                     // it runs there, unless one of its programs leaves
	CannotJoin                // its CLI gives no way in
	OwnSandbox                // it stays in its CLI's own sandbox
)

// NewCall builds a call from a name such as github__push_files and its arguments as JSON.
func NewCall(name string, args []byte) (Call, error) {
	split := permission.ParseToolName(name)
	call := Call{Server: split.Server, Tool: split.Tool}
	if call.Server == "" || call.Tool == "" {
		return call, fmt.Errorf("%.80q is not a tool's name; write it as server__tool, as in native__Bash", name)
	}
	var err error
	call.Args, err = ParseArgs(args)
	return call, err
}

// Name is the tool's name behind its server's, as in github__push_files.
func (c Call) Name() string { return permission.ToolName{Server: c.Server, Tool: c.Tool}.String() }

// ToolAccess is the call's access under tool/. For a tool that has a resolver it can only restrict.
func (c Call) ToolAccess(resolved bool) (Access, error) {
	tool, mode := permission.Segment(c.Tool), cmp.Or(c.Class, permission.Execute)
	switch c.Tool {
	case ReadResource:
		tool, mode = "resources", permission.Read
	case GetPrompt:
		name, _ := c.Args.Text("name")
		tool, mode = "prompts/"+permission.Segment(name), permission.Read
	}
	if resolved {
		mode = permission.Execute
	}
	resource, err := permission.ParseResource("tool/" + permission.Segment(c.Server) + "/" + tool)
	return Access{Resource: resource, Mode: mode, LimitOnly: resolved}, err
}

// Resolver knows what the tools of one server touch.
type Resolver interface {
	// Resolve reports a call's accesses to the scope. An error denies the call, except ErrNoRule.
	// It must not use the scope after it returns, except through the functions in a Walk.
	Resolve(*Scope, Call) error
	// Modes returns the letters that some call of the tool needs, and false for a tool that it does not know.
	Modes(tool string) (permission.Mode, bool)
}

// Reacher is a Resolver that knows what a tool needs before it has arguments,
// so that tools which no grant could allow need not be listed.
type Reacher interface {
	// Reach returns a Resource and Mode for each way to use the tool. The tool is of
	// use if, for one of them, every letter could be had at or below that resource.
	// Unknown is set if every call is an ask at best.
	Reach(tool string) []Access
}

// ErrNoRule is what a Resolver returns to have a call decided as a plain tool/ access.
var ErrNoRule = errors.New("no rule for this call")
