package audit

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/testdata/testkit"
)

func TestTheLogRotatesAt256MiB(t *testing.T) {
	path := logPath(t)
	appendCalls(t, openLog(t, Options{Path: path}), 1)
	line := "\n" + string(readLines(path)[0])
	testkit.Check(t, os.Truncate(path, int64(256<<20-1-len(line)))) // a hole stands for the earlier lines
	appendText(t, path, line)

	l := openLog(t, Options{Path: path})
	appendCalls(t, l, 2)
	if archive, err := os.Stat(path + ".000000000002"); err != nil || archive.Size() < 256<<20 {
		t.Fatalf("the archive: %v, %v", archive, err)
	}
	if lines := readLines(path); !strings.HasPrefix(string(lines[0]), `{"seq":3,`) {
		t.Errorf("the new file starts with %s", lines[0])
	}
}

func TestTextAndArgumentsAreCutOnlyPastTheirBounds(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	for over := range 2 {
		d := sampleDecision()
		d.Reason, d.Args = strings.Repeat("a", 4096+over), jsontext.Value(`[1`+strings.Repeat("0", 64<<10-3+over)+`]`)
		reason, args := d.Reason, string(d.Args)
		if over > 0 {
			reason, args = reason[:4096]+"…", `"`+args[:4096]+`…"`
		}
		if e := testkit.Must(Find(path, testkit.Must(l.Decision(d)))); e.Reason != reason || string(e.Args) != args {
			t.Errorf("%d over: a reason of %d bytes and arguments of %d", over, len(e.Reason), len(e.Args))
		}
	}
}

func TestAnOutcomeFarFromItsDecisionIsNotListedWithIt(t *testing.T) {
	for between, listed := range map[int]bool{4096: true, 8192: false} {
		path := logPath(t)
		l, slow := openLog(t, Options{Path: path}), sampleDecision()
		slow.Agent = "slow"
		seq := testkit.Must(l.Decision(slow))
		appendCalls(t, l, between)
		first := seq + 1
		for i := range uint64(between) {
			testkit.Check(t, l.Outcome(&Outcome{Seq: first + i, Session: slow.Session, Status: StatusOK}))
		}
		testkit.Check(t, l.Outcome(&Outcome{Seq: seq, Session: slow.Session, Status: StatusOK}))
		testkit.Check(t, l.Close())
		if found, _, err := Last(path, Filter{Agent: "slow"}, 1); len(found) != 1 || (found[0].Outcome != nil) != listed {
			t.Errorf("with %d outcomes between: %.300v, %v", between, found, err)
		}
	}
}
