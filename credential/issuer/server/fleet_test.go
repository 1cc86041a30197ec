package server

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/credential/issuer/store"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/postgres"
)

const reporting = `{"version": "0.1", "gateway": {"report": true}, "grants": []}`

// reporter is a gateway whose manifest asks for reports.
type reporter struct {
	*fixture
	auditlog.Header
	token fetch.Token
	last  auditlog.Link
}

func (f *fixture) reporter(user string) *reporter {
	id := f.register()
	r := &reporter{fixture: f, last: auditlog.Origin()}
	r.token = testkit.Must(fetch.ParseToken(decode[issued](f.upload(id, 0, sign(f.root, id, reporting))).Token))
	r.Header = auditlog.Header{To: publicURL + fetch.AgentPath(id, "log"), User: user, Contained: true, Log: strings.Repeat("1", 64)}
	return r
}

// build logs calls, each given as "VERDICT RESOURCE [BY]" with JSON's escapes, and returns their report.
func (r *reporter) build(key ed25519.PrivateKey, calls ...string) []byte {
	report := auditlog.NewBuilder(r.Header, key)
	for _, call := range calls {
		words := append(strings.Fields(call), "")
		var line []byte
		line, r.last = r.last.Append(nil, r.Store.Now(), fmt.Appendf(nil,
			`,"resource":"%s","mode":"w","decision":%q,"by":%q,"report":%q`, words[1], words[0], words[2], r.To))
		report.Add(bytes.TrimSpace(line))
	}
	return report.Sign()
}

func (r *reporter) post(body io.Reader) answer {
	request := httptest.NewRequest(http.MethodPost, publicURL+fetch.AgentPath(r.token.AgentID, "log"), body)
	testkit.Check(r.t, fetch.Authorize(request, r.token, gatewayKey))
	return r.send(request)
}

func (r *reporter) report(calls ...string) {
	r.After = decode[auditlog.Position](r.post(bytes.NewReader(r.build(gatewayKey, calls...))))
}

type callPage struct {
	Calls []store.FleetCall `json:"calls"`
	More  bool              `json:"more"`
}

func (f *fixture) wantCalls(query string, count int) callPage {
	f.t.Helper()
	page := decode[callPage](f.api("GET fleet/calls?"+query, nil))
	if len(page.Calls) != count {
		f.t.Errorf("%q finds %d calls, want %d", query, len(page.Calls), count)
	}
	return page
}

func TestBadReportsAreRefusedWithTheCause(t *testing.T) {
	f := newFixture(t, Config{})
	r, other := f.reporter("ann"), f.reporter("bob")
	_, otherKey, _ := ed25519.GenerateKey(nil)
	post := func(body []byte) answer { return r.post(bytes.NewReader(body)) }
	post(r.build(otherKey, "deny a")).want(http.StatusForbidden, "another gateway's lines")
	post(other.build(gatewayKey, "deny a")).want(http.StatusForbidden, "another agent's log")
	post(bytes.Replace(r.build(gatewayKey, "deny a"), []byte(`"ann"`), []byte(`"bob"`), 1)).want(http.StatusForbidden, "altered")
	post([]byte("{}\n{}")).want(http.StatusBadRequest, "does not end in a signature")
	post(r.build(gatewayKey, strings.Split(strings.Repeat(",deny a", 4001)[1:], ",")...)).want(http.StatusBadRequest, "4000 lines")
	huge := make([]byte, auditlog.MaxReport+1)
	post(huge).want(http.StatusRequestEntityTooLarge, "over 4096 KiB")
	r.post(io.MultiReader(bytes.NewReader(huge))).want(http.StatusRequestEntityTooLarge, "over 4096 KiB") // with no length
	f.send(httptest.NewRequest(http.MethodPost, r.To, nil)).want(http.StatusUnauthorized)

	for range store.MaxIntakes {
		f.fleet.intakes <- struct{}{}
	}
	f.fetch(r.token).want(http.StatusOK)
	if !testing.Short() {
		post(r.build(gatewayKey, "deny a")).want(http.StatusTooManyRequests)
	}
	f.api("POST agents/"+r.token.AgentID+"/revoke", nil).want(http.StatusOK)
	post(r.build(gatewayKey, "deny a")).want(http.StatusNotFound)
	f.wantCalls("", 0)
}

func TestFleet(t *testing.T) {
	suite := func(t *testing.T, open func(*testing.T) *store.Store) {
		t.Run("calls", func(t *testing.T) { testCalls(t, newFixture(t, Config{Store: open(t)})) })
		t.Run("flags", func(t *testing.T) { testFlags(t, newFixture(t, Config{Store: open(t), SilentAfter: 2 * reportsDue})) })
	}
	t.Run("sqlite", func(t *testing.T) { suite(t, func(*testing.T) *store.Store { return nil }) })
	t.Run("postgres", func(t *testing.T) {
		server := postgres.Start(t)
		suite(t, func(t *testing.T) *store.Store { return testkit.Must(store.Open(t.Context(), server.Database(t))) })
	})
}

// testCalls finds, counts and forgets them.
func testCalls(t *testing.T, f *fixture) {
	now := time.Now()
	f.Store.Now = func() time.Time { return now }
	ann, bob := f.reporter("ann"), f.reporter("bob\x00")
	twice := ann.build(gatewayKey, "allow github/a", "deny github/b", "allow github/b person", "deny github/b timeout")
	for range 2 {
		ann.After = decode[auditlog.Position](ann.post(bytes.NewReader(twice)))
	}
	now = now.Add(time.Second)
	bob.report("deny github/b", `deny web/\u0000`+strings.Repeat("é", 2000)+" protected")
	for query, count := range map[string]int{
		"": 6, "person=ann": 4, "machine=" + bob.token.AgentID: 2, "verdict=deny": 4, "verdict=ask": 2, "verdict=allow": 2,
		"resource=github/b": 4, "resource=%25": 0, "resource=web/%00": 1, "person=%00": 0, "person=ann&verdict=deny&resource=git": 2,
		fmt.Sprint("since=", now.UnixMilli()): 2, fmt.Sprint("before=", now.UnixMilli()): 4,
	} {
		f.wantCalls(query, count)
	}
	f.api("GET fleet/calls?since=yesterday", nil).want(http.StatusUnprocessableEntity, "not a time")
	f.api("GET fleet", nil).want(http.StatusOK, `"flags":[]`, `"ground":"protected","calls":1`,
		`"verdict":"deny","resource":"github/b","cut":false,"mode":"w","ground":"","calls":2`,
		`"verdict":"ask","resource":"github/b","cut":false,"mode":"w","ground":"","calls":2`)
	if agent := testkit.Must(f.Store.Agent(t.Context(), store.FirstTeam, ann.token.AgentID)); !agent.LastFetch.IsZero() {
		t.Error("a report counted as a fetch")
	}

	ann.report(strings.Split(strings.Repeat(",allow c", callsPerPage)[1:], ",")...)
	last := f.wantCalls("", callsPerPage).Calls[callsPerPage-1]
	f.wantCalls(fmt.Sprintf("before=%d&before_machine=%s&before_seq=%d", last.Millis, last.AgentID, last.Seq), 6)

	lead := f.session
	f.session = f.join(testkit.Must(f.Store.AddTeam(t.Context(), "other")).ID, "Outsider")
	f.wantCalls("machine="+ann.token.AgentID, 0)
	f.api("GET fleet", nil).want(http.StatusOK, `"machines":[]`, `"commonest":[]`)
	f.session = lead

	testkit.Check(t, f.Store.ForgetCalls(t.Context(), now))
	f.wantCalls("resource=github", 1)
	testkit.Check(t, f.Store.ForgetCalls(t.Context(), now.Add(25*time.Hour)))
	f.wantCalls("", 0)
	f.api("GET fleet", nil).want(http.StatusOK, `"commonest":[]`)
}

func testFlags(t *testing.T, f *fixture) {
	now := time.Now()
	f.Store.Now = func() time.Time { return now }
	ann, mute := f.reporter("ann"), f.reporter("mute")
	f.fetch(f.issue()).want(http.StatusOK) // its manifest asks for no reports
	f.fetch(mute.token).want(http.StatusOK)
	ann.report("allow a")
	ann.build(gatewayKey, "deny hidden")
	ann.Contained = false
	ann.report("allow b")
	f.api("GET fleet", nil).want(http.StatusOK, `"kind":"gap","detail":"line 2 is missing"`, `"kind":"uncontained"`)
	ann.Log, ann.After = strings.Repeat("2", 64), auditlog.Position{}
	ann.report("allow c")
	f.api("GET fleet", nil).want(http.StatusOK, `"times":2`)

	for _, step := range []struct {
		wait   time.Duration
		silent int
	}{{time.Minute, 0}, {reportsDue, 1}, {reportsDue, 2}} {
		now = now.Add(step.wait)
		testkit.Check(t, f.Store.Sweep(t.Context()))
		body := f.api("GET fleet", nil).Body.String()
		if strings.Count(body, `"silent":true`) != step.silent || strings.Count(body, `"silent":`) != 2 {
			t.Errorf("want %d of 2 machines silent: %s", step.silent, body)
		}
	}
}

func TestADraftedGrantKeepsWhatHeld(t *testing.T) {
	f := newFixture(t, Config{})
	draft := func(resource string) answer {
		return f.api("POST fleet/draft", object{"manifest": readAPI + " // ours", "resource": resource, "mode": "w"})
	}
	text := decode[string](draft("github/acme/api/main"))
	if !strings.Contains(text, `"github/acme/api/main", "mode": "rw--"`) || !strings.Contains(text, "// ours") {
		t.Errorf("the draft is %s", text)
	}
	for _, wide := range []string{"github/*", "filesystem/$PROJECT/x", "filesystem/a/..", "web/a…", "web/\u202ea"} {
		draft(wide).want(http.StatusUnprocessableEntity, "no grant can be drafted")
	}
}
