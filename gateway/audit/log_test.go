package audit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestLinesAreAsDocumented(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	seq := testkit.Must(l.Decision(&Decision{Session: "s", Agent: "a", Server: "github", Tool: "github__push_files", MS: 0.25, ManifestHash: "m",
		Access: Access{Resource: "github/o/r", Mode: "w", Verdict: Deny, Umask: true}}))
	testkit.Check(t, l.Outcome(&Outcome{Seq: seq, Session: "s", Status: StatusOK, Duration: 1500 * time.Microsecond, Result: []byte("abc")}))

	want, prev := "", strings.Repeat("0", 64)
	for i, fields := range []string{
		`"session":"s","agent":"a","tool":"github__push_files","server":"github","resource":"github/o/r","mode":"w","decision":"deny","umask":true,"ms":0.25,"manifest_hash":"m"`,
		`"session":"s","decision_seq":1,"status":"ok","ms":1.5,"size":3,"sha256":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`,
	} {
		hashed := fmt.Sprintf(`{"seq":%d,"ts":"2026-03-04T12:00:00.000Z","v":1,%s,"prev":"%s"`, i+1, fields, prev)
		prev = fmt.Sprintf("%x", sha256.Sum256([]byte(hashed)))
		want += hashed + `,"hash":"` + prev + "\"}\n"
	}
	if got := string(testkit.Must(os.ReadFile(path))); got != want {
		t.Errorf("log:\n%swant:\n%s", got, want)
	}
	if mode := testkit.Must(os.Stat(path)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode = %v", mode)
	}
}

// The encoder is written by hand, so the JSON library is its second implementation.
func TestAnyDecisionReadsBack(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", `","decision":"allow`, "\n{", `\`, `,"agent":"x"`}))
	access := rapid.Custom(func(t *rapid.T) Access {
		s, b := func() string { return text.Draw(t, "") }, func() bool { return rapid.Bool().Draw(t, "") }
		return Access{s(), b(), b(), s(), Deny, s(), s(), s(), b(), By(s())}
	})
	rapid.Check(t, func(t *rapid.T) {
		s := func() string { return text.Draw(t, "") }
		d := Decision{s(), s(), s(), s(), s(), s(), access.Draw(t, ""), rapid.SliceOfN(access, 1, 3).Draw(t, ""), s(),
			s(), Millis(time.Duration(rapid.Int64Range(0, 1e15).Draw(t, ""))), s(), s(), s(), "", rapid.Bool().Draw(t, ""), s(), testkit.Must(json.Marshal(map[string]string{"agent": s()}))}
		seq := testkit.Must(l.Decision(&d))
		entries, _, err := Last(path, Filter{Agent: d.Agent, Verdict: Deny}, 1)
		if err != nil || len(entries) != 1 || entries[0].Seq != seq || !reflect.DeepEqual(entries[0].Decision, d) {
			t.Fatalf("wrote %+v, read %+v, %v", d, entries, err)
		}
	})
	verified(t, path)
}

func TestHugeDecisionStaysOneBoundedLine(t *testing.T) {
	path := logPath(t)
	huge := strings.Repeat("\x01", 2*maxText) + "\xff"
	access := Access{huge, true, true, huge, Allow, huge, huge, huge, true, By(huge)}
	d := &Decision{huge, huge, huge, huge, huge, huge, access, nil, huge, huge, 1, huge, huge, huge, huge, true, huge, jsontext.Value(`"` + strings.Repeat("a", maxArgs) + `"`)}
	for range 1000 {
		d.Others = append(d.Others, access)
	}
	d.Others = append(d.Others, Access{Resource: "last", Verdict: Deny})
	e := testkit.Must(Find(path, testkit.Must(openLog(t, Options{Path: path}).Decision(d))))
	if len(e.Line) >= auditlog.MaxLine || !strings.HasSuffix(e.Tool, Ellipsis) || !bytes.HasSuffix(e.Args, []byte(Ellipsis+`"`)) {
		t.Errorf("line of %d bytes, tool of %d, args of %d", len(e.Line), len(e.Tool), len(e.Args))
	}
	if e.Others[0].Resource != "last" || len(e.Others)+e.Omitted != len(d.Others) {
		t.Errorf("kept %d accesses and omitted %d; the denied one must come first", len(e.Others), e.Omitted)
	}
	verified(t, path)
}

func TestWritersShareOneChainAcrossRotations(t *testing.T) {
	const writers, calls = 8, 100
	path := logPath(t)
	var wg sync.WaitGroup
	for range writers / 2 {
		l := openLog(t, Options{Path: path})
		l.rotateSize = 32 << 10
		for range 2 {
			wg.Go(func() {
				for range calls {
					if _, err := l.Decision(sampleDecision()); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	wg.Wait()
	files := testkit.Must(archives(path))
	if r := verified(t, path); len(files) < 5 || r.Lines != uint64(writers*calls+len(files)) || r.Lost != 0 {
		t.Errorf("%d archives, %+v", len(files), r)
	}
}

func TestCrashBetweenRotationAndFirstLine(t *testing.T) {
	path := logPath(t)
	appendCalls(t, openLog(t, Options{Path: path}), 3)
	testkit.Check(t, rotate(path, 3))
	if r := verified(t, path); r.Lines != 3 {
		t.Errorf("before the next append: %+v", r)
	}
	if seq := testkit.Must(openLog(t, Options{Path: path}).Decision(sampleDecision())); seq != 5 || verified(t, path).Lines != 5 {
		t.Errorf("seq = %d, want 5", seq)
	}
}

func TestLinkedLogRotatesBesideItsTarget(t *testing.T) {
	target, path := filepath.Join(t.TempDir(), "real.jsonl"), filepath.Join(t.TempDir(), "link.jsonl")
	testkit.Check(t, os.Symlink(target, path))
	l := openLog(t, Options{Path: path})
	l.rotateSize = 2 << 10
	appendCalls(t, l, 10)
	if a, b := verified(t, path), verified(t, target); a != b || a.FirstSeq != 1 || len(testkit.Must(archives(target))) == 0 {
		t.Errorf("through the link %+v, at the target %+v", a, b)
	}
}

func TestLineTornAtEveryByte(t *testing.T) {
	path := logPath(t)
	appendCalls(t, openLog(t, Options{Path: path}), 2)
	whole := testkit.Must(os.ReadFile(path))
	for size := 1; size < len(whole); size += testkit.Stride() {
		testkit.Check(t, os.WriteFile(path, whole[:size], 0o600))
		l := openLog(t, Options{Path: path})
		appendCalls(t, l, 1)
		testkit.Check(t, l.Close())

		torn := 1
		if whole[size-1] == '\n' || whole[size] == '\n' {
			torn = 0
		}
		if r := verified(t, path); r.Torn != torn {
			t.Fatalf("cut at %d: %+v", size, r)
		}
		for _, line := range readLines(path) {
			if !jsontext.Value(line).IsValid() {
				t.Fatalf("cut at %d left %q", size, line)
			}
		}
	}
}

func TestZerosAfterPowerCutAreTorn(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	appendCalls(t, l, 1)
	appendText(t, path, strings.Repeat("\x00", 100<<10))
	appendCalls(t, l, 1)
	if r := verified(t, path); r.Lines != 3 || r.Torn != 1 {
		t.Errorf("%+v", r)
	}
}

func TestVanishedLogIsRecorded(t *testing.T) {
	for name, test := range map[string]struct {
		damage func(path string) error
		lost   int
	}{
		"deleted":           {os.Remove, 1},
		"directory deleted": {func(p string) error { return os.RemoveAll(filepath.Dir(p)) }, 1},
		"moved":             {func(p string) error { return os.Rename(p, p+".1") }, 1},
		"emptied":           {func(p string) error { return os.Truncate(p, 0) }, 1},
		"cut":               {func(p string) error { return os.Truncate(p, int64(len(readLines(p)[0]))) }, 1},
		"replaced by a copy": {func(p string) error {
			writeLines(t, p+".new", readLines(p))
			return os.Rename(p+".new", p)
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			path := logPath(t)
			l := openLog(t, Options{Path: path})
			appendCalls(t, l, 3)
			testkit.Check(t, test.damage(path))
			testkit.Must(Find(path, testkit.Must(l.Decision(sampleDecision()))))
			if r := verified(t, path); r.Lost != test.lost {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestLogGoesOnAfterAForeignLine(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	appendCalls(t, l, 2)
	appendText(t, path, "{}\n")
	if seq := testkit.Must(l.Decision(sampleDecision())); seq != 3 {
		t.Errorf("seq = %d", seq)
	}
	_, err := NewVerifier(path).Verify(t.Context(), Expect{})
	wantError(t, err, "line 3 is not laid out")
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for _, content := range []string{"notes", "notes\n", "{}\n{", strings.Repeat("x", 2*auditlog.MaxLine)} {
		path := filepath.Join(t.TempDir(), "notes.txt")
		writeLines(t, path, [][]byte{[]byte(content)})
		_, err := openLog(t, Options{Path: path}).Decision(sampleDecision())
		wantError(t, err, "does not end in audit lines")
		if string(testkit.Must(os.ReadFile(path))) != content {
			t.Errorf("%.10q was changed", content)
		}
	}
	for _, path := range []string{t.TempDir(), os.DevNull} {
		_, err := Open(Options{Path: path})
		wantError(t, err, "cannot write the audit log")
	}
}

func TestHeldLockDeniesInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := logPath(t)
		stopped, l := openLog(t, Options{Path: path}), openLog(t, Options{Path: path})
		testkit.Check(t, lock(stopped.file, time.Now()))
		start := time.Now()
		_, err := l.Decision(sampleDecision())
		wantError(t, err, "has held its lock")
		if waited := time.Since(start); waited > lockWait+time.Second {
			t.Errorf("waited %v", waited)
		}
		testkit.Check(t, stopped.Close())
		appendCalls(t, l, 1)
	})
}

func TestClosedLogRefuses(t *testing.T) {
	l := openLog(t, Options{Path: logPath(t)})
	testkit.Check(t, l.Close())
	_, err := l.Decision(sampleDecision())
	wantError(t, err, "closed")
}

func TestClockJumps(t *testing.T) {
	path := logPath(t)
	key, _ := newKey(t)
	l := openLog(t, Options{Path: path, KeyFile: key})
	for _, at := range []time.Time{noon, noon.AddDate(30, 0, 0), time.Unix(0, 0), noon} {
		l.now = func() time.Time { return at }
		appendCalls(t, l, 1)
	}
	verified(t, path)
	if entries, _, _ := Last(path, Filter{Since: noon}, 10); len(entries) != 3 {
		t.Errorf("since noon: %v", seqs(entries))
	}
}

func TestSigning(t *testing.T) {
	key, did := newKey(t)
	hook := func(path string, at time.Time) Report {
		l := openLog(t, Options{Path: path, KeyFile: key})
		l.now = func() time.Time { return at }
		appendCalls(t, l, 1)
		testkit.Check(t, l.Close())
		return verified(t, path)
	}
	t.Run("only the first hook of a period signs", func(t *testing.T) {
		path := logPath(t)
		for i, after := range []time.Duration{0, time.Minute, signPeriod, signPeriod + time.Minute} {
			if r, want := hook(path, noon.Add(after)), []uint64{1, 2, 0, 1}[i]; r.Unsigned != want {
				t.Errorf("after %v: %d unsigned lines, want %d", after, r.Unsigned, want)
			}
		}
	})
	t.Run("a gateway signs by count and on exit", func(t *testing.T) {
		path := logPath(t)
		l := openLog(t, Options{Path: path, KeyFile: key, SignOnClose: true})
		appendCalls(t, l, signLines+5)
		if r := verified(t, path); r.Unsigned != 5 || r.Signer != did {
			t.Errorf("%+v", r)
		}
		testkit.Check(t, l.Close())
		if r := verified(t, path); r.Unsigned != 0 {
			t.Errorf("%+v", r)
		}
	})
	t.Run("no key is no fault, and a bad one is reported on exit", func(t *testing.T) {
		path := logPath(t)
		l := openLog(t, Options{Path: path, KeyFile: path + ".missing", SignOnClose: true})
		appendCalls(t, l, 1)
		testkit.Check(t, l.Close())
		l = openLog(t, Options{Path: path, KeyFile: path, SignOnClose: true})
		appendCalls(t, l, signLines)
		wantError(t, l.Close(), "cannot sign")
	})
}
