package hook

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// A CLI loads the project's instructions, and the files that they import, with no hook. Anything that may write in the
// project can add an import, so the instructions are checked at the last moment: before a prompt goes to the model.

const startAnew = "hint: remove the import or the link, or allow the read; then start the agent again"

// refusedNote marks a run whose CLI may hold a denied file in its memory, even after the import is gone.
type refusedNote struct {
	Version int `json:"version"`
}

func (h *handler) refusedFile() string { return h.noteFile("refused", digest(h.runKey())) }

// checkInstructions refuses a prompt if the instructions lead to a file that is denied. One that only asks passes,
// since people import their own notes, and would be asked at every prompt.
func (h *handler) checkInstructions(ctx context.Context) (opinion, string, error) {
	g, err := h.join(ctx)
	if err != nil {
		return noOpinion, "", err
	}
	defer h.Runs.Leave(g)
	var call gateway.Call
	call.Call = resolve.Call{
		Server: resolve.Native, Tool: shell.InstructionsTool, Agent: h.caller(h.dialect.name),
		Dir: h.start, Env: h.callEnv(),
	}
	r := g.Peek(call)
	if r.Unfinished() || slices.ContainsFunc(r.Accesses(), isDeniedFile) {
		if r.Verdict == permission.Deny {
			g.Admit(call) // for the log
		}
		if h.run != "" {
			_ = writeNote(h.refusedFile(), refusedNote{noteVersion}) // without it, only this prompt is refused
		}
		return deny, fmt.Sprintf("the prompt was not sent: %s\n%s", r.Message, startAnew), nil
	}
	if _, err := os.Stat(h.refusedFile()); err == nil {
		return deny, "the prompt was not sent: this run may have loaded a denied file with its instructions\n" +
			"hint: start the agent again", nil
	}
	h.prepareAhead(g, call.Agent)
	return noOpinion, "", nil
}

func isDeniedFile(a check.Access) bool {
	return a.Verdict == permission.Deny && a.Resource.Namespace() == "filesystem"
}
