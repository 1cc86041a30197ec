package audit

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/testdata/testkit"
)

func edited(line []byte) []byte {
	return bytes.Replace(line, []byte(`"claude"`), []byte(`"gemini"`), 1)
}

// rechain mends every seq and hash, as someone who can write the log but has no key could.
func rechain(lines [][]byte) (mended [][]byte) {
	head := auditlog.Origin()
	for _, line := range lines {
		l, body, _ := auditlog.Parse(bytes.TrimSpace(line))
		line, head = head.Append(nil, l.Time, body[len(auditlog.VersionField):])
		mended = append(mended, line)
	}
	return mended
}

func TestVerifyNamesTheFirstBrokenLine(t *testing.T) {
	path := logPath(t)
	appendCalls(t, openLog(t, Options{Path: path}), 4)
	l := readLines(path)
	pieces := map[rune][]byte{
		'1': l[0], '2': l[1], '3': l[2], '4': l[3],
		'e': edited(l[1]), 'h': rechain([][]byte{l[0], edited(l[1])})[1], 'j': []byte("{}\n"), '_': []byte("\n"), 't': l[3][:90],
		'b': []byte("\uFEFF"), 'c': bytes.Replace(l[0], []byte("\n"), []byte("\r\n"), 1), 'x': bytes.Repeat([]byte("x"), 2*auditlog.MaxLine),
	}
	for layout, want := range map[string]string{
		"1e34":  "line 2 was edited",
		"1h34":  "line 3 does not follow",
		"134":   "line 2 has seq 3 where 2 is due: what stood here was removed or moved",
		"234":   "line 1 has seq 2 where 1 is due",
		"1324":  "line 2 has seq 3",
		"12234": "line 3 has seq 2 where 3 is due: it was inserted or moved",
		"12j34": "line 3 is not laid out",
		"1234_": "line 5 is blank",
		"123t":  "line 4 is torn",
		"b1234": "line 1 starts with a byte-order mark",
		"c234":  "line 1 ends in CRLF",
		"1x234": "line 2 is too long",
	} {
		var lines [][]byte
		for _, piece := range layout {
			lines = append(lines, pieces[piece])
		}
		writeLines(t, path, lines)
		if _, err := NewVerifier(path).Verify(t.Context(), Expect{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", layout, err, want)
		}
	}
}

func TestHeadCatchesACutEnd(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	appendCalls(t, l, 3)
	expect := Expect{Head: verified(t, path).Head}
	appendCalls(t, l, 1)
	testkit.Must(NewVerifier(path).Verify(t.Context(), expect))
	writeLines(t, path, readLines(path)[:2])
	_, err := NewVerifier(path).Verify(t.Context(), expect)
	wantError(t, err, "cut after line 2")
}

func TestRemovedArchives(t *testing.T) {
	path := logPath(t)
	l := openLog(t, Options{Path: path})
	l.rotateSize = 2 << 10
	appendCalls(t, l, 20)
	files := testkit.Must(archives(path))

	testkit.Check(t, os.Remove(files[0].path))
	if r := verified(t, path); r.FirstSeq != files[0].number+1 {
		t.Errorf("without the oldest file: %+v", r)
	}
	testkit.Check(t, os.Remove(files[2].path))
	_, err := NewVerifier(path).Verify(t.Context(), Expect{})
	wantError(t, err, files[3].path+": line 1 has seq")
}

func export(t *testing.T, path, key string) [][]byte {
	var out bytes.Buffer
	testkit.Must(NewVerifier(path).Export(t.Context(), &out, key))
	return slices.Collect(bytes.Lines(out.Bytes()))
}

func TestExport(t *testing.T) {
	path, copied := logPath(t), filepath.Join(t.TempDir(), "export.jsonl")
	key, did := newKey(t)
	otherKey, _ := newKey(t)
	l := openLog(t, Options{Path: path, KeyFile: key, SignOnClose: true})
	l.rotateSize = 2 << 10
	appendCalls(t, l, 10)
	testkit.Check(t, l.Close())
	lines := export(t, path, key)
	last := len(lines) - 1

	verify := func(lines [][]byte) error {
		writeLines(t, copied, lines)
		_, err := NewVerifier(copied).Verify(t.Context(), Expect{Signer: did})
		return err
	}
	testkit.Check(t, verify(lines))
	wantError(t, verify(export(t, path, otherKey)), "not by "+did)
	wantError(t, verify(lines[:last]), "its end may have been cut")
	wantError(t, verify(lines[testkit.Must(archives(path))[0].number:]), "signature that does not hold")
	wantError(t, verify(lines[:2]), "no signature")
	wantError(t, verify(rechain(append(slices.Clone(lines), lines[0]))), "no signature covers the last 1")
	wantError(t, verify(rechain(append([][]byte{edited(lines[0])}, lines[1:]...))), "signature that does not hold")
	for _, change := range [][2]string{{`"ts":"2`, `"ts":"3`}, {`,"prev"`, `,"decision":"allow","prev"`}} {
		seal := bytes.Replace(lines[last], []byte(change[0]), []byte(change[1]), 1)
		wantError(t, verify(rechain(append(slices.Clone(lines[:last]), seal))), "signature that does not hold")
	}

	appendText(t, path, `{"seq":9`)
	testkit.Check(t, verify(export(t, path, key)))
	appendText(t, path, "\n")
	_, err := NewVerifier(path).Export(t.Context(), new(bytes.Buffer), key)
	wantError(t, err, "is not laid out")
}

func TestAdvanceSeesGrowthAndLaterEdits(t *testing.T) {
	path := logPath(t)
	l, v := openLog(t, Options{Path: path}), NewVerifier(path)
	l.rotateSize = 2 << 10
	for range 10 {
		appendCalls(t, l, 1)
		if got, want := testkit.Must(v.Advance(t.Context())), verified(t, path); got != want {
			t.Fatalf("resumed %+v, afresh %+v", got, want)
		}
	}
	testkit.Check(t, os.Truncate(path, testkit.Must(os.Stat(path)).Size()-1))
	for range 2 {
		if got, want := testkit.Must(v.Advance(t.Context())), verified(t, path); got != want {
			t.Fatalf("around a missing newline: resumed %+v, afresh %+v", got, want)
		}
		appendCalls(t, openLog(t, Options{Path: path}), 1)
	}
	oldest := testkit.Must(archives(path))[0].path
	lines := readLines(oldest)
	lines[1] = edited(lines[1])
	writeLines(t, oldest, lines)
	v.recheck = time.Now()
	if r := testkit.Must(v.Advance(t.Context())); r.Broken == nil || r.Broken.File != oldest || r.Broken.Line != 2 {
		t.Errorf("%+v", r)
	}
}

const sampleSigner = "did:key:z6MkjXom6858QLG4AQkhKgaLsB6MSV6qnjTT3WyRU6eDMbgj"

func sample() string { return testkit.Root("testdata", "formats", "audit-v1.jsonl") }

func TestStoredSample(t *testing.T) {
	r, err := NewVerifier(sample()).Verify(t.Context(), Expect{Signer: sampleSigner})
	testkit.Check(t, err)
	calls, _, err := Last(sample(), Filter{}, 10)
	if err != nil || r.Torn != 1 || len(calls) != 4 || calls[0].Outcome.Status != StatusOK {
		t.Errorf("%+v, calls %v, %v", r, seqs(calls), err)
	}
}

// FuzzLog checks that no content makes a reader or the writer panic, and that only the signed bytes verify.
func FuzzLog(f *testing.F) {
	signed := testkit.Must(os.ReadFile(sample()))
	f.Add(signed)
	f.Add(signed[:len(signed)-1])
	f.Add(signed[:len(signed)/2])
	f.Add([]byte("{\"seq\":1\n\n\x00"))
	path := filepath.Join(f.TempDir(), "audit.jsonl")
	f.Fuzz(func(t *testing.T, content []byte) {
		testkit.Check(t, os.WriteFile(path, content, 0o600))
		r, err := NewVerifier(path).Verify(t.Context(), Expect{Signer: sampleSigner})
		if (err == nil) != (bytes.Equal(content, signed) || bytes.Equal(content, signed[:len(signed)-1])) {
			t.Errorf("verification gave %v", err)
		}
		_, _, _ = Last(path, Filter{Tool: "*"}, 10)
		_, _ = Follow(path, Filter{}).Next()

		seq, err := openLog(t, Options{Path: path}).Decision(sampleDecision())
		if err != nil && !errors.Is(err, errForeign) {
			t.Errorf("append: %v", err)
		}
		if r.Broken == nil && verified(t, path).Lines < seq-r.FirstSeq {
			t.Errorf("an append to an intact log gave seq %d", seq)
		}
	})
}

func TestLongRunShowsProgressAndCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	v := NewVerifier(filledLog(t, 2*progressLines))
	v.Progress = func(done, total int64) {
		if 100*done/total > 40 {
			cancel()
		}
	}
	if _, err := v.Advance(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled half way: %v", err)
	}
	if r := testkit.Must(v.Advance(t.Context())); r.Lines != 2*progressLines || r.Broken != nil {
		t.Errorf("afterwards: %+v", r)
	}
}

func TestExportStartsAfterADamagedOldFile(t *testing.T) {
	key, did := newKey(t)
	for name, damage := range map[string]func(file string){
		"edited":  func(file string) { writeLines(t, file, append(readLines(file)[:1], edited(readLines(file)[1]))) },
		"cut":     func(file string) { testkit.Check(t, os.Truncate(file, 700)) },
		"garbage": func(file string) { writeLines(t, file, [][]byte{[]byte("x\n")}) },
		"removed": func(file string) { testkit.Check(t, os.Remove(file)) },
	} {
		path := logPath(t)
		l := openLog(t, Options{Path: path})
		l.rotateSize = 2 << 10
		appendCalls(t, l, 20)
		files := testkit.Must(archives(path))
		damage(files[1].path)

		var out bytes.Buffer
		report := testkit.Must(NewVerifier(path).Export(t.Context(), &out, key))
		copied := filepath.Join(t.TempDir(), "export.jsonl")
		writeLines(t, copied, [][]byte{out.Bytes()})
		checked := testkit.Must(NewVerifier(copied).Verify(t.Context(), Expect{Signer: did}))
		if report.Skipped == nil || checked.FirstSeq != files[1].number+1 {
			t.Errorf("%s: the export starts at %d, not after %d; skipped: %v", name, checked.FirstSeq, files[1].number, report.Skipped)
		}
	}
}

func TestExportSaysHowToGetPastADamagedNewestFile(t *testing.T) {
	path := logPath(t)
	key, _ := newKey(t)
	l := openLog(t, Options{Path: path})
	appendCalls(t, l, 2)
	appendText(t, path, "x\n")
	_, err := NewVerifier(path).Export(t.Context(), new(bytes.Buffer), key)
	wantError(t, err, "rename it to "+path+".000000000002;")

	testkit.Check(t, os.Rename(path, path+".000000000002"))
	appendCalls(t, l, 1)
	if lines := export(t, path, key); len(lines) != 3 {
		t.Errorf("want the rotation, the call and the signature, got %q", lines)
	}
}
