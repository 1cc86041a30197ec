package dashboard

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/browser"
)

// farZone is the browser's, so that a time in the server's zone would show.
var farZone = time.FixedZone("Asia/Kathmandu", (5*60+45)*60)

func (f *fixture) open() *browser.Page {
	p := browser.Start(f.t)
	testkit.Must(chromedp.Call(p.Context, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: farZone.String()}))
	p.Do(chromedp.Navigate(f.link()))
	p.WaitText("#connection", "Live")
	return p
}

// logDays writes 4,000 calls for each of the five days before today. Each day, codex is denied 27 times in /work/api.
func (f *fixture) logDays(today time.Time) {
	var log bytes.Buffer
	prev := strings.Repeat("0", 64)
	for i := range 20000 {
		agent, project, verdict := []string{"claude", "codex"}[i%2], []string{"/work/web", "/work/docs", "/work/web"}[i%3], audit.Allow
		if i%4000 < 27 {
			agent, project, verdict = "codex", "/work/api", audit.Deny
		}
		at := today.AddDate(0, 0, i/4000-5).Add(time.Duration(i%4000) * 20 * time.Second)
		line := fmt.Sprintf(`{"seq":%d,"ts":%q,"v":1,"agent":%q,"tool":"files__read","resource":"filesystem%s/file%d","mode":"r",`+
			`"decision":%q,"umask":true,"project":%q,"prev":%q`, i+1, at.UTC().Format(time.RFC3339), agent, project, i, verdict, project, prev)
		prev = fmt.Sprintf("%x", sha256.Sum256([]byte(line)))
		fmt.Fprintf(&log, "%s,\"hash\":%q}\n", line, prev)
	}
	testkit.Check(f.t, os.WriteFile(f.dirs.AuditLog(), log.Bytes(), 0o600))
}

func TestPageSearchesTheWholeLog(t *testing.T) {
	f := newFixture(t)
	year, month, day := time.Now().In(farZone).Date()
	today := time.Date(year, month, day, 0, 0, 0, 0, farZone)
	f.logDays(today)
	p := f.open()
	p.WaitText("#totals .allow", "19,865")

	yesterday := today.AddDate(0, 0, -1).Format(time.DateOnly)
	for id, value := range map[string]string{"agent": "codex", "project": "/work/api", "decision": "deny", "from": yesterday, "to": yesterday} {
		set(p, id, value)
	}
	waitCount(p, ".call", 27)
	p.Do(chromedp.Reload())
	p.WaitText("#totals .deny", "27")
	p.WaitText(".call", "file16000")
	p.Views("search")
	set(p, "from", "")
	p.WaitText("#totals .deny", "135")
	p.WaitText("#more", "35 older calls")
}

func TestAnswersLandWhereTheyWereMeant(t *testing.T) {
	f := newFixture(t)
	p := f.open()
	for range 6 {
		tab, closeTab := chromedp.NewContext(p.Context)
		defer closeTab()
		testkit.Check(t, chromedp.Do(tab, chromedp.Navigate("http://"+f.host())))
	}
	testkit.Must(chromedp.Call(p.Context, page.BringToFront, cdp.Empty{}))
	patch := fmt.Sprintf(`{"patch":%q}`, strings.Repeat("+ a line\n", 900))
	_, first := f.ask("filesystem/first", patch)
	_, second := f.ask("filesystem/second", patch)
	waitCount(p, ".waiting", 2)
	waitCount(p, ".waiting .has-more", 2)
	p.Views("patch")
	waitUntil(p, `scrollTo(0, 0), document.querySelector(".actions").getBoundingClientRect().bottom < innerHeight`)
	waitUntil(p, `scrollTo(0, 1e6), scrollY > 0 && document.getElementById("to-waiting").getBoundingClientRect().top >= 0`)
	p.Click("#to-waiting")

	// The second click of a double click comes just as the next item has taken the place of the first.
	clickTwice := func(selector string) {
		waitUntil(p, fmt.Sprintf(`!document.querySelector(%q).disabled`, selector))
		browser.Run(p, chromedp.Evaluate[bool](fmt.Sprintf(`{
			const click = () => document.querySelector(%q).click();
			const list = document.querySelector(%[1]q).closest("#waiting-calls, #remembered");
			new MutationObserver((_, o) => (o.disconnect(), click())).observe(list, {childList: true});
			click(), true }`, selector)))
	}
	clickTwice(".waiting .deny")
	if answer := <-first; answer.Approved || answer.By != "dashboard" {
		t.Errorf("the first call: %+v", answer)
	}
	waitCount(p, ".waiting", 1)

	p.Do(chromedp.SendKeys(chromedp.CSS(".waiting .reason"), "half typed"))
	f.Close()
	p.WaitText("#connection", "Offline")
	if !browser.Run(p, chromedp.Evaluate[bool](`document.querySelector(".waiting .deny").disabled`)) {
		t.Error("a call can be answered while the page is offline")
	}
	f.Server = testkit.Must(Listen(f.options))
	// The button is held again whenever it moves, so the look and the click are one step.
	waitUntil(p, `(button => !button.disabled && (button.click(), true))(document.querySelector(".waiting .deny"))`)
	if answer := <-second; answer.Reason != "half typed" {
		t.Errorf("the second call: %+v", answer)
	}

	f.remember("/work/api", approval.Answer{ForRun: true})
	f.remember("/work/web", approval.Answer{ForRun: true})
	waitCount(p, "#remembered li", 2)
	clickTwice("#remembered .revoke")
	waitCount(p, "#remembered .revoke", 1)
	p.Do(chromedp.Reload())
	p.WaitText("#remembered", "/work/web")
}

func (f *fixture) remember(project string, answer approval.Answer) {
	id, answers := f.askAs(approval.Caller{Agent: "claude", Run: "4f9a", Project: project}, "shell/make", `{}`)
	answer.Approved = true
	testkit.Must(f.queue.Answer(id, answer))
	<-answers
}

func TestRowsExplain(t *testing.T) {
	f := newFixture(t)
	p := f.open()
	f.remember("/work/api", approval.Answer{ForRun: true})
	f.remember("/work/web", approval.Answer{For: permission.Period(time.Hour)})
	p.WaitText("#remembered li:first-child", "claude in /work/api")
	p.WaitText("#remembered li:first-child", "until run 4f9a ends")
	p.WaitText("#remembered li:last-child", testkit.Must(f.queue.ListRemembered())[1].Expires.In(farZone).Format("15:04"))

	testkit.Must(f.log.Decision(&audit.Decision{
		Agent: "claude", SubAgent: "Explore", Tool: "native__Bash", Reason: "use staging", ManifestHash: "sha256:1",
		Access: audit.Access{Resource: "shell/deploy", Mode: "x", Verdict: audit.Deny, By: audit.ByPerson},
	}))
	p.WaitText(".call.deny", "claude/Explore")
	p.Click(".call.deny summary")
	p.WaitText(".call.deny .facts", "A person answered: use staging")

	f.logCall("codex", "filesystem/slow", audit.Allow)
	p.Click(".call.allow summary")
	testkit.Check(t, f.log.Outcome(&audit.Outcome{Seq: 2, Status: audit.StatusOK, Duration: 7 * time.Millisecond}))
	p.WaitText(".call[open]", "ok, 7 ms")
	p.Views("rows")
}
