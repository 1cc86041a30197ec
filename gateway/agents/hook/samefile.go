package hook

import (
	"slices"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
)

// Claude Code's prompt for a file offers "allow for this session", and tells no hook whether that was chosen.
// So once a person has approved a file, the next ask for it is left to Claude Code, which knows.

// askedFiles returns a key for each file and letter that the call asks for.
// It is nil unless Claude Code would prompt for the call by itself, or has been told not to.
func (h *handler) askedFiles(r *gateway.Ruling) (keys []string) {
	isFileTool := slices.Contains([]string{"Read", "Edit", "Write", "MultiEdit", "NotebookEdit"}, h.tool)
	if h.dialect.name != agents.Claude || h.run == "" || !isFileTool || h.mode != "default" && h.mode != "acceptEdits" {
		return nil
	}
	for _, a := range r.Accesses() {
		if a.Verdict != permission.Ask {
			continue
		}
		if a.Resource.Namespace() != "filesystem" || a.By != check.ByGrant && a.By != check.BySudo {
			return nil
		}
		for letter := range a.Mode.Each() {
			keys = append(keys, digest(h.runKey(), a.Resource.String(), letter.String()))
		}
	}
	return keys
}

// filesToNote returns the files that count as approved if the call runs. Where edits were accepted all along,
// Claude Code would never prompt for the next one, so a single yes must not hand it over.
func (h *handler) filesToNote(r *gateway.Ruling) []string {
	if h.mode == "acceptEdits" && h.tool != "Read" {
		return nil
	}
	return h.askedFiles(r)
}

func (h *handler) noteApproved(files []string) {
	for _, key := range files {
		_ = writeNote(h.noteFile("approved", key), askedNote{Version: noteVersion}) // without it, Wombat asks again
	}
}

func (h *handler) wasApproved(r *gateway.Ruling) bool {
	files := h.askedFiles(r)
	return files != nil && !slices.ContainsFunc(files, func(key string) bool {
		return !home.Exists(h.noteFile("approved", key))
	})
}
