package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper"
	"github.com/wombat/wombat/gateway/report"
	"github.com/wombat/wombat/keystore"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/postgres"
)

const reportingManifest = `{"version": "0.1", "gateway": {"report": true}, "grants": [
	{"resource": "github/acme/api", "mode": "r---"}, {"resource": "tool/mock/echo", "mode": "--x-"}]}`

// issueReporting issues an agent a credential under which it reports, and returns the flags that start it.
func issueReporting(s *scratch, db, agentID, apiURL string) []string {
	return issueManifest(s, reportingManifest, db, agentID, apiURL)
}

func issueManifest(s *scratch, manifest, db, agentID, apiURL string) []string {
	must(s.t, os.WriteFile(s.Dirs.Manifest(), []byte(manifest), 0o600))
	signed := s.Sign(s.Dirs.Manifest(), agentID, "1h")
	issued := issuerCommand(s.t, db, "issue", "--credential", signed.File, "--root", signed.Root, "--json")
	_, rest, _ := strings.Cut(issued, `"`+agentID+`.`)
	secret, _, _ := strings.Cut(rest, `"`)
	return []string{"--token", agentID + "." + secret, "--root", signed.Root, "--api-url", apiURL}
}

func TestTheFleetViewFindsOneMachinesDenial(t *testing.T) {
	site, laptop, runner := openIssuer(t, true), newScratch(t), newScratch(t)
	site.Join("Lead")
	site.SavePolicy(reportingManifest)
	laptopFlags, runnerFlags := issueReporting(laptop, site.DB, "laptop", site.URL), issueReporting(runner, site.DB, "runner", site.URL)
	editDatabase(t, site.DB, `UPDATE agents SET policy_id = (SELECT id FROM policies)`)

	// The runner reports from `wombat serve`, after work of its own under a local manifest.
	runner.Config(object{"audit": object{"args": "masked"}, "mcp_servers": object{
		"mock": mockServer(t), "github": mockServer(t, "-tools", "get_file_contents,push_files")}})
	runner.Grants("shell/ls --x-")
	runner.Hook("claude", runner.shellPayload("claude", "hobby", nil)).Want(t, "deny")
	served := runner.Serve(append(runnerFlags, "--upstream", "mock", "--upstream", "github")...)
	served.Call("mock__echo", object{"text": "an argument"}).WantOK(t)
	served.Call("github__push_files", object{"owner": "acme", "repo": "api", "branch": "main"})
	eventually(t, "the runner reports while it runs", func() bool { return strings.Contains(site.Requests.String(), "github/acme/api/main") })

	// The laptop reports from its keeper as that ends, and a denial then vanishes from its log.
	laptop.Config(object{"dashboard": "off"})
	read := func(name string) {
		laptop.Hook("claude", laptop.toolPayload("claude", "Read", object{"file_path": "/" + name}, nil), laptopFlags...).Want(t, "deny")
	}
	read("<img src=x>\u202e")
	must(t, keeper.StopAll(laptop.Dirs))
	eventually(t, "the laptop reports", func() bool { return strings.Contains(site.Requests.String(), "<img src=x>") })
	read("hidden")
	log := testkit.Must(os.ReadFile(laptop.Dirs.AuditLog()))
	must(t, os.WriteFile(laptop.Dirs.AuditLog(), []byte(strings.ReplaceAll(string(log), "hidden", "benign")), 0o600))
	read("later")
	must(t, keeper.StopAll(laptop.Dirs))
	eventually(t, "the page has the laptop's last call", func() bool {
		site.Go("#/fleet", "Fleet")
		return strings.Contains(site.Text(".calls"), "filesystem/later")
	})
	wantNoText(t, site.Requests.String(), "hobby", "an argument")
	wantText(t, site.Text(".calls"), `filesystem/<img src=x>\u{202e}`, "tool/mock/echo")
	site.Views("fleet")
	wantText(t, site.Text(".flags"), "laptop", "gap")
	wantNoText(t, site.Text(".flags"), "runner")

	editDatabase(t, site.DB, `UPDATE fleet_machines SET heard = heard - 5 * 24 * 3600 WHERE agent_id = 'runner'`)
	site.Go("#/fleet", "Fleet")
	wantText(t, site.Text(".flags"), "silent", "last heard: 5 days ago")

	site.Fill("machine", "runner")
	site.Fill("verdict", "deny")
	site.Press("Search")
	eventually(t, "only the runner's denial is listed", func() bool {
		calls := site.Text(".calls")
		return strings.Contains(calls, "w github/acme/api/main") && !strings.Contains(calls, "laptop") && !strings.Contains(calls, "echo")
	})

	site.Click(".commonest tr:last-child button")
	site.Heading("ci")
	site.Press("Save and review for 2 agents")
	site.WaitText(".widens", "gains write on github/acme/api/main")
}

func TestAStalledIssuerHoldsUpNoCall(t *testing.T) {
	testkit.Slow(t)
	s, db := newScratch(t), filepath.Join(t.TempDir(), "issuer.db")
	var stalled, fetches atomic.Int32
	var stalls atomic.Bool
	front := httptest.NewUnstartedServer(nil)
	address := "http://" + front.Listener.Addr().String()
	flags := append(issueReporting(s, db, "bot", strings.Replace(address, "127.0.0.1", "localhost", 1)), "--upstream", "mock")
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: startReplica(t, db, "--public-url", address).Address})
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fetches.Add(1)
		} else if stalls.Load() {
			_, _ = io.Copy(io.Discard, r.Body)
			stalled.Add(1)
			<-r.Context().Done()
			return
		}
		forward.ServeHTTP(w, r)
	})
	front.Start()
	t.Cleanup(front.Close)
	s.Servers(object{"mock": mockServer(t)})

	stalls.Store(true)
	served := s.Serve(flags...)
	eventually(t, "a report is stalled", func() bool { return stalled.Load() > 0 })
	served.Call("mock__echo", object{}).WantOK(t)
	s.Run(flags...) // a gateway with no input ends, though its last report stalls too

	stalls.Store(false)
	s.Run(flags...)
	if calls := countOf(t, "sqlite3", db, `SELECT COUNT(*) FROM fleet_calls`); calls != 1 || fetches.Load() != 3 {
		t.Errorf("after the outage the issuer has %d calls and %d fetches, want 1 and 3", calls, fetches.Load())
	}
}

func TestWithoutReportAGatewayMakesOneRequest(t *testing.T) {
	testkit.Slow(t)
	s, db := newScratch(t), filepath.Join(t.TempDir(), "issuer.db")
	root, token := issueFromFile(s, db)
	issuer := startReplica(t, db, "--log-level", "debug")
	s.Run("--token", token, "--root", root, "--api-url", "http://"+issuer.Address, "--upstream", "mock")
	// A refused fetch marks the end of the issuer's log.
	s.Try("--token", "bot.wrong", "--root", root, "--api-url", "http://"+issuer.Address, "--upstream", "mock")
	if log := awaitMatch(t, &issuer.Stderr, `(?s)(.*"status":404)`); strings.Count(log, `"route"`) != 2 {
		t.Errorf("want two requests, got:\n%s", log)
	}
}

func countOf(t testing.TB, driver, name, query string) (count int) {
	t.Helper()
	db := testkit.Must(sql.Open(driver, name))
	defer db.Close()
	must(t, db.QueryRow(query).Scan(&count))
	return count
}

// simulatedGateways stores agents that share one key and secret, and returns a client of each.
func simulatedGateways(t testing.TB, driver, db, apiURL string, count int) (clients []fetch.Client) {
	s := newScratch(t)
	secret := testkit.Must(fetch.ParseToken(issueReporting(s, db, "bot", apiURL)[1])).Secret
	copyAgent(t, driver, db, count, 1)
	key := testkit.Must(keystore.LoadGateway(s.Dirs.KeyFile()))
	for n := range count {
		clients = append(clients, fetch.Client{APIURL: apiURL, Key: key, Token: fetch.Token{AgentID: fmt.Sprint("agent-", n+1), Secret: secret}})
	}
	return clients
}

// otlpReceiver reads exports with OpenTelemetry's own types, and keeps each record's attributes by its id.
type otlpReceiver struct {
	mu       sync.Mutex
	requests int
	records  map[string]map[string]string
}

func (o *otlpReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	var request collector.ExportLogsServiceRequest
	if err != nil || r.URL.Path != "/v1/logs" || proto.Unmarshal(body, &request) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.requests++
	if o.requests == 1 { // what a collector turns away must come again
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	for _, record := range request.ResourceLogs[0].ScopeLogs[0].LogRecords {
		values := map[string]string{"event": record.EventName, "body": record.Body.GetStringValue()}
		for _, attribute := range record.Attributes {
			values[attribute.Key] = attribute.Value.GetStringValue()
		}
		o.records[values["log.record.uid"]] = values
	}
}

func TestAFleetLosesNothingWhenAReplicaIsKilled(t *testing.T) {
	testkit.Slow(t)
	t.Run("sqlite", func(t *testing.T) { reportThroughAKill(t, "sqlite3", filepath.Join(t.TempDir(), "issuer.db"), 20) })
	t.Run("postgres", func(t *testing.T) { reportThroughAKill(t, "pgx", postgres.Start(t).Database(t), 1000) })
}

func reportThroughAKill(t *testing.T, driver, db string, gateways int) {
	const rounds, callsPerRound = 2, 5
	receiver := &otlpReceiver{records: map[string]map[string]string{}}
	exports := httptest.NewServer(receiver)
	t.Cleanup(exports.Close)
	front := httptest.NewUnstartedServer(nil)
	address := strings.Replace("http://"+front.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	clients := simulatedGateways(t, driver, db, address, gateways)
	flags := []string{"--public-url", address, "--otlp-url", exports.URL, "--keep-calls", "30d"}
	doomed, survivor := startReplica(t, db, flags...), startReplica(t, db, flags...)

	// The balancer takes turns. Halfway, a replica stores a report and is killed before the gateway has its answer.
	var requests atomic.Int32
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn, to := int(requests.Add(1)), survivor
		if turn%2 == 0 && turn <= gateways {
			to = doomed
		}
		forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: to.Address})
		if turn == gateways {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			doomed.Kill()
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, r)
	})
	front.Start()
	t.Cleanup(front.Close)

	var group errgroup.Group
	group.SetLimit(16)
	root := t.TempDir()
	for _, client := range clients {
		group.Go(func() error {
			return logAndReport(t.Context(), filepath.Join(root, client.Token.AgentID), client, rounds, callsPerRound)
		})
	}
	must(t, group.Wait())

	want := gateways * rounds * callsPerRound
	for query, want := range map[string]int{
		`SELECT COUNT(*) FROM fleet_calls`: want, `SELECT SUM(calls) FROM fleet_tallies`: want, `SELECT COUNT(*) FROM fleet_flags`: 0,
		`SELECT COUNT(*) FROM (SELECT DISTINCT agent_id, seq FROM fleet_calls) AS calls`: want,
	} {
		if got := countOf(t, driver, db, query); got != want {
			t.Errorf("%s gives %d, want %d", query, got, want)
		}
	}

	pool := testkit.Must(sql.Open(driver, db))
	defer pool.Close()
	eventually(t, "the outbox is empty", func() bool {
		time.Sleep(500 * time.Millisecond)
		_, _ = pool.Exec(`UPDATE fleet_outbox SET leased = 0 WHERE leased > 0`) // as a minute's wait would
		return countOf(t, driver, db, `SELECT COUNT(*) FROM fleet_outbox`) == 0
	})
	receiver.mu.Lock()
	defer receiver.mu.Unlock()
	if len(receiver.records) != want {
		t.Errorf("the collector has %d records, want %d", len(receiver.records), want)
	}
	for _, record := range receiver.records {
		wantText(t, fmt.Sprint(record), "event:wombat.call", "wombat.decision:deny", "wombat.resource:github/acme/api/b",
			"wombat.agent_id:agent-", `body:{"seq":`)
		break
	}
}

// logAndReport is a gateway with a real log and a real sender, which starts anew for each round.
func logAndReport(ctx context.Context, dir string, client fetch.Client, rounds, calls int) error {
	target := &report.Target{Home: home.Dirs{State: dir}, Client: client, State: func() (bool, bool) { return true, true }}
	target.Log = target.Home.AuditLog()
	log, err := audit.Open(audit.Options{Path: target.Log})
	if err != nil {
		return err
	}
	defer log.Close()
	for n := 1; n <= rounds*calls && err == nil; n++ {
		denied := audit.Access{Resource: fmt.Sprint("github/acme/api/b", n), Mode: "w", Verdict: audit.Deny}
		_, err = log.Decision(&audit.Decision{Access: denied, Report: report.URL(client)})
		if err == nil && n%calls == 0 {
			err = new(report.Sender).Send(ctx, target)
		}
	}
	return err
}
