package audit

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/wombat/wombat/testdata/testkit"
)

// chooses is the slow and obvious reading of a query.
func (q Query) chooses(e *Entry) bool {
	texts := []string{e.Agent, e.SubAgent, e.Tool, e.Reason, e.Resource}
	for _, other := range e.Others {
		texts = append(texts, other.Resource)
	}
	all := strings.ToLower(strings.Join(texts, " "))
	lacks := func(word string) bool { return !strings.Contains(all, word) }
	return slices.Contains([]string{"", e.Agent, e.Caller()}, q.Agent) &&
		(q.Project == "" || q.Project == e.Project) && (q.Verdict == "" || q.Verdict == e.Verdict) &&
		!e.Time.Before(q.Since) && (q.Until.IsZero() || e.Time.Before(q.Until)) &&
		!slices.ContainsFunc(strings.Fields(strings.ToLower(q.Text)), lacks)
}

func TestSearchAgreesWithDecodingEveryLine(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		one := func(texts ...string) string { return rapid.SampledFrom(texts).Draw(r, "text") }
		odd := func() string { return one("", "Read", `c:\`, `","agent":"codex`, "ÉTÉ") }
		path := logPath(t)
		l, clock := testkit.Must(Open(Options{Path: path})), noon
		defer l.Close()
		l.rotateSize, l.now = 3000, func() time.Time { return clock }
		query := Query{
			Agent: one("", "claude", "claude/Explore"), Project: one("", `c:\`), Verdict: one("", Deny),
			Text: one("", "READ", "été claude", `c:\`, `"codex`, "server"),
		}
		if rapid.Bool().Draw(r, "dated") {
			query.Since, query.Until = noon.Add(2*time.Hour), noon.Add(6*time.Hour)
		}
		search := NewSearch(path, query)
		for range rapid.IntRange(1, 10).Draw(r, "calls") {
			clock = clock.Add(time.Hour)
			d := &Decision{
				Agent: one("claude", "codex"), SubAgent: one("", "Explore"), Project: odd(), Reason: odd(), CallID: clock.String(),
				Access: Access{Resource: odd(), Verdict: one(Allow, Deny, Ask)}, Others: []Access{{Resource: odd(), Verdict: Deny}},
				Args: []byte(`{"agent":"claude","project":"c:\\","decision":"deny"}`),
			}
			seq := testkit.Must(l.Decision(d))
			outcomes := []Outcome{{Seq: seq, Status: StatusOK}, {CallID: d.CallID, Status: StatusError}, {CallID: "other", Status: StatusOK}}
			testkit.Check(t, l.Outcome(new(rapid.SampledFrom(outcomes).Draw(r, "outcome"))))
			testkit.Must(search.Findings(t.Context()))
		}

		want, _, err := Last(path, Filter{}, pageSize)
		testkit.Check(t, err)
		want = slices.DeleteFunc(want, func(e Entry) bool { return !query.chooses(&e) })
		slices.Reverse(want)
		found := testkit.Must(search.Findings(t.Context()))
		same := func(a, b Entry) bool { return a.Seq == b.Seq && (a.Outcome == nil) == (b.Outcome == nil) }
		var totals, charted Tally
		for _, e := range want {
			totals.add(tallyOf([]byte(e.Verdict)))
		}
		for _, bar := range found.Chart.Bars {
			charted.add(bar)
		}
		if !slices.EqualFunc(found.Calls, want, same) || found.Totals != totals || charted != totals {
			r.Fatalf("found %d calls, %+v, charted %+v; want %d, %+v", len(found.Calls), found.Totals, charted, len(want), totals)
		}
	})
}

func TestSearchForgetsADeletedLog(t *testing.T) {
	path := filledLog(t, pageSize+1)
	search := NewSearch(path, Query{})
	if found := testkit.Must(search.Findings(t.Context())); len(found.Calls) != 100 || found.Older != 1 {
		t.Errorf("%d calls and %d older ones", len(found.Calls), found.Older)
	}
	testkit.Check(t, os.Remove(path))
	if found := testkit.Must(search.Findings(t.Context())); found.Totals != (Tally{}) || len(found.Agents) > 0 {
		t.Errorf("after the log is deleted: %+v", found)
	}
}
