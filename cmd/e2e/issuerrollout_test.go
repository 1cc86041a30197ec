package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/credential/enroll"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/credential/issuer/store"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/keeper"
	"github.com/wombat/wombat/testdata/testkit"
)

// enrolling is a machine on which `wombat enroll` waits.
type enrolling struct {
	*scratch
	cmd    *exec.Cmd
	output lockedBuffer
	code   string
}

func startEnrolling(t *testing.T, command string) *enrolling {
	m := &enrolling{scratch: newScratch(t)}
	m.cmd = m.Command(append(arguments(t, command), "--yes", "--no-contain")...)
	m.cmd.Stdout, m.cmd.Stderr = &m.output, &m.output
	must(t, m.cmd.Start())
	t.Cleanup(func() { _ = m.cmd.Process.Kill() })
	m.code = awaitMatch(t, &m.output, `beside that name: (\S+)\n`)
	return m
}

func TestEnrolThreeMachinesAndAnswerTheirAsks(t *testing.T) {
	testkit.Slow(t)
	messages := new(lockedBuffer)
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(messages, r.Body) }))
	defer slack.Close()
	t.Setenv("WOMBAT_ISSUER_WEBHOOK", slack.URL)
	site := openIssuer(t, true)
	site.Join("Lead")
	site.Go("#/asks", "Asks")
	site.Press("Show my approver key")
	approver := site.Shown("approver")
	settings := object{"approvers": []string{approver}, "report": true}
	site.SavePolicy(encode(t, object{"version": "0.1", "gateway": settings, "grants": []object{
		{"resource": "filesystem/$PROJECT", "mode": "rw--"}, {"resource": "shell/make", "mode": "----", "ask": "--x-"},
	}}))

	site.Go("#/agents", "Agents")
	site.Press("Enrol by link")
	site.Fill("places", "3")
	site.Press("Make a link")
	command := site.Shown("enroll")
	var machines []*enrolling
	for range 3 {
		m := startEnrolling(t, command)
		site.WaitText("td", m.code)
		machines = append(machines, m)
	}
	_, stderr, _ := newScratch(t).Try(arguments(t, command)...)
	wantText(t, stderr, "the link is used up")
	site.Press("Tick all")
	site.Views("enrolment")
	site.Press("Review and admit")
	site.Press("Sign & Admit")
	site.Heading("Admitted 3 machines")
	for _, m := range machines {
		if err := m.cmd.Wait(); err != nil {
			t.Fatalf("wombat enroll: %v\n%s", err, &m.output)
		}
		m.Hook("claude", m.toolPayload("claude", "Read", object{"file_path": "a"}, nil)).Want(t, "allow")
	}

	// ask starts a call with no terminal, as in a CI job, and opens it on the page.
	ask := func(m *enrolling, agent, target string, extra object) func() hookAnswer {
		wait := m.beginHook(m.Command("hook", "--agent", agent), m.shellPayload(agent, "make "+target, extra))
		site.Go("#/asks", "Asks")
		site.WaitText("td a", target)
		site.Click("td a")
		site.Heading("Approve this call?")
		return wait
	}
	first, second, third := machines[0], machines[1], machines[2]
	second.Hook("claude", second.shellPayload("claude", "terraform apply", nil)).Want(t, "deny")
	wait := ask(first, "claude", "deploy", nil)
	site.Views("ask")
	wantNoText(t, first.Run("pending"), "deploy")
	link := awaitMatch(t, messages, `(http[^|>"]*/#/asks/[\w-]+)`)
	site.Go(strings.TrimPrefix(link, site.URL+"/"), "Approve this call?")
	site.Press("Approve once")
	site.Heading("Approved")
	wait().Want(t, "allow")
	wantText(t, string(testkit.Must(os.ReadFile(first.Dirs.AuditLog()))), `"approver":"`+approver, "approved by Lead")
	signed := regexp.MustCompile(`"answer":"(ey[^"]+)"`).FindStringSubmatch(site.Requests.String())[1]

	// Codex's own question goes to an approver too.
	wait = ask(first, "codex", "release", object{"hook_event_name": "PermissionRequest"})
	site.Fill("reason", "not on a Friday")
	site.Press("Deny")
	wait().Want(t, "deny", "the approver Lead refused it", "not on a Friday")

	// Someone who edits the database replays an answer, alters one, and changes what the approver sees.
	forge := func(answer string) { editDatabase(t, site.DB, `UPDATE asks SET answer = ?1 WHERE answer = ''`, answer) }
	wait = ask(first, "claude", "deploy", nil)
	site.Go("#/asks", "Asks")
	site.Views("asks")
	forge(signed)
	wait().Want(t, "deny", "the answer was refused: it answers another ask")
	wait = ask(second, "claude", "deploy", nil)
	forge(strings.Replace(signed, ".ey", ".eyAg", 1))
	wait().Want(t, "deny", "the answer was refused")
	wait = ask(third, "claude", "destroy", nil)
	editDatabase(t, site.DB, `UPDATE asks SET document = REPLACE(document, 'destroy', '<b>test</b>') WHERE answer = ''`)
	site.Go("#/asks", "Asks")
	site.Click("td a")
	site.WaitText("pre", "make <b>test</b>")
	site.Press("Approve once")
	wait().Want(t, "deny", "the approver was shown something other than what was asked")

	third.Run("config", "set", "approval_timeout", "1s")
	third.Hook("claude", third.shellPayload("claude", "make later", nil)).Want(t, "deny", "no approver answered within 1s")

	// Someone who is invited as an approver has a key of their own, and nothing to sign with.
	site.Go("#/team", "default")
	site.Fill("invited-role", "approver")
	site.Press("Invite someone")
	invitation := strings.TrimPrefix(site.Shown("invitation"), site.URL+"/")
	site.Press("Sign out")
	site.Heading("Sign in")
	site.SwapDevice(true)
	site.Go(invitation, "Join")
	site.Join("Deputy")
	wantNoText(t, site.Text("main"), "Register an agent")
	site.Go("#/enrollment", "cannot be shown")
	wait = ask(second, "claude", "deploy", nil)
	site.Press("Approve once")
	site.WaitText(".fault", "not one of the manifest's approvers")
	forge("unsigned")
	wait().Want(t, "deny", "it is not a signed answer")

	// Each machine's last call is among these, so no keeper is left with a report to send while its home is removed.
	for _, call := range []string{"shell/terraform", "it answers another ask", "it is not a signed answer", "timeout"} {
		eventually(t, "the fleet's page shows "+call, func() bool {
			site.Go("#/fleet", "Fleet")
			return strings.Contains(site.Text("main"), call)
		})
	}
}

func TestTheSameCallFindsALateAnswerOnce(t *testing.T) {
	testkit.Slow(t)
	s := newScratch(t)
	lead, flags := underApprover(s, object{"resource": "shell/make", "mode": "----", "ask": "--x-"})
	begin := func(command string, more ...string) func() hookAnswer {
		cmd := s.Command(slices.Concat([]string{"hook", "--agent", "claude"}, flags, more)...)
		return s.beginHook(cmd, s.shellPayload("claude", command, nil))
	}
	impatient := func(command string) hookAnswer { return begin(command, "--timeout", "2s")() }

	impatient("make deploy").Want(t, "deny", "no approver answered", "the same call again")
	impatient("make deploy").Want(t, "deny", "no approver answered")
	lead.answer(lead.asks(1)[0], true)
	impatient("make destroy").Want(t, "deny", "no approver answered")
	must(t, keeper.StopAll(s.Dirs))
	impatient("make deploy").Want(t, "allow")

	// Two such calls at once need an answer each.
	first, second := begin("make deploy"), begin("make deploy")
	lead.answer(lead.asks(2)[0], true)
	lead.answer(lead.asks(2)[0], false)
	opinions := []string{first().Opinion, second().Opinion}
	slices.Sort(opinions)
	wantList(t, opinions, "allow", "deny")
}

// enrolmentLink starts the reader's issuer, and makes a link as its page would.
func (r *reader) enrolmentLink() string {
	link := enroll.Link{APIURL: r.startIssuer(), Root: testkit.Must(didkey.GenerateRootKey()).DID()}
	ctx, lead := r.t.Context(), store.Actor{TeamID: store.FirstTeam, Name: "Lead"}
	db := testkit.Must(store.Open(ctx, filepath.Join(r.Dirs.User, "issuer.db")))
	defer db.Close()
	must(r.t, db.SavePolicy(ctx, lead, store.Policy{ID: "dev", Name: "dev", Manifest: readersManifest}))
	id, secret, err := db.AddLink(ctx, lead, store.Link{PolicyID: "dev", Places: 1, Expires: time.Now().Add(time.Hour)})
	must(r.t, err)
	link.Token = fetch.Token{AgentID: id, Secret: secret}
	return link.Reveal()
}
