package hook

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// handler takes one payload through the pipeline.
type handler struct {
	Options
	dialect         *dialect
	clock           clock
	launchArguments func() []string

	request
	dirs   home.Dirs
	config *config.Config

	isGuest   bool           // another CLI runs this one's hook
	entry     entry          // of a command
	rewritten jsontext.Value // the tool's arguments, if they must change
}

func (h *handler) handle(ctx context.Context) reply {
	payload, err := readPayload(h.Stdin)
	if string(payload) == ProbePayload {
		return h.probe(ctx)
	}
	if bytes.HasPrefix(payload, []byte(link.ShellPayload)) {
		answer, err := h.answerShell(ctx, link.ShellWords(payload))
		return reply{shell: answer, failure: err}
	}
	if err == nil {
		err = h.parse(payload)
	}
	if err == nil {
		err = h.load()
	}
	var r reply
	switch {
	case err != nil:
	case h.yieldsToManaged():
	case h.event == sessionStart:
		if h.resumed {
			_ = os.Remove(h.refusedFile()) // the CLI has loaded its instructions anew
			err = h.Runs.Resume(ctx, h.dirs, h.runKey())
		}
	case h.event == beforeModel:
		r.opinion, r.reason, err = h.checkInstructions(ctx)
	case h.event >= afterTool:
		h.releasePaths()
		err = errors.Join(h.arriveAtPage(), h.recordOutcome(ctx), h.reportUnjoined(ctx))
	default:
		r.opinion, r.reason, err = h.decide(ctx)
	}
	r.event, r.input, r.failure = h.event, h.rewritten, err
	return r
}

func (h *handler) parse(payload []byte) error {
	r, err := h.dialect.parse(payload)
	if guest, ok := errors.AsType[guestPayload](err); ok {
		h.dialect, _ = dialectOf(guest.agent)
		h.isGuest = true
		r, err = h.dialect.parse(payload)
	}
	hasNoTool := r.event == sessionStart || r.event == beforeModel
	switch {
	case err != nil:
	case r.tool == "" && !hasNoTool:
		err = errors.New("it names no tool")
	case r.tool != "" && hasNoTool:
		r.event, err = beforeTool, errors.New("it names a tool at the start of a session or of a prompt")
	}
	if err != nil {
		return hint.Errorf("the hook's payload cannot be read: %w\n"+
			"hint: check that --agent %s names the CLI that runs the hook", err, h.Agent)
	}
	h.request = r
	h.start = h.dialect.startDir(r, &h.Options)
	if h.dialect.name == agents.Claude && h.Env.Get("COPILOT_CLI") != "" {
		h.keepPrompt = true // there an allow would override the user's own denials
	}
	return nil
}

func (h *handler) load() (err error) {
	if h.dirs, err = h.Dirs(); err == nil {
		h.config, err = h.Runs.Config(h.dirs)
	}
	return err
}

// yieldsToManaged reports whether this is a user's own hook, and the CLI brings the same event to the managed one.
func (h *handler) yieldsToManaged() bool {
	if h.Managed || h.config.System == nil {
		return false
	}
	return agents.NamedFor(h.dialect.name, h.dirs.User, h.Env.Get).RunsManagedHook()
}

// runKey names the run among those of every CLI, or is "" for a call that has none.
func (h *handler) runKey() string {
	switch {
	case h.run == "":
		return ""
	case h.dialect.name == agents.Claude: // a resumed session keeps its id, and is a restart all the same
		return h.dialect.name + " " + h.run + " " + h.Env.Get("CLAUDE_PID")
	}
	return h.dialect.name + " " + h.run
}

func (h *handler) join(ctx context.Context) (*gateway.Gateway, error) {
	env := h.Env
	if h.dialect.name == agents.Gemini {
		// Gemini hands a project's .env to hooks, and hides this variable from servers. The two must agree.
		env = env.Without(policy.TokenVariable)
	}
	source, err := h.Source.Options(h.dirs, h.config, env)
	if err != nil {
		return nil, err
	}
	options := gateway.Options{
		Home: h.dirs, Config: h.config, Source: source, Audit: h.Audit, DryRun: h.DryRun, Start: h.start, Env: env,
	}
	return h.Runs.Join(ctx, options, gateway.Run{Key: h.runKey(), Session: h.run})
}

func (h *handler) decide(ctx context.Context) (opinion, string, error) {
	call, elsewhere := h.route()
	if elsewhere {
		if h.dialect.name == agents.Claude { // no other CLI repeats the call's id to the server
			agents.NoteCaller(h.dirs, h.callID, call.Agent)
		}
		return noOpinion, "", nil
	}
	if h.isRewritten(call.Call.Call) {
		return noOpinion, "", nil
	}
	g, err := h.join(ctx)
	if err != nil {
		return deny, "", err
	}
	defer h.Runs.Leave(g)
	if call.Server != resolve.Native {
		call.Page = h.page(call.Server)
	}
	if call.ownRoots && call.Refusal == nil {
		call.Refusal = refuseRewritten(g.Peek(call.Call))
	}
	if call.Refusal == nil {
		call.Refusal = h.prepareEntry(g, &call.Call)
	}
	if h.event == beforePrompt { // beforeTool has decided and logged this call
		r := g.Peek(call.Call)
		if r.Verdict != permission.Ask {
			return h.opinionOf(r), r.Message, nil
		}
		if !r.NeedsApprover() { // otherwise the CLI's own question goes to an approver too
			return noOpinion, "", nil
		}
	}
	hold := h.holdPaths(g, &call.Call)
	r := g.Admit(call.Call)
	if r.Verdict == permission.Ask {
		r = h.ask(ctx, g, r)
	} else if h.dialect.prompts && h.callID == "" {
		_ = os.Remove(h.askedFile()) // the same call may have been asked about before, and never run
	}
	if hold != nil && (r.Verdict == permission.Deny || r.Contained()) {
		hold.Release()
	}
	if r.Verdict != permission.Deny && r.Page() != nil {
		err = h.leavePage(call.Server, *r.Page())
	}
	if err == nil {
		h.rewritten, err = h.issueTicket(g, r)
	}
	return h.opinionOf(r), r.Message, err
}

func (h *handler) ask(ctx context.Context, g gateway.Door, r *gateway.Ruling) *gateway.Ruling {
	if h.dialect.prompts && h.config.Approvals == config.ApprovalsAuto && !r.NeedsApprover() {
		if r = g.Delegate(r); r.Verdict == permission.Ask {
			// Without the note, only `wombat suggest` learns less.
			_ = writeNote(h.askedFile(), askedNote{noteVersion, r.Seq, h.filesToNote(r)})
		}
		return r
	}
	// An entry without --timeout may allow less than the CLI's default, so it keeps the shorter wait.
	limit := h.clock.makeRoom(h.config.AskTimeout(r.NeedsApprover() && h.Timeout > 0))
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return g.Await(ctx, r, gateway.Wait{Limit: limit})
}

// opinionOf lets an allow skip the CLI's prompt only where a grant or a person stands behind every access.
func (h *handler) opinionOf(r *gateway.Ruling) opinion {
	switch {
	case r.Verdict == permission.Ask && h.wasApproved(r):
		return noOpinion
	case r.Verdict == permission.Ask:
		return ask
	case r.Verdict != permission.Allow:
		return deny
	case h.keepPrompt:
		return noOpinion
	case r.Granted:
		return allow
	}
	return noOpinion
}

// recordOutcome logs that a call which was left to the CLI's prompt has run.
func (h *handler) recordOutcome(ctx context.Context) error {
	seq, asked := h.takeAsk()
	if !asked {
		return nil
	}
	g, err := h.join(ctx)
	if err != nil {
		return err
	}
	defer h.Runs.Leave(g)
	status := audit.StatusOK
	if h.event == afterFailure || reportsFailure(h.result) {
		status = audit.StatusError
	}
	return g.Report(audit.Outcome{Seq: seq, CallID: h.callID, Status: status, Duration: h.duration, Result: h.result})
}
