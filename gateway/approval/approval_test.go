package approval

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/state"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/testdata/testkit"
)

const (
	timeout = 2 * time.Second
	hour    = permission.Period(time.Hour)
	content = "the-content-of-the-file"
)

// scene is a gateway's queue and a person's, on separate connections, under a fake clock.
type scene struct {
	*testing.T
	dir             string
	gateway, person *Queue
}

func play(t *testing.T, story func(scene)) {
	synctest.Test(t, func(t *testing.T) {
		dirs := home.Dirs{State: t.TempDir()}
		a, b := state.New(dirs.StateDB()), state.New(dirs.StateDB())
		defer a.Close()
		defer b.Close()
		story(scene{t, dirs.State, New(a, dirs), New(b, dirs)})
	})
}

func request(changes ...func(*Request)) Request {
	r := Request{
		Caller: Caller{Agent: "claude", Run: "run-1", Project: "/p"},
		Tool:   "filesystem__write_file",
		Accesses: []Access{
			{Resource: "filesystem/p/src", Mode: permission.Read},
			{Resource: "filesystem/p/a", Mode: permission.Write, Asked: true, Grant: "filesystem/p r--- ask -w-d"},
		},
		Args: []byte(`{"content":"` + content + `"}`),
	}
	for _, change := range changes {
		change(&r)
	}
	return r
}

type result struct {
	Answer
	err error
}

// ask starts a wait, and returns its id and a function that gives its result.
func (s scene) ask(ctx context.Context, r Request, prompt Prompt) (string, func() result) {
	s.Helper()
	done := make(chan result, 1)
	go func() {
		answer, err := s.gateway.Wait(ctx, r, timeout, prompt)
		done <- result{answer, err}
	}()
	synctest.Wait()
	id := ""
	if calls := s.waiting(); len(calls) > 0 {
		id = calls[len(calls)-1].ID
	}
	return id, func() result { return <-done }
}

func (s scene) waiting() []Pending {
	s.Helper()
	calls, err := s.person.List()
	if err != nil {
		s.Fatal(err)
	}
	return calls
}

func (s scene) settle(r Request, answer Answer) {
	s.Helper()
	id, wait := s.ask(s.Context(), r, nil)
	if _, err := s.person.Answer(id, answer); err != nil {
		s.Fatal(err)
	}
	start := time.Now()
	if got := wait(); got != (result{answer, nil}) || time.Since(start) > 100*time.Millisecond {
		s.Errorf("got %+v after %v, want %+v", got, time.Since(start), answer)
	}
}

func (s scene) covered(r Request) bool {
	s.Helper()
	covering, err := s.gateway.Remembered(r.Caller, r.Accesses)
	if err != nil {
		s.Fatal(err)
	}
	return covering != nil
}

// onDisk searches every byte of every file, SQLite's log and free pages too.
func (s scene) onDisk(text string) (found bool) {
	_ = filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		found = found || bytes.Contains(data, []byte(text))
		return nil
	})
	return found
}

func TestEveryEndOfAWaitErasesTheCall(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(s scene, id string, cancel func())
		want result
	}{
		"approved":  {func(s scene, id string, _ func()) { _, _ = s.person.Answer(id, Answer{Approved: true}) }, result{Answer: Answer{Approved: true}}},
		"denied":    {func(s scene, id string, _ func()) { _, _ = s.person.Answer(id, Answer{Reason: "no"}) }, result{Answer: Answer{Reason: "no"}}},
		"timed out": {func(scene, string, func()) {}, result{err: ErrTimeout}},
		"cancelled": {func(_ scene, _ string, cancel func()) { cancel() }, result{err: context.Canceled}},
	} {
		play(t, func(s scene) {
			ctx, cancel := context.WithCancel(s.Context())
			defer cancel()
			id, wait := s.ask(ctx, request(), nil)
			if !s.onDisk(content) {
				s.Fatal("the search cannot see a waiting call's arguments")
			}
			c.end(s, id, cancel)
			if got := wait(); got != c.want || s.onDisk(content) || len(s.waiting()) > 0 || s.covered(request()) {
				s.Errorf("%s: got %+v; on disk: %v", name, got, s.onDisk(content))
			}
			if _, err := s.person.Answer(id, Answer{Approved: true}); !errors.Is(err, ErrNotWaiting) {
				s.Errorf("%s: a late answer gave %v", name, err)
			}
		})
	}
}

func TestTheFirstAnswerHolds(t *testing.T) {
	play(t, func(s scene) {
		id, wait := s.ask(s.Context(), request(), nil)
		_, first := s.person.Answer(" "+strings.ToUpper(id), Answer{})
		_, second := s.person.Answer(id, Answer{Approved: true})
		if got := wait(); first != nil || !errors.Is(second, ErrNotWaiting) || got != (result{}) {
			s.Errorf("%v, %v, %+v", first, second, got)
		}
	})
}

func TestRemovingTheEntryApprovesNothing(t *testing.T) {
	play(t, func(s scene) {
		id, wait := s.ask(s.Context(), request(), nil)
		err := os.Remove(s.gateway.entryPath(id))
		if got := wait(); err != nil || got.Approved || got.err == nil {
			s.Errorf("%v, %+v", err, got)
		}
	})
}

func TestARememberedApprovalIsExact(t *testing.T) {
	play(t, func(s scene) {
		s.settle(request(), Answer{Approved: true, ForRun: true})
		if !s.covered(request(func(r *Request) { r.Tool, r.Args, r.Accesses = "native__Write", nil, r.Accesses[1:] })) {
			s.Error("the same resource and mode through another tool is asked again")
		}
		for name, change := range map[string]func(*Request){
			"another agent":   func(r *Request) { r.Agent = "codex" },
			"another run":     func(r *Request) { r.Run = "run-2" },
			"no run":          func(r *Request) { r.Run = "" },
			"another project": func(r *Request) { r.Project = "/q" },
			"below it":        func(r *Request) { r.Accesses[1].Resource += "/b" },
			"another letter":  func(r *Request) { r.Accesses[1].Mode |= permission.Delete },
			"the whole tree":  func(r *Request) { r.Accesses[1].Tree = true },
			"another grant":   func(r *Request) { r.Accesses[1].Grant += " when --force" },
			"one more ask":    func(r *Request) { r.Accesses[0].Asked = true },
			"partly unknown":  func(r *Request) { r.Accesses = append(r.Accesses, Access{Asked: true}) },
			"inline code":     func(r *Request) { r.Accesses[1].Once = true },
			"nothing asked":   func(r *Request) { r.Accesses = nil },
		} {
			if s.covered(request(change)) {
				s.Errorf("it covers %s", name)
			}
		}
		if err := s.gateway.EndRun("run-1"); err != nil || s.covered(request()) {
			s.Errorf("it outlived its run: %v", err)
		}
	})
}

func TestApprovalsEnd(t *testing.T) {
	play(t, func(s scene) {
		nextRun := request(func(r *Request) { r.Run = "run-2" })
		s.settle(request(), Answer{Approved: true, For: hour})
		time.Sleep(59 * time.Minute)
		if !s.covered(nextRun) {
			s.Error("an approval for an hour ended with its run")
		}
		if time.Sleep(time.Minute); s.covered(nextRun) {
			s.Error("it outlived its hour")
		}
		s.settle(request(), Answer{Approved: true, ForRun: true})
		if time.Sleep(maxRun); s.covered(request()) {
			s.Error("a run lasted more than a day")
		}
		s.settle(request(), Answer{Approved: true, For: hour})
		all, err := s.person.ListRemembered()
		if err != nil || len(all) != 1 || all[0].Covers() != "write filesystem/p/a" {
			s.Fatalf("%+v, %v", all, err)
		}
		if err := s.person.Revoke(all[0].ID); err != nil || s.covered(request()) || s.person.Revoke(all[0].ID) == nil {
			s.Errorf("revoking: %v", err)
		}
	})
}

func TestALastingApprovalReleasesTheCallsThatItCovers(t *testing.T) {
	play(t, func(s scene) {
		_, twin := s.ask(s.Context(), request(), nil)
		_, other := s.ask(s.Context(), request(func(r *Request) { r.Accesses[1].Resource += "2" }), nil)
		s.settle(request(), Answer{Approved: true, ForRun: true})
		if a, b := twin(), other(); !a.Approved || !errors.Is(b.err, ErrTimeout) {
			s.Errorf("the same access got %+v, another %+v", a, b)
		}
	})
}

func TestABadAnswerLeavesTheCallWaiting(t *testing.T) {
	play(t, func(s scene) {
		id, wait := s.ask(s.Context(), request(func(r *Request) { r.Accesses[1].Once = true }), nil)
		for want, answer := range map[string]Answer{
			"cannot be remembered": {Approved: true, ForRun: true},
			"only an approval":     {For: hour},
			"not both":             {Approved: true, ForRun: true, For: hour},
			"30 days at most":      {Approved: true, For: 1000 * hour},
			"2000 bytes at most":   {Reason: strings.Repeat("x", maxReasonLength+1)},
		} {
			if _, err := s.person.Answer(id, answer); err == nil || !strings.Contains(err.Error(), want) {
				s.Errorf("got %v, want %s", err, want)
			}
		}
		if _, err := s.person.Answer(" ", Answer{Approved: true}); !errors.Is(err, ErrNotWaiting) {
			s.Errorf("an empty id gave %v", err)
		}
		if got := wait(); !errors.Is(got.err, ErrTimeout) {
			s.Errorf("got %+v", got)
		}
	})
}

func TestAPromptRunsBesideTheQueue(t *testing.T) {
	play(t, func(s scene) {
		yes := Answer{Approved: true, By: "elicitation"}
		if _, wait := s.ask(s.Context(), request(), func(context.Context, Pending) (Answer, error) { return yes, nil }); wait().Answer != yes {
			s.Error("the prompt's answer was lost")
		}
		if _, wait := s.ask(s.Context(), request(), func(context.Context, Pending) (Answer, error) { return yes, errors.New("dismissed") }); !errors.Is(wait().err, ErrTimeout) {
			s.Error("a dismissed prompt ended the wait")
		}
		id, wait := s.ask(s.Context(), request(), func(ctx context.Context, _ Pending) (Answer, error) {
			<-ctx.Done()
			return yes, nil
		})
		if _, err := s.person.Answer(id, Answer{}); err != nil || wait() != (result{}) {
			s.Errorf("the queue's answer did not win: %v", err)
		}
	})
}

func TestTheQueueIsBoundedAndSweptOfDeadProcesses(t *testing.T) {
	play(t, func(s scene) {
		var locks []*flock.Flock
		err := s.gateway.db.Update(func(tx *sql.Tx) (err error) {
			for i := 0; i < maxWaiting && err == nil; i++ {
				e := newEntry(request(), timeout)
				locks = append(locks, flock.New(s.gateway.lockPath(e.Call.ID)))
				_, err = tx.Exec(`INSERT INTO waiting (id) VALUES (?)`, e.Call.ID)
				err = errors.Join(err, s.gateway.writeEntry(e, locks[i]))
			}
			return err
		})
		if _, full := s.gateway.Wait(s.Context(), request(), timeout, nil); err != nil || full == nil || !strings.Contains(full.Error(), "256 calls are waiting") {
			s.Errorf("%v, %v", err, full)
		}
		for _, lock := range locks {
			lock.Close() // as the system does when a process dies
		}
		if calls := s.waiting(); len(calls) > 0 || s.onDisk(content) {
			s.Errorf("%d calls of dead processes are left", len(calls))
		}
	})
}

func TestSecretsInResourcesAreNeverStored(t *testing.T) {
	play(t, func(s scene) {
		login := func(password string) Request {
			return request(func(r *Request) {
				address := "https://me:" + password + "@example.com/a"
				r.Args = []byte(`{"command": "deploy --password ` + password + `x ` + address + `"}`)
				r.Accesses[1].Resource = "shell/deploy/" + password + "x/" + permission.Segment(address)
			})
		}
		s.settle(login("hunter2hunter2"), Answer{Approved: true, For: hour})
		if s.onDisk("hunter2") || !s.covered(login("hunter2hunter2")) || s.covered(login("another1another1")) {
			s.Error("the secret is stored, or its masked form is what is matched")
		}
		call := login("hunter2hunter2").masked()
		if got := call.Accesses[1].Resource; got != "shell/deploy/[masked]/https:%2F%2Fme:[masked]@example.com%2Fa" || bytes.Contains(call.Args, []byte("hunter2")) {
			s.Errorf("shown as %s with %s", got, call.Args)
		}
	})
}

func TestTheQuestionShowsOptionsUnlessTheyMayHoldASecret(t *testing.T) {
	for line, want := range map[string]string{
		"K=prod; deploy -k$K web":            "run `deploy -kprod web`",
		"TOKEN=hunter2; deploy -k$TOKEN web": "run `deploy web`",
	} {
		_, value, _ := strings.Cut(strings.Split(line, ";")[0], "=")
		asked := Access{Resource: "shell/deploy/web", Mode: permission.Execute, Asked: true, Act: "run `deploy -k" + value + " web`"}
		r := Request{Args: []byte(`{"command": "` + line + `"}`), Accesses: []Access{asked}}
		if got := r.masked().act(""); got != want {
			t.Errorf("%s is shown as %s", line, got)
		}
	}
}

func TestMaskingHidesNoWordOfACommand(t *testing.T) {
	for _, c := range []struct{ command, resource, want string }{
		{`X=\"token=\"y deploy delete prod`, "shell/deploy/delete/prod", "shell/deploy/delete/prod"},
		{`X='token='y deploy\u0020delete\u0020prod ' '`, "shell/deploy/delete/prod/ ", "shell/deploy/delete/prod/ "},
		{`deploy --password 'correct horse' prod`, "shell/deploy/correct horse/prod", "shell/deploy/[masked]/prod"},
	} {
		r := Request{Args: []byte(`{"command": "` + c.command + `"}`), Accesses: []Access{{Resource: c.resource}}}
		if got := r.masked().Accesses[0].Resource; got != c.want {
			t.Errorf("%s is shown as %s", c.command, got)
		}
	}
}

func TestManyAccessesLeaveTheArgumentsInSight(t *testing.T) {
	call := Pending{Request: Request{Args: []byte(`{"command": "rm *"}`)}}
	for range 500 {
		call.Accesses = append(call.Accesses, Access{Resource: "filesystem/p/file", Mode: permission.Delete, Asked: true, Grant: "filesystem/p r--- ask ---d"})
	}
	if text := call.Preview(4000); !strings.Contains(text, "command: rm *") || !strings.Contains(text, "495 more") || !strings.Contains(text, "NOT SHOWN") {
		t.Error(text)
	}
	if text := call.Describe(); strings.Count(text, "delete filesystem/p/file") != 500 || strings.Count(text, "ask ---d") != 2 {
		t.Error(text)
	}
}

func TestTheStoredSampleIsDescribedSafely(t *testing.T) {
	sample, err := os.ReadFile(testkit.Root("testdata", "formats", "waiting-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	q := New(nil, home.Dirs{State: t.TempDir()})
	testkit.Files(t, q.dir, map[string]string{"0a1b2c3d.json": string(sample)})
	lock := flock.New(q.lockPath("0a1b2c3d"))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	e, err := q.readEntry("0a1b2c3d")
	if err != nil {
		t.Fatal(err)
	}
	want := `question  write ./a\u202e?
agent     claude
tool      filesystem__write_file
project   /p
asks to   write filesystem/p/a\u202e
  grant   filesystem/p r--- ask -w--
  comment Check first
argument  path: /p/a\u202e
argument  content:
          │ \x1b[2Jhello
          │ asks to   nothing
may also  read filesystem/p/src and all below it
`
	if got := e.Call.Describe(); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := e.Call.Summary(); got != `claude wants to write ./a\u202e` || Abbreviate("filesystem/p2", "/p") != "filesystem/p2" {
		t.Errorf("the summary is %s", got)
	}
	if got := e.Call.Preview(20); !strings.HasSuffix(got, "more bytes: run `wombat pending 0a1b2c3d`\n") {
		t.Errorf("a preview does not say that it is cut:\n%s", got)
	}
}
