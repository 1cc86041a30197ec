package e2e

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/gateway/report"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/postgres"
)

const (
	fleetSize      = 1000
	callsPerReport = 100
	storedCalls    = 5_000_000
	// offeredLines is a second's. It is above the target of 10,000, since no more can be taken in than is offered.
	offeredLines = 11_000

	// sampleCall takes the resource, the verdict and the report's URL.
	sampleCall = `,"session":"7HQ2KXW4N5ZB3MJD","agent":"claude","tool":"native__Read","server":"native","resource":"%s","mode":"r",` +
		`"decision":"%s","matched_rule_resource":"filesystem/$PROJECT/**","matched_rule_mode":"rw--","ms":0.041,` +
		`"credential_id":"urn:uuid:0b0c6f6e-7a55-4d0e-9a52-3f1d1c9e7b21","report":"%s","project":"/home/dev/api"`
)

// signedReports gives each client's first and second report, in which one call in ten is a denial.
func signedReports(clients []fetch.Client) (reports [2][][]byte) {
	for i, client := range clients {
		head := auditlog.Origin()
		header := auditlog.Header{To: report.URL(client), User: client.Token.AgentID, Log: head.Hash.String()}
		for round := range reports {
			builder := auditlog.NewBuilder(header, client.Key)
			for n := range callsPerReport {
				verdict, resource := "allow", fmt.Sprint("filesystem/home/dev/api/f", (i*n)%5000)
				if n%10 == 0 {
					verdict = "deny"
				}
				var line []byte
				line, head = head.Append(nil, time.Now(), fmt.Appendf(nil, sampleCall, resource, verdict, header.To))
				builder.Add(bytes.TrimSpace(line))
			}
			reports[round], header.After = append(reports[round], builder.Sign()), builder.Head
		}
	}
	return reports
}

// postReports starts one report every pause, and returns the time until the last was taken.
func postReports(b *testing.B, clients []fetch.Client, reports [][]byte, pause time.Duration) time.Duration {
	var group errgroup.Group
	group.SetLimit(8)
	start := time.Now()
	for i, client := range clients {
		time.Sleep(time.Until(start.Add(time.Duration(i) * pause)))
		group.Go(func() error {
			_, err := client.Do(b.Context(), http.MethodPost, fetch.AgentPath(client.Token.AgentID, auditlog.ReportPath), reports[i])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		b.Error(err)
	}
	return time.Since(start)
}

// BenchmarkFleetIntake has a fleet report as fast as it can, and then again at a set pace beside fetches.
// The reports are built and signed beforehand, since each gateway does that on its own machine.
func BenchmarkFleetIntake(b *testing.B) {
	for b.Loop() {
		db := postgres.Start(b).Database(b)
		address := startReplica(b, db).Address
		clients := simulatedGateways(b, "pgx", db, "http://"+address, fleetSize)
		reports := signedReports(clients)
		linesPerSecond := func(took time.Duration) float64 { return fleetSize * callsPerReport / took.Seconds() }
		b.ReportMetric(linesPerSecond(postReports(b, clients, reports[0], 0)), "lines/s")

		// Fetches run alone and beside reports by turns, so that both meet the same tables and the same noise.
		const pause, perTurn = callsPerReport * time.Second / offeredLines, 100
		load := fetchLoad{address, clients[0].Token.Secret, clients[0].Key, fleetSize, perTurn * pause}
		var alone, beside int
		var reporting time.Duration
		for n := 0; n < fleetSize; n += perTurn {
			alone += len(load.run(b))
			took := make(chan time.Duration)
			go func() { took <- postReports(b, clients[n:n+perTurn], reports[1][n:], pause) }()
			beside += len(load.run(b))
			reporting += <-took
		}
		b.ReportMetric(linesPerSecond(reporting), "lines/s-beside-fetches")
		b.ReportMetric(float64(alone)/float64(beside), "x-fetch-time")
		stored := countOf(b, "pgx", db, `SELECT COUNT(*) FROM fleet_calls`)
		if stored != len(reports)*fleetSize*callsPerReport {
			b.Fatalf("%d calls are stored", stored)
		}
	}
	b.ReportMetric(0, "ns/op")
}

// fillFleet stores a week of calls, in the order of time. One in 20 is denied and one in 50 asked, over 5,000 resources.
func fillFleet(b *testing.B, name string) {
	db := testkit.Must(sql.Open("pgx", name))
	defer db.Close()
	var drop, create string
	must(b, db.QueryRow(`SELECT string_agg('DROP INDEX ' || indexname, ';'), string_agg(indexdef, ';')
		FROM pg_indexes WHERE tablename = 'fleet_calls'`).Scan(&drop, &create))
	week := (7 * 24 * time.Hour).Milliseconds()
	for _, query := range []string{
		drop, `ALTER TABLE fleet_calls SET UNLOGGED`, // both only to fill it sooner
		fmt.Sprintf(`INSERT INTO fleet_calls SELECT 'first', 'agent-' || 1 + n %% %d, 'dev' || n %% 200, %d + n * %d / %d, n,
			CASE WHEN n %% 20 = 7 THEN 'deny' ELSE 'allow' END, n %% 50 = 3, ('github/acme/r' || n %% 4999)::bytea, '{"v":1%s}'
			FROM (SELECT generate_series(1::bigint, %[4]d) AS n) AS numbers`,
			fleetSize, time.Now().UnixMilli()-week, week, storedCalls, sampleCall),
		`SET maintenance_work_mem = '512MB';` + create,
		`INSERT INTO fleet_tallies SELECT 'first', millis / 86400000 * 86400000, '', CASE WHEN asked THEN 'ask' ELSE verdict END,
			resource, FALSE, 'r', '', COUNT(*) FROM fleet_calls WHERE asked OR verdict = 'deny' GROUP BY 2, 4, 5`,
		`INSERT INTO fleet_machines SELECT id, 'dev', id, TRUE, 1 FROM agents`,
		`ANALYZE`,
	} {
		testkit.Must(db.Exec(query))
	}
}

// BenchmarkFleetPage times the Fleet page's requests to PostgreSQL, each as the median of five.
func BenchmarkFleetPage(b *testing.B) {
	db := postgres.Start(b).Database(b)
	address := "http://" + startReplica(b, db).Address
	simulatedGateways(b, "pgx", db, address, fleetSize)
	fillFleet(b, db)
	lead := signInLead(b, db, address)

	for b.Loop() {
		for name, query := range map[string]string{
			"overview": "", "newest": "/calls", "person": "/calls?person=dev7", "machine": "/calls?machine=agent-8",
			"denied": "/calls?verdict=deny", "resource": "/calls?resource=github/acme/r4321", "no-match": "/calls?resource=web/",
			"combined": "/calls?verdict=ask&person=dev3&resource=github/acme/r12",
			"days-ago": fmt.Sprint("/calls?before=", time.Now().AddDate(0, 0, -5).UnixMilli()),
		} {
			var times []time.Duration
			for range 5 {
				start := time.Now()
				body := lead.call(http.MethodGet, "fleet"+query, nil)
				times = append(times, time.Since(start))
				if bytes.Contains(body, []byte(`"agent-`)) == (name == "no-match") {
					b.Errorf("%s: %.200s", name, body)
				}
			}
			b.ReportMetric(testkit.Median(times).Seconds()*1000, name+"-ms")
		}
	}
	b.ReportMetric(0, "ns/op")
}
