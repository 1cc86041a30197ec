package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/wombat/wombat/credential/auditlog"
)

const (
	// maxResource is how much of a resource can be searched, in bytes. PostgreSQL bounds an index's entries.
	maxResource = 1024
	// maxLabel bounds a name that a machine gives, such as its user's.
	maxLabel  = 128
	dayMillis = 24 * 60 * 60 * 1000
)

// Uncontained is the kind of flag for a machine that stopped containing. The others are auditlog's.
const Uncontained = "uncontained"

// intake is one report on its way in.
type intake struct {
	conn
	*auditlog.Report
	agentID, teamID, policyID, name string
	person, host                    string
	flags                           []auditlog.Fault
}

// TakeReport stores a report if it starts where the last one of its log ended, and returns where that log
// now ends. All of a report is stored or none, so a gateway that goes on from there loses and repeats nothing.
// With export, the report also waits in the outbox.
func (s *Store) TakeReport(ctx context.Context, agentID string, report *auditlog.Report, export bool) (auditlog.Position, error) {
	var head auditlog.Position
	err := s.transactOn(ctx, s.reports, func(c conn) (err error) {
		in := &intake{conn: c, Report: report, agentID: agentID, person: label(report.User), host: label(report.Host)}
		sameHost, err := in.hearMachine()
		if err != nil {
			return err
		}
		head, err = in.takeLines(sameHost)
		if err != nil {
			return err
		}
		if err := in.insertFlags(); err != nil {
			return err
		}
		if export {
			if err := in.queueExport(); err != nil {
				return err
			}
		}
		// This comes last, since other machines' reports wait for the tallies that they share with this one.
		return in.addTallies()
	})
	return head, err
}

// hearMachine locks the machine's row, so that its reports take turns across replicas.
func (in *intake) hearMachine() (sameHost bool, err error) {
	before, err := one(in.conn, func(m *Machine) []any { return []any{&m.Person, &m.Host, &m.Contained} },
		`INSERT INTO fleet_machines (agent_id, person, host, contained, heard) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (agent_id) DO UPDATE SET heard = excluded.heard RETURNING person, host, contained`,
		in.agentID, in.person, in.host, in.Contained, in.now)
	if err != nil {
		return false, err
	}
	if before.Contained && !in.Contained {
		in.flag(Uncontained, "its commands no longer run in the sandbox")
	}
	if before.Person != in.person || before.Host != in.host || before.Contained != in.Contained {
		_, err = in.exec(`UPDATE fleet_machines SET person = $2, host = $3, contained = $4 WHERE agent_id = $1`,
			in.agentID, in.person, in.host, in.Contained)
	}
	return before.Host == in.host, err
}

func (in *intake) flag(kind, detail string) {
	in.flags = append(in.flags, auditlog.Fault{Kind: kind, Detail: detail})
}

// takeLines leaves in.Calls empty if the report starts elsewhere.
func (in *intake) takeLines(sameHost bool) (auditlog.Position, error) {
	var isAnotherLog bool
	head, err := one(in.conn, func(p *auditlog.Position) []any {
		return []any{&in.teamID, &in.policyID, &in.name, &p.Seq, &p.Hash, &p.Millis, &isAnotherLog}
	}, `SELECT a.team_id, COALESCE(a.policy_id, ''), a.name,
		COALESCE(l.seq, 0), COALESCE(l.hash, ''), COALESCE(l.millis, 0),
		l.id IS NULL AND EXISTS (SELECT 1 FROM fleet_logs WHERE agent_id = $1)
		FROM agents a LEFT JOIN fleet_logs l ON l.agent_id = $1 AND l.id = $2 WHERE a.id = $1`, in.agentID, in.Log)
	if err != nil {
		return head, err
	}
	if head != in.After || head == in.Head {
		in.Report = &auditlog.Report{Header: in.Header}
		return head, nil
	}
	in.flags = append(in.flags, in.Faults...)
	if isAnotherLog && sameHost { // CI jobs share an agent, and each has a host and a log of its own
		in.flag(auditlog.Gap, "it reports another log: calls that the earlier one had not sent may be missing")
	}
	_, err = in.exec(`INSERT INTO fleet_logs (agent_id, id, seq, hash, millis) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (agent_id, id) DO UPDATE SET seq = excluded.seq, hash = excluded.hash, millis = excluded.millis`,
		in.agentID, in.Log, in.Head.Seq, in.Head.Hash, in.Head.Millis)
	if err != nil {
		return head, err
	}
	return in.Head, in.insertCalls()
}

// millisOf keeps a wrong clock from holding a call at the top of every page, and out of retention's reach.
func (in *intake) millisOf(call *auditlog.Call) int64 {
	return max(0, min(call.Time.UnixMilli(), in.now*1000+time.Minute.Milliseconds()))
}

func (in *intake) insertCalls() error {
	rows := make([][]any, len(in.Calls))
	for i := range in.Calls {
		call := &in.Calls[i]
		rows[i] = []any{in.teamID, in.agentID, in.person, in.millisOf(call), int64(call.Seq), call.Verdict,
			auditlog.WasAsked(call.Verdict, call.By), []byte(clip(call.Resource, maxResource)), string(call.Line)}
	}
	return in.insert("fleet_calls", "team_id, agent_id, person, millis, seq, verdict, asked, resource, line", rows)
}

func (in *intake) addTallies() error {
	rows, counts := map[string][]any{}, map[string]int64{}
	for i := range in.Calls {
		call := &in.Calls[i]
		verdict, ground := call.Verdict, label(call.By)
		if auditlog.WasAsked(call.Verdict, call.By) {
			verdict, ground = "ask", ""
		}
		if verdict == "allow" {
			continue
		}
		day, resource, mode := in.millisOf(call)/dayMillis*dayMillis, clip(call.Resource, maxResource), label(call.Mode)
		key := fmt.Sprintf("%d %q %q %t %q %q", day, verdict, resource, call.Cut, mode, ground)
		rows[key] = []any{in.teamID, day, in.policyID, verdict, []byte(resource), call.Cut, mode, ground}
		counts[key]++
	}
	// Every report locks the rows that it shares with others in one order, so that none deadlocks.
	var sorted [][]any
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		sorted = append(sorted, append(rows[key], counts[key]))
	}
	const key = `team_id, millis, policy_id, verdict, resource, cut, mode, ground`
	return in.upsert("fleet_tallies", key+", calls", sorted,
		`ON CONFLICT (`+key+`) DO UPDATE SET calls = fleet_tallies.calls + excluded.calls`)
}

func (in *intake) insertFlags() error {
	var rows [][]any
	for _, flag := range in.flags {
		rows = append(rows, []any{in.teamID, in.agentID, in.store.Now().UnixMilli(), flag.Kind, flag.Detail})
	}
	return in.insert("fleet_flags", "team_id, agent_id, millis, kind, detail", rows)
}

// clip marks a text that it shortens, as the log does.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// label makes a machine's short text fit to store and to show.
func label(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, clip(text, maxLabel))
}

// SpendOtherProof is SpendProof for a request that is not a fetch, and so is not an agent's last fetch.
func (s *Store) SpendOtherProof(ctx context.Context, agentID, proofID string, until time.Time) (fresh bool, err error) {
	return s.spend(ctx, agentID, proofID, 0, until)
}
