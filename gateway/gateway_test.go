package gateway_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

const manifest = `{"version": "0.1", "grants": [
	{"resource": "filesystem/$PROJECT", "mode": "r---", "ask": "-w--", "comment": "Writes are reviewed"},
	{"resource": "filesystem/$PROJECT/out", "mode": "rw--"},
	{"resource": "web/example.com", "mode": "rwx-"},
	{"resource": "tool/wiki", "mode": "----", "ask": "--x-"}
], "budgets": [{"tool": "wiki__*", "calls": 1, "per": "1h"}]}`

type fixture struct {
	*gateway.Gateway
	t       *testing.T
	dirs    home.Dirs
	config  *config.Config
	project string
}

func newFixture(t *testing.T) *fixture {
	user := testkit.Must(filepath.EvalSymlinks(t.TempDir()))
	f := &fixture{t: t, dirs: home.Dirs{User: user, Config: user + "/wombat", State: user + "/wombat"}, project: user + "/project"}
	testkit.Files(t, user, map[string]string{"wombat/permissions.json": manifest, "project/a": "", "project/b": ""})
	f.config = testkit.Must(config.Load(f.dirs))
	f.Gateway = testkit.Must(gateway.Open(t.Context(), gateway.Options{
		Home: f.dirs, Config: f.config, Start: f.project, Source: policy.Options{Home: f.dirs, Manifest: f.dirs.Manifest()},
	}))
	t.Cleanup(func() { f.Close() })
	return f
}

func call(tool, args string) gateway.Call {
	c := testkit.Must(resolve.NewCall(tool, []byte(args)))
	c.Agent = "claude"
	return gateway.Call{Call: c}
}

func write(path string) gateway.Call {
	return call("filesystem__write_file", `{"path":"`+path+`","content":"hunter2"}`)
}

func (f *fixture) want(r *gateway.Ruling, verdict permission.Verdict, message string) *gateway.Ruling {
	f.t.Helper()
	if r.Verdict != verdict || !strings.Contains(r.Message, message) {
		f.t.Fatalf("want %s with %q, got %s: %s", verdict, message, r.Verdict, r.Message)
	}
	return r
}

func (f *fixture) wantLastLine(parts ...string) {
	f.t.Helper()
	lines := strings.Split(strings.TrimSpace(string(testkit.Must(os.ReadFile(f.dirs.AuditLog())))), "\n")
	for _, part := range parts {
		if last := lines[len(lines)-1]; !strings.Contains(last, part) || strings.Contains(last, "hunter2") {
			f.t.Errorf("want %s and no argument in %s", part, last)
		}
	}
}

// await answers an ask after running meanwhile.
func (f *fixture) await(c gateway.Call, answer approval.Answer, meanwhile func()) *gateway.Ruling {
	asked := f.want(f.Admit(c), permission.Ask, "? Your manifest asks")
	return f.Await(f.t.Context(), asked, gateway.Wait{Prompt: func(context.Context, approval.Pending) (approval.Answer, error) {
		meanwhile()
		return answer, nil
	}})
}

func TestALongNameIsCutInTheLog(t *testing.T) {
	f := newFixture(t)
	long := strings.Repeat
	c := call("unknown__tool", `{}`)
	c.Agent, c.Server, c.ID = long("a", 300), long("s", 300), long("i", 300)
	f.Admit(c)
	f.wantLastLine(`"agent":"`+long("a", 256)+`"`, `"server":"`+long("s", 256)+`"`, `"tool":"`+long("s", 256)+`"`, `:"`+long("i", 256)+`"`)
}

func TestAWideCallsLineCountsTheAccessesThatItLeavesOut(t *testing.T) {
	f := newFixture(t)
	var paths []string
	for i := range 150 {
		paths = append(paths, fmt.Sprintf(`"%d"`, i))
	}
	f.Admit(call("filesystem__read_multiple_files", `{"paths":[`+strings.Join(paths, ",")+`,"/outside/a","/outside/b"]}`))
	f.wantLastLine(`"resource":"filesystem/outside/a"`, `"accesses":[{"resource":"filesystem/outside/b"`, `"accesses_omitted":51`)
}

func TestAnAllowedCallIsLoggedAndLeavesTheStateFileAlone(t *testing.T) {
	f := newFixture(t)
	r := f.want(f.Admit(write("out/a")), permission.Allow, "")
	if !strings.Contains(string(r.Args()), f.project+"/out/a") || !r.Granted {
		t.Errorf("forwards %s, granted %v", r.Args(), r.Granted)
	}
	f.wantLastLine(`"decision":"allow"`, `"matched_rule_resource":"filesystem/$PROJECT/out"`, `"manifest_hash":"sha256:`)
	if _, err := os.Stat(f.dirs.StateDB()); err == nil {
		t.Error("the state file was created")
	}
	f.want(f.Admit(call("fetch__fetch", `{"url":"https://example.com/hunter2?k=hunter2"}`)), permission.Allow, "")
	f.wantLastLine(`"resource":"web/example.com"`, `"cut":true`)
	f.want(f.Admit(call("fetch__fetch", `{"url":"hunter2://"}`)), permission.Deny, "")
	f.wantLastLine(`"by":"error"`)
}

func TestACallThatCannotBeLoggedIsDenied(t *testing.T) {
	f := newFixture(t)
	testkit.Must(0, os.RemoveAll(f.dirs.AuditLog()))
	testkit.Must(0, os.Mkdir(f.dirs.AuditLog(), 0o700))
	f.want(f.Admit(write("out/a")), permission.Deny, "cannot be logged")
}

func TestApprovals(t *testing.T) {
	f := newFixture(t)
	f.want(f.await(write("a"), approval.Answer{Reason: "not today"}, func() {}), permission.Deny, "not today")
	approved := f.want(f.await(write("a"), approval.Answer{Approved: true}, func() {}), permission.Allow, "")
	f.wantLastLine(`"decision":"allow"`, `"by":"person"`)

	retry, other := write("a"), write("b")
	retry.Continues, other.Continues = approved, approved
	f.want(f.Admit(retry), permission.Allow, "")
	f.want(f.Admit(other), permission.Ask, "Writes are reviewed")

	f.want(f.await(write("a"), approval.Answer{Approved: true, ForRun: true}, func() {}), permission.Allow, "")
	f.want(f.Admit(write("a")), permission.Allow, "")
	f.wantLastLine(`"by":"remembered"`)
	f.want(f.Await(t.Context(), f.Admit(write("b")), gateway.Wait{Limit: time.Millisecond}), permission.Deny, "nobody answered")

	f.config.Approvals = config.ApprovalsDeny
	f.want(f.Admit(write("b")), permission.Deny, "wombat allow")
}

func TestAnApprovedCallIsDecidedAgain(t *testing.T) {
	f := newFixture(t)
	link := f.project + "/link"
	testkit.Must(0, os.Symlink("a", link))
	f.want(f.await(write("link"), approval.Answer{Approved: true}, func() {
		testkit.Must(0, os.Remove(link))
		testkit.Must(0, os.Symlink("b", link))
	}), permission.Deny, "changed while it waited")
	f.want(f.await(write("a"), approval.Answer{Approved: true}, func() {
		testkit.Must(0, os.WriteFile(f.dirs.Manifest(), []byte(`{"version":"0.1","umask":"rwxd"}`), 0o600))
	}), permission.Deny, "locked")
}

func TestABudgetRefusesBeforeAnyAsk(t *testing.T) {
	f := newFixture(t)
	f.want(f.await(call("wiki__purge", "{}"), approval.Answer{}, func() {}), permission.Deny, "refused")
	f.want(f.Delegate(f.Admit(call("wiki__purge", "{}"))), permission.Ask, "wombat allow")
	f.want(f.Admit(call("wiki__purge", "{}")), permission.Deny, "budget")
	f.wantLastLine(`"by":"budget"`)
	if e := f.Explain(call("wiki__purge", "{}")); e.Decision != permission.Deny || len(e.Notes) != 1 {
		t.Errorf("explain says %+v", e)
	}
}

func TestADryRunLetsOnlyReadsThrough(t *testing.T) {
	f := newFixture(t)
	f.DryRun = true
	f.want(f.Admit(call("filesystem__read_text_file", `{"path":"a"}`)), permission.Allow, "")
	f.want(f.Admit(write("out/a")), permission.Deny, "[DRY-RUN]")
	f.wantLastLine(`"decision":"allow"`, `"dry_run":true`)
	f.want(f.Admit(write("a")), permission.Deny, "[DRY-RUN] not run; outside a dry run: needs approval")
	if r := f.Admit(write("/etc/a")); r.DryRun {
		t.Error("a denial passes as a rehearsal")
	}
}

func TestABrowserActsOnAPageOnlyOnceItIsThere(t *testing.T) {
	f := newFixture(t)
	click := call("puppeteer__puppeteer_click", `{"selector":"a"}`)
	navigate := f.want(f.Admit(call("puppeteer__puppeteer_navigate", `{"url":"https://example.com/"}`)), permission.Allow, "")
	if f.Peek(click).Verdict != permission.Deny {
		t.Error("a click is allowed while the page is still loading")
	}
	testkit.Must(0, f.Finish(navigate, audit.Outcome{Status: audit.StatusOK}))
	f.want(f.Admit(click), permission.Allow, "")

	first, second := f.Admit(navigate.Call()), f.Admit(navigate.Call())
	for _, overlapping := range []*gateway.Ruling{second, first} {
		if testkit.Must(0, f.Finish(overlapping, audit.Outcome{Status: audit.StatusOK})); f.Peek(click).Verdict != permission.Deny {
			t.Error("a click is allowed after two navigations overlapped")
		}
	}
}
