package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// ReadByHook asks the hook about Claude Code reading README.md in one session, and returns all that it says.
func (s *scratch) ReadByHook(session string, args ...string) string {
	s.t.Helper()
	cmd := s.Command(append([]string{"hook", "--agent", "claude"}, args...)...)
	cmd.Stdin = strings.NewReader(encode(s.t, object{
		"session_id": session, "hook_event_name": "PreToolUse", "cwd": s.Project, "tool_name": "Read", "tool_input": object{"file_path": "README.md"},
	}))
	out, _ := cmd.CombinedOutput() // a refusal may come with an exit code
	return string(out)
}

func TestAcceptUnlocksGatewaysAndHooks(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.Servers(object{"mock": mockServer(t)})
	wantText(t, s.Run("accept"), "Nothing to accept")
	manifest := s.Grants("tool/mock/** --x-")
	gateway := s.Serve("serve")
	gateway.Call("mock__echo", object{}).WantOK(t)
	wantText(t, s.ReadByHook("one"), "umask")

	s.Grants("tool/mock/** --x-", "filesystem/$PROJECT/** r---")
	gateway.Call("mock__echo", object{}).WantFailure(t, "locked", "wombat accept --manifest "+manifest)
	wantText(t, s.ReadByHook("one"), "locked")

	wantText(t, s.Run("accept"), manifest, "+ gains read on filesystem/$PROJECT")
	gateway.Call("mock__echo", object{}).WantOK(t)
	wantText(t, s.ReadByHook("one"), `"allow"`)
	wantText(t, s.Run("accept"), "has not changed")
	wantList(t, s.Decisions(), "allow mock__echo", "deny native__Read", "deny mock__echo", "deny native__Read", "allow mock__echo", "allow native__Read")
}

func TestHookKeepsARelativeManifestAfterCd(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"--manifest", "m.json"}, {"--manifest", "m.json", "--live-reload"}} {
		s := newScratch(t)
		s.Files(map[string]string{"m.json": `{"version": "0.1"}`, "sub/m.json": `{"version": "0.1", "umask": "rwxd"}`})
		wantText(t, s.ReadByHook("one", flags...), "umask is ----")
		s.Project = filepath.Join(s.Project, "sub")
		wantText(t, s.ReadByHook("one", flags...), "umask is ----")
	}
}

func TestRefreshSeesRenewalExpiryAndRevocation(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, builtPrograms(t))
	in.Servers(object{"mock": mockServer(t)})
	manifest, url := in.Grants("tool/mock/** --x-", "filesystem/$PROJECT/** r---"), in.startIssuer()
	c := in.Sign(manifest, "agent", "1h")
	in.Run("trust", c.Root, "--api-url", url)
	in.Env = append(in.Env, "WOMBAT_TOKEN= "+in.issue(c.File, c.Root)+"\n")
	gateway := in.Serve("serve", "--refresh", "100ms")
	answer := func() string { return gateway.Call("mock__echo", object{"text": "an echo"}).Text() }
	awaitAnswer := func(part string) {
		eventually(t, "a call is answered with "+part, func() bool { return strings.Contains(answer(), part) })
	}
	const renew = "wombat-issuer renew --db ~/issuer.db --credential "
	awaitAnswer("an echo")

	// On a loaded machine a short credential can expire before the gateway has it, so each try signs anew.
	eventually(t, "a short credential is taken up and expires", func() bool {
		_, _, _ = in.try(renew + in.Sign(manifest, "agent", "2s").File)
		time.Sleep(2 * time.Second)
		return strings.Contains(answer(), "expired")
	})
	in.run(renew + in.Sign(manifest, "agent", "1h").File)
	awaitAnswer("an echo")

	wantText(t, in.ReadByHook("one"), `"allow"`)
	in.run("wombat-issuer revoke --db ~/issuer.db agent")
	awaitAnswer("revoked")
	wantText(t, in.ReadByHook("one"), "revoked")
}
