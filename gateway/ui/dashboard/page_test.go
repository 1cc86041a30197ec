package dashboard

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/browser"
)

func waitUntil(p *browser.Page, condition string) {
	browser.Run(p, chromedp.Poll[bool](condition, chromedp.WithPollingInterval(25*time.Millisecond), chromedp.WithPollingTimeout(0)))
}

func waitCount(p *browser.Page, selector string, n int) {
	waitUntil(p, fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

func TestPage(t *testing.T) {
	f, p := newFixture(t), browser.Start(t)
	for _, step := range []func(*fixture, *browser.Page){signsInOnce, keepsTextAsText, filters, remembers, allowsAlways, showsTheChain, survivesRestarts} {
		step(f, p)
	}
}

func signsInOnce(f *fixture, p *browser.Page) {
	p.Do(chromedp.Navigate("http://" + f.host()))
	p.WaitText("#signed-out", "wombat dashboard")
	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate("http://"+f.host()+"/#used"))
	p.WaitText("#signed-out", "expired or was already used")
	p.Views("signed-out")

	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(f.link()))
	p.WaitText("#no-calls", "No calls yet")
	if rest := browser.Run(p, chromedp.Evaluate[string]("location.hash + document.cookie")); rest != "" {
		f.t.Errorf("left in the address or a cookie: %q", rest)
	}
	p.Do(chromedp.Reload())
	p.WaitText("#expiry", "Credential: 3 h")
	p.WaitText("#manifest", "with -i; asks to execute")
	p.Views("empty")
}

func keepsTextAsText(f *fixture, p *browser.Page) {
	const markup = `<img src=x onerror="throw 1">`
	f.logCall(markup, "filesystem/fdp\u202e.exe/"+strings.Repeat("long", 300), audit.Deny)
	_, answers := f.ask("filesystem/"+markup, `{"id":12345678901234567890,"text":"a\u200bb\n`+strings.Repeat("x", 30000)+`END"}`)
	p.WaitText(".call", markup)
	p.WaitText(".call", `fdp\u202e.exe`)
	p.WaitText(".waiting", markup)
	p.WaitText(".waiting", "12345678901234567890")
	p.WaitText(".waiting", `a\u200bb`)
	waitCount(p, "main img", 0)
	p.Click(".waiting .warn")
	p.WaitText(".waiting", "xEND")
	p.Views("hostile")
	p.Click(".waiting .deny:enabled")
	if answer := <-answers; answer.Approved || answer.By != "dashboard" {
		f.t.Errorf("%+v", answer)
	}
}

func set(p *browser.Page, id, value string) {
	const script = `(e => (e.value = %q, e.dispatchEvent(new Event("input", {bubbles: true}))))(document.getElementById(%q))`
	browser.Run(p, chromedp.Evaluate[bool](fmt.Sprintf(script, value, id)))
}

func filters(f *fixture, p *browser.Page) {
	for i := range 120 {
		f.logCall([]string{"claude", "codex"}[i%2], fmt.Sprint("filesystem/file", i), audit.Allow)
	}
	p.WaitText("#totals .allow", "120")
	waitCount(p, ".call", 100)
	p.Click("#more")
	waitCount(p, ".call", 21)
	set(p, "decision", "deny")
	waitCount(p, ".call", 1)
	set(p, "decision", "")
	set(p, "agent", "codex")
	waitCount(p, ".call", 60)
	set(p, "search", "FILE11")
	waitCount(p, ".call", 6)
	p.Click(".call summary")
	p.WaitText(".call .facts", "seq 121")
	set(p, "agent", "")
	set(p, "search", "")
}

func remembers(f *fixture, p *browser.Page) {
	_, answers := f.ask("filesystem/notes", `{}`)
	p.Click(".waiting .for-time:enabled")
	if answer := <-answers; !answer.Approved || answer.For.String() != "15m" {
		f.t.Errorf("%+v", answer)
	}
	p.WaitText("#remembered", "write filesystem/notes")
	p.Click("#remembered .revoke:enabled")
	waitCount(p, "#remembered li", 0)
	if left := testkit.Must(f.queue.ListRemembered()); len(left) > 0 {
		f.t.Errorf("still remembered: %+v", left)
	}
}

func allowsAlways(f *fixture, p *browser.Page) {
	testkit.Check(f.t, os.WriteFile(f.dirs.Manifest(), []byte(`{"version": "0.1", "grants": []}`), 0o600))
	offer := &approval.Offer{Manifest: f.dirs.Manifest(), Always: check.Always{
		Words: "run `docker build` with any arguments", Project: "~/app",
		Wanted: []permission.Grant{{Resource: "shell/docker/build", Mode: permission.Execute}},
	}}
	answers := make(chan approval.Answer, 1)
	go func() {
		asked := approval.Access{Resource: "shell/docker/build/%2E", Mode: permission.Execute, Asked: true}
		answer, _ := f.queue.Wait(f.t.Context(), approval.Request{Accesses: []approval.Access{asked}, Always: offer}, time.Minute, nil)
		answers <- answer
	}()
	p.WaitText(".waiting h3", "wants to run `docker build .`")
	p.WaitText(".waiting", offer.Words)
	waitCount(p, ".waiting .always-everywhere", 0)
	p.Click(".waiting .always-here:enabled")
	answer := <-answers
	manifest := testkit.Must(policy.ReadManifest(f.dirs.Manifest()))
	if got := fmt.Sprint(manifest.Grants); !answer.Approved || got != `[shell/docker/build --x- in "~/app"]` {
		f.t.Errorf("%+v added %s", answer, got)
	}
}

func showsTheChain(f *fixture, p *browser.Page) {
	p.WaitText("#chain", "Chain intact · 121 lines")
	content := testkit.Must(os.ReadFile(f.dirs.AuditLog()))
	testkit.Check(f.t, os.Truncate(f.dirs.AuditLog(), int64(bytes.IndexByte(content, '\n')+1)))
	p.WaitText("#problems", "line 121 of the chain was here earlier, and is gone")
	testkit.Check(f.t, os.WriteFile(f.dirs.AuditLog(), content, 0o600))
	p.WaitText("#chain", "Chain intact · 121 lines")
	testkit.Check(f.t, os.WriteFile(f.dirs.AuditLog(), bytes.Replace(content, []byte("file1\""), []byte("file2\""), 1), 0o600))
	p.WaitText("#chain", "Chain broken at line 3")
}

// survivesRestarts goes through what can happen to the port under an open tab.
func survivesRestarts(f *fixture, p *browser.Page) {
	f.Close()
	p.WaitText("#connection", "Offline")
	f.Server = testkit.Must(Listen(f.options))
	p.WaitText("#connection", "Live")

	testkit.Check(f.t, Reset(f.dirs))
	waitUntil(p, `document.querySelector("main").hidden`)
	browser.Run(p, chromedp.Evaluate[string](fmt.Sprintf("location.href = %q", f.link())))
	waitUntil(p, `!document.querySelector("main").hidden`)

	secret, _ := loadSecret(f.dirs)
	f.Close()
	p.WaitText("#connection", "Offline")
	received := impostor(f.t, f.Port())
	p.WaitText("#signed-out", "is not your Wombat")
	for range 2 {
		if request := <-received; !strings.HasPrefix(request, "/api/hello") || strings.Contains(request, string(secret)) {
			f.t.Errorf("the impostor was sent %s", request)
		}
	}
}
