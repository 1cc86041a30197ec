package sandbox

import (
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
)

func (v *view) callFor(use check.FileUse) gateway.Call {
	use.Command = v.terms.Line
	return gateway.Call{Call: use.Call(v.options.Agent)}
}

// peek gives the manifest's verdict on a use of a target, under its real name and the one that the caller wrote.
func (c *call) peek(t *target, use check.FileUse) *gateway.Ruling {
	use.Path, use.NoFollow = t.path, true
	call := c.callFor(use)
	call.Frequent = true
	if t.dirErr == nil {
		call.FS = c.dirs.diskFor(t)
	}
	ruling := c.options.Gateway.Peek(call)
	written := path.Clean(t.written)
	if written == t.path || !c.passes(ruling) || c.plan.KindAt(written).Private() {
		return ruling
	}
	// The rest of the use was decided above, so only the name is.
	byName := c.options.Gateway.Peek(c.callFor(check.FileUse{Path: t.written, Mode: use.Mode, NoFollow: !t.followed}))
	if !c.passes(byName) {
		return byName
	}
	return ruling
}

func (c *call) passes(ruling *gateway.Ruling) bool {
	return ruling.Verdict != permission.Deny && c.plan.Passes(c.approved, ruling.Accesses())
}

// settle takes a verdict through the rest of the pipeline. What the manifest allows is not logged: there is too much of it.
func (c *call) settle(t *target, ruling *gateway.Ruling) error {
	g := c.options.Gateway
	if c.passes(ruling) && !g.DryRun {
		return c.stillWaits()
	}
	if err := c.stillWaits(); err != nil {
		return err
	}
	inPassing := !t.kind.Real() || c.plan.IsInstalled(t.path)
	if inPassing && !c.passes(ruling) && isRoutineTry(t.path) {
		return unix.EACCES
	}
	command := c.commandOf(int(c.thread))
	if !c.passes(ruling) && c.plan.RestsOnPrivate(c.approved, ruling.Accesses()) && ruling.Verdict != permission.Deny {
		message := "denied: only the sandbox's own copy of a cache or temporary directory can be changed, not " + t.path
		return refusal(func() { command.tell(message) })
	}
	call := ruling.Call()
	call.FS, call.Frequent = nil, false // a person may take long
	call.Serving = command.Server
	ruling = g.Admit(call)
	switch {
	case ruling.Verdict == permission.Allow:
		return nil
	case ruling.Verdict == permission.Deny:
		return refusal(func() { command.tell(ruling.Message) })
	case inPassing:
		// Programs try such places in passing, as for a history file, and get by without them.
		return refusal(func() { command.decline(ruling) })
	default:
		return later(func(ctx context.Context) error { return c.await(ctx, command, ruling) })
	}
}

// routineTries are parts of paths that tools try to write on every start, and get by without. Their refusal is not worth a word.
var routineTries = [...]string{
	"/__pycache__/", "/dotnet/metadata/", "/var/cache/fontconfig/", "/var/lib/libuuid/",
	"/_tmp_", // pnpm tries each parent of the project for its store
}

func isRoutineTry(name string) bool {
	return slices.ContainsFunc(routineTries[:], func(part string) bool { return strings.Contains(name+"/", part) })
}

// refusal explains beside the broker, since a reader that is slow to take the text must hold up no other call.
func refusal(explain func()) error {
	return later(func(context.Context) error {
		explain()
		return unix.EACCES
	})
}

// refuse is the refusal that tells the caller's command a message.
func (c *call) refuse(message string) error {
	command := c.commandOf(int(c.thread))
	return refusal(func() { command.tell(message) })
}

func (c *call) await(ctx context.Context, command *contained, ruling *gateway.Ruling) error {
	command.tell("waiting for a person: " + ruling.Message + "\nhint: " + ruling.HowToAnswer())
	ruling = c.options.Gateway.Await(ctx, ruling, gateway.Wait{})
	if ruling.Verdict != permission.Allow {
		command.tell(ruling.Message)
		return unix.EACCES
	}
	c.approved = slices.Concat(c.approved, ruling.Accesses())
	return nil
}

// decideRead refuses a file that is hidden for the sake of another name that it has.
func (c *call) decideRead(t *target) error {
	if t.info != nil && c.masks.hidesOtherName(t.info) {
		return c.refuse("denied: " + t.path + " is another name of a file that may not be read")
	}
	return nil
}

// decideRemoval lets the run delete what it made, unless that may no longer be written at all.
func (c *call) decideRemoval(t *target) error {
	ruling := c.peek(t, check.FileUse{Mode: "d"})
	if !c.passes(ruling) && c.created.has(t.info) && c.peek(t, check.FileUse{Mode: "w"}).Verdict != permission.Deny {
		return c.stillWaits()
	}
	return c.settle(t, ruling)
}

// ruleOnMove is peek for a rename. Moving what the run made needs no delete, and saving it by rename only write.
func (c *call) ruleOnMove(from, to *target) *gateway.Ruling {
	ruling := c.peek(to, check.FileUse{Mode: "w", MovedFrom: from.path})
	if c.passes(ruling) || !c.createdAll(from.path, from.info) {
		return ruling
	}
	if from.is(unix.S_IFREG) && !c.passes(c.peek(to, check.FileUse{Mode: "r"})) { // so the move shows nothing
		return c.peek(to, check.FileUse{Mode: "w"})
	}
	return c.peek(to, check.FileUse{Mode: "w", CopiedFrom: from.path})
}
