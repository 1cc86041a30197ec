package hook

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/keeper/held"
	"github.com/wombat/wombat/gateway/sandbox/steady"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// entry is how one command gets into the sandbox.
type entry uint8

const (
	// noEntry: its CLI offers none.
	noEntry entry = iota
	// ownSandbox: it stays in its CLI's sandbox, which does not nest with Wombat's.
	ownSandbox
	// byShell: the CLI's shell is Wombat's, which claims the command's ticket.
	byShell
	// byPrefix: the hook puts "wombat-hook join ...; exit" in front of the line. The CLI's own rules still see the
	// line, and its shell never gets to it.
	byPrefix
	// byReplacement: the hook puts "wombat-hook join ..." in the line's place.
	byReplacement
)

// SandboxOf says whether an agent's commands can join a sandbox at all.
func SandboxOf(caller string) resolve.Sandbox {
	agent, _ := permission.SplitCaller(caller)
	if d, err := dialectOf(agent); err == nil && d.entry == nil {
		return resolve.CannotJoin
	}
	return resolve.Joins
}

// commandLine returns the line that a call runs, or "".
func commandLine(call resolve.Call) string {
	if !gateway.IsCommand(call) {
		return ""
	}
	line, _ := call.Args.Text("command")
	return line
}

// prepareEntry finds a command's way into the sandbox, and starts that. An error refuses the command.
func (h *handler) prepareEntry(g *gateway.Gateway, call *gateway.Call) (err error) {
	line := commandLine(call.Call)
	if line == "" {
		return nil
	}
	if h.Sandboxes != nil {
		h.Sandboxes.SetLatest(h.rejoin())
	}
	if _, err := g.Snapshot(); err != nil || !g.Contains() {
		return nil //nolint:nilerr // the ruling names that fault
	}
	if h.dialect.entry != nil && !h.isGuest {
		h.entry, err = h.dialect.entry(h, g, line)
	}
	switch {
	case err != nil:
		return err
	case h.entry == noEntry:
		call.Sandbox = resolve.CannotJoin
	case h.entry == ownSandbox:
		call.Sandbox = resolve.OwnSandbox
	default:
		return h.prepareSandbox(g, call.Agent)
	}
	return nil
}

// prepareAhead starts the sandbox while the model works on a prompt, so that its first command need not wait for
// the search of the project.
func (h *handler) prepareAhead(g *gateway.Gateway, caller string) {
	if h.Sandboxes == nil || h.dialect.entry == nil || h.isGuest || !g.Contains() {
		return
	}
	if way, err := h.dialect.entry(h, g, "true"); err == nil && way != ownSandbox {
		h.Sandboxes.PrepareAhead(g, caller)
	}
}

func (h *handler) prepareSandbox(g *gateway.Gateway, caller string) error {
	snapshot, err := g.Snapshot()
	if err != nil {
		return err
	}
	const advice = "\nhint: a person can run `wombat doctor`, or, to do without the sandbox, %s"
	turnOff := config.HowToUncontain(snapshot.Manifest)
	if h.Sandboxes == nil {
		return hint.Errorf("commands must be contained, and no keeper runs to hold their sandbox: %w"+advice,
			h.NoKeeper, turnOff)
	}
	if err := h.Sandboxes.Prepare(g, caller); err != nil {
		return hint.Errorf("commands must be contained: %w"+advice, err, turnOff)
	}
	return nil
}

// holdPaths has a call checked on a disk whose links no contained program can change until the call is over.
// It returns nil if commands are not contained.
func (h *handler) holdPaths(g *gateway.Gateway, call *gateway.Call) *steady.Hold {
	if h.Sandboxes == nil || h.dialect.entry == nil || !g.Contains() {
		return nil
	}
	hold := h.Sandboxes.Steady.Hold(h.holdKey())
	call.FS = hold
	return hold
}

func (h *handler) releasePaths() {
	if h.Sandboxes == nil {
		return
	}
	h.Sandboxes.Steady.Release(h.holdKey())
	if h.replacedID != "" {
		h.Sandboxes.Steady.Release(h.run + " " + h.replacedID)
	}
}

func (h *handler) holdKey() string {
	if h.callID == "" {
		return h.callKey()
	}
	return h.run + " " + h.callID
}

// rejoin returns a way to this call's run, under the config.json of some later moment.
func (h *handler) rejoin() held.JoinRun {
	earlier := handler{Options: h.Options, dialect: h.dialect, request: request{run: h.run, start: h.start}}
	return func(ctx context.Context) (*gateway.Gateway, error) {
		now := earlier
		if err := now.load(); err != nil {
			return nil, err
		}
		return now.join(ctx)
	}
}

// issueTicket lets a command that is allowed, or left to the CLI's prompt, join. It returns the tool's arguments if
// they must change for that.
func (h *handler) issueTicket(g *gateway.Gateway, r *gateway.Ruling) (jsontext.Value, error) {
	if r.Verdict == permission.Deny || h.entry < byShell || h.entry > byShell && !r.Contained() {
		return nil, nil
	}
	line := commandLine(r.Call().Call)
	command := held.Command{
		Gateway: g, Caller: r.Call().Agent, Line: line, Approved: approvedBy(r), CallID: h.callID, Seq: r.Seq,
		Outside: !r.Contained(),
	}
	if h.entry == byShell {
		h.Sandboxes.Issue(command)
		return nil, nil
	}
	command.Args = []string{"bash", "-c", line}
	if r.Unfinished() { // a line that does not parse might close the brackets that a CLI puts around it
		h.entry = byReplacement
	}
	var input map[string]jsontext.Value
	if err := json.Unmarshal(h.input, &input); err != nil {
		return nil, err
	}
	rewritten, err := json.Marshal(h.rewrite(h.entry, h.Sandboxes.Issue(command), line))
	if err != nil {
		return nil, err
	}
	input["command"] = rewritten
	return json.Marshal(input)
}

func (h *handler) rewrite(how entry, ticket, line string) string {
	words := append(agents.JoinWords(h.dirs), ticket)
	if how == byPrefix {
		return plainCommand(words...) + "; exit\n" + line
	}
	return plainCommand(append(words, line)...)
}

// isRewritten reports whether a call is one that this hook has let pass and rewritten, and that the CLI brings
// to a second hook. An agent that repeats such a command itself is refused, as for any use of wombat-hook.
func (h *handler) isRewritten(call resolve.Call) bool {
	rewritten := commandLine(call)
	if rewritten == "" || h.Sandboxes == nil || h.event != beforePrompt && !h.isGuest {
		return false
	}
	ticket, line := h.Sandboxes.Ticketed(rewritten)
	return ticket != "" && (rewritten == h.rewrite(byPrefix, ticket, line) || rewritten == h.rewrite(byReplacement, ticket, line))
}

// approvedBy returns what a person has approved with a command, as far as the sandbox has a say in it.
func approvedBy(r *gateway.Ruling) []check.Access {
	return slices.DeleteFunc(slices.Clone(r.Accesses()), func(a check.Access) bool {
		return a.Verdict != permission.Ask || a.Resource.Namespace() == "shell" || a.Resource.Namespace() == "tool"
	})
}

// reportUnjoined ends the ticket of a command that is over, and reports one that ran without it.
func (h *handler) reportUnjoined(ctx context.Context) error {
	var input struct {
		Command string `json:"command"`
	}
	if h.Sandboxes == nil {
		return nil
	}
	_ = decode(h.input, &input) // only a call with no id needs it
	seq, neverJoined := h.Sandboxes.Withdraw(h.callID, input.Command, h.event == afterTool)
	if !neverJoined {
		return nil
	}
	g, err := h.join(ctx)
	if err != nil {
		return err
	}
	defer h.Runs.Leave(g)
	if err := g.Report(audit.Outcome{Seq: seq, CallID: h.callID, Status: audit.StatusNeverJoined}); err != nil {
		return err
	}
	return hint.Errorf("the command on line %d of the log never joined its sandbox, and may have run outside it\n"+
		"hint: run `wombat doctor`", seq)
}

func byPrefixAlways(*handler, *gateway.Gateway, string) (entry, error) { return byPrefix, nil }
