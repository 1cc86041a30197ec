package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

func TestAContainedJobWaitsForAnApprover(t *testing.T) {
	testkit.Slow(t)
	isolation := testkit.Isolation{
		Binaries: []string{"cmd/wombat", "cmd/wombat-issuer"}, Hosts: testkit.PublicAddress + " a.test",
	}
	if !testkit.Offline(t, isolation) {
		return
	}
	web, s := fakeweb.Start(t), newScratch(t)
	s.Env = append(s.Env, "SSL_CERT_FILE="+web.CAFile)
	lead, flags := underApprover(s,
		object{"resource": "filesystem/$PROJECT", "mode": "r---", "ask": "-w--"},
		object{"resource": "web/a.test", "mode": "r---", "ask": "-w--"})
	// begin starts a job with no terminal, and returns what waits for its output.
	begin := func(script string) func() string {
		var output lockedBuffer
		cmd := s.Command(slices.Concat([]string{"run"}, flags, []string{"--", "sh", "-c", script})...)
		cmd.Stdout, cmd.Stderr = &output, &output
		must(t, cmd.Start())
		return func() string {
			_ = cmd.Wait()
			return output.String()
		}
	}
	const deploy = "curl -sS -d now https://a.test/deploy"
	wantDeploys := func(want int) {
		t.Helper()
		if seen := web.Seen(); len(seen) != want {
			t.Fatalf("the server has seen %q, want %d requests", seen, want)
		}
	}

	wait := begin(deploy + "; echo done > receipt")
	request := lead.asks(1)[0]
	wantText(t, request.Document, "a.test/deploy")
	wantNoText(t, s.Run("pending"), "deploy")
	wantDeploys(0)
	lead.answer(request, true)
	lead.answer(lead.asks(1)[0], true)
	wantText(t, wait(), "an approver can answer on the issuer's Asks page")
	wantDeploys(1)
	wantText(t, string(testkit.Must(os.ReadFile(filepath.Join(s.Project, "receipt")))), "done")
	wantText(t, string(testkit.Must(os.ReadFile(s.Dirs.AuditLog()))), `"approver":"did:key:`)

	wait = begin(deploy)
	lead.answer(lead.asks(1)[0], false)
	wantText(t, wait(), "the approver Lead refused it")

	// The job gives up, is approved later, and is run again.
	wait = begin(deploy + " --max-time 2")
	request = lead.asks(1)[0]
	wantText(t, wait(), "timed out")
	lead.answer(request, true)
	wantDeploys(1)
	begin(deploy)()
	wantDeploys(2)
}
