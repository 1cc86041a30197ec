package audit

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
)

func TestFilters(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	for i, d := range []Decision{
		{Agent: "claude", Tool: "native__Bash", Args: []byte(`{"a":1,"by":"me"}`), Project: "/src/api", Access: Access{Verdict: Allow}},
		{Agent: "codex", Tool: "github__push_files", Project: "/src/api2", Access: Access{Verdict: Deny}, Others: []Access{{Verdict: Allow}}},
		{Agent: "claude", Tool: "github__get_me", Access: Access{Verdict: Ask}, Args: []byte(`{"a":1,"agent":"codex"}`)},
	} {
		l.now = func() time.Time { return noon.Add(time.Duration(i) * time.Minute) }
		testkit.Must(l.Decision(&d))
	}
	for filter, want := range map[Filter][]uint64{
		{}:                               {1, 2, 3},
		{Agent: "Codex"}:                 {2},
		{Tool: "Bash"}:                   {1},
		{Tool: "github"}:                 {2, 3},
		{Tool: "github__p*"}:             {2},
		{Tool: "git"}:                    nil,
		{Project: "/src/api"}:            {1},
		{Project: "api2"}:                {2},
		{Contested: true}:                {2, 3},
		{Verdict: Allow}:                 {1},
		{Since: noon.Add(time.Minute)}:   {2, 3},
		{Agent: "claude", Verdict: Deny}: nil,
	} {
		last, _, err := Last(path, filter, 10)
		testkit.Check(t, err)
		if followed := testkit.Must(Follow(path, filter).Next()); !slices.Equal(seqs(last), want) || !slices.Equal(seqs(followed), want) {
			t.Errorf("%+v: Last %v, Follow %v, want %v", filter, seqs(last), seqs(followed), want)
		}
	}
}

func TestLastJoinsOutcomes(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	for _, id := range []string{"", "call-1", "call-2"} {
		testkit.Must(l.Decision(&Decision{Session: "s", CallID: id, Access: Access{Verdict: Ask}}))
	}
	testkit.Check(t, l.Outcome(&Outcome{Session: "s", CallID: "call-1", Status: StatusOK}))
	testkit.Check(t, l.Outcome(&Outcome{Session: "other", CallID: "call-2", Status: StatusOK}))
	testkit.Check(t, l.Outcome(&Outcome{Session: "s", Seq: 1, Status: StatusError}))
	calls, _, err := Last(path, Filter{}, 3)
	testkit.Check(t, err)
	if calls[0].Outcome.Status != StatusError || calls[1].Outcome.Status != StatusOK || calls[2].Outcome != nil {
		t.Errorf("%+v", calls)
	}
	_, err = Find(path, 4)
	wantError(t, err, "is not a decision")
	_, err = Find(path, 7)
	wantError(t, err, "has no line with seq 7")
}

func TestFindRefusesAnEditedLine(t *testing.T) {
	path := logPath(t)
	appendCalls(t, openLog(t, Options{Path: path}), 1)
	writeLines(t, path, [][]byte{edited(readLines(path)[0])})
	_, err := Find(path, 1)
	wantError(t, err, "was edited")
}

func TestFollowerGivesEachCallOnce(t *testing.T) {
	path := logPath(t)
	_, follower, err := Last(path, Filter{}, 10)
	testkit.Check(t, err)
	l := openLog(t, Options{Path: path})
	l.rotateSize = 4 << 10
	step := func(name string, calls int) {
		t.Helper()
		var want, got []uint64
		for range calls {
			at := l.now().Add(time.Millisecond)
			l.now = func() time.Time { return at }
			want = append(want, testkit.Must(l.Decision(sampleDecision())))
		}
		for batch := testkit.Must(follower.Next()); len(batch) > 0; batch = testkit.Must(follower.Next()) {
			got = append(got, seqs(batch)...)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, want %v", name, got, want)
		}
	}
	step("a new log", 2)
	step("nothing new", 0)
	step("several rotations", 30)
	_, follower, err = Last(path, Filter{}, 1)
	testkit.Check(t, err)
	step("after Last", 1)
	appendText(t, path, `{"seq":`)
	step("a torn end", 0)
	step("a mended end", 1)
	writeLines(t, path, append([][]byte{[]byte("\n")}, readLines(path)...))
	step("an edit", 1)
	for _, a := range testkit.Must(archives(path)) {
		testkit.Check(t, os.Remove(a.path))
	}
	testkit.Check(t, os.Remove(path))
	l.rotateSize = rotateSize
	step("a deleted log, and more than a batch", maxBatch+10)
}
