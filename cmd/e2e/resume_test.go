package e2e

import (
	"testing"
)

func TestResumedSessionFetchesAgain(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, builtPrograms(t))
	url, manifest := in.startIssuer(), in.Grants("shell/make --x-", "filesystem/$PROJECT r---")
	for agent, start := range map[string]func(source string) object{
		"codex":   sessionStart,
		"gemini":  sessionStart,
		"copilot": func(source string) object { return object{"sessionId": "run", "source": source, "initialPrompt": "go"} },
	} {
		c := in.Sign(manifest, agent, "1h")
		in.Run("trust", c.Root, "--api-url", url)
		token := in.issue(c.File, c.Root)
		hook := func(payload string) hookAnswer { return in.Hook(agent, payload, "--token", token) }
		callAfter := func(source string) hookAnswer {
			if answer := hook(encode(t, start(source))); answer != (hookAnswer{Opinion: "none"}) {
				t.Fatalf("%s, at a %s: %+v", agent, source, answer)
			}
			return hook(in.shellPayload(agent, "make", nil))
		}
		callAfter("startup").Want(t, "none")
		callAfter("resume").Want(t, "none")
		in.run("wombat-issuer revoke --db ~/issuer.db " + agent)
		callAfter("compact").Want(t, "none") // in the middle of a run, which needs no network
		callAfter("resume").Want(t, "deny", "revoked")
	}
}

func sessionStart(source string) object {
	return object{"hook_event_name": "SessionStart", "session_id": "run", "source": source}
}

func TestResumeKeepsTheLockAndPassesNoCall(t *testing.T) {
	t.Parallel()
	s := newHookScratch(t)
	call := s.shellPayload("codex", "rm notes.txt", nil)
	s.Hook("codex", call).Want(t, "deny")
	s.Grants("** rwxd")
	s.Hook("codex", encode(t, sessionStart("resume"))).Want(t, "none")
	s.Hook("codex", call).Want(t, "deny", "locked")

	s.Hook("codex", s.shellPayload("codex", "rm notes.txt", sessionStart("resume"))).Want(t, "deny", "names a tool")
	s.Hook("copilot", s.shellPayload("copilot", "rm notes.txt", object{"source": "resume", "toolName": ""})).Want(t, "deny", "names no tool")
}

func TestAPromptIsRefusedOnceTheInstructionsImportASecret(t *testing.T) {
	t.Parallel()
	s := newHookScratch(t)
	s.Grants("filesystem/$PROJECT rw--", "filesystem/**/.env ----", "filesystem/**/notes.md ---- r---")
	prompt := encode(t, object{"hook_event_name": "UserPromptSubmit", "session_id": "run", "prompt": "go"})
	send := func() string { return s.Hook("codex", prompt).Text }
	s.Files(map[string]string{".env": "KEY=1", "notes.md": "a", "AGENTS.md": "See @notes.md"})
	if answer := send(); answer != "" || len(s.Audit("decision")) > 0 {
		t.Fatalf("an import that only asks got %q and %q", answer, s.Decisions())
	}
	s.Files(map[string]string{"notes.md": "@.env"})
	wantText(t, send(), `"decision":"block"`, "./.env", "notes.md")
	s.Files(map[string]string{"notes.md": "a"})
	wantText(t, send(), `"decision":"block"`, "start the agent again")
	s.Hook("codex", encode(t, sessionStart("resume"))).Want(t, "none")
	wantNoText(t, send(), "block")
}
