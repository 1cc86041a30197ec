package store

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/postgres"
)

// TestStore runs one suite on each engine.
func TestStore(t *testing.T) {
	suite := map[string]func(*fixture){
		"token": testToken, "run": testRun, "stale signer": testStaleSigner, "revocation races": testRevocationRaces,
		"proofs": testProofs, "list": testList, "history": testHistory, "policies": testPolicies, "teams apart": testTeamsApart,
		"set-up": testSetup, "invitation": testInvitation, "sessions": testSessions, "lost passkey": testLostPasskey,
		"start together": testStartTogether, "newer schema": testNewerSchema, "connections": testConnections,
		"released database": testReleasedDatabase, "shared manifest": testSharedManifest, "rename and delete": testRenameAndDelete,
		"list registered twice": testRegisterNew, "enrolment": testEnrolment, "asks": testAsks, "roles": testRoles,
	}
	for engine, start := range map[string]func(*testing.T) func(testing.TB) string{
		"sqlite":   func(*testing.T) func(testing.TB) string { return sqliteFile },
		"postgres": func(t *testing.T) func(testing.TB) string { return postgres.Start(t).Database },
	} {
		t.Run(engine, func(t *testing.T) {
			database := start(t)
			for name, test := range suite {
				t.Run(name, func(t *testing.T) { test(newFixture(t, database)) })
			}
		})
	}
}

func testConnections(f *fixture) {
	var held *sql.Conn
	for range map[bool]int{true: 4, false: 16}[f.store.sqlite] {
		held = testkit.Must(f.store.db.Conn(f.Context()))
		defer held.Close()
	}
	answered := make(chan error)
	go func() { answered <- f.store.Ping(f.Context()) }()
	testkit.Eventually(f, "a further query waits", func() bool { return f.store.db.Stats().WaitCount > 0 })
	f.ok(held.Close())
	f.ok(<-answered)
}

func sqliteFile(t testing.TB) string { return filepath.Join(t.TempDir(), "a 100% #1 issuer.db") }

var (
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	lead  = Actor{TeamID: FirstTeam, Name: "Lead"}
)

// fixture is an empty database, and a clock that moves only when told.
type fixture struct {
	*testing.T
	store    *Store
	name     string
	database func(testing.TB) string
	now      time.Time
}

func newFixture(t *testing.T, database func(testing.TB) string) *fixture {
	f := &fixture{T: t, name: database(t), database: database, now: epoch}
	f.store = f.replica()
	return f
}

func (f *fixture) replica() *Store {
	s, err := Open(f.Context(), f.name)
	f.ok(err)
	f.Cleanup(func() { f.ok(s.Close()) })
	s.Now = func() time.Time { return f.now }
	return s
}

func (f *fixture) ok(err error) { f.Helper(); f.is(err, nil) }

func (f *fixture) is(got, want error) {
	f.Helper()
	if !errors.Is(got, want) {
		f.Fatalf("got error %v, want %v", got, want)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if got != want {
		f.Fatalf("got %v, want %v", got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// race runs work on two replicas from several goroutines, and returns how many succeeded.
func (f *fixture) race(work func(s *Store, i int) bool) int {
	replicas := []*Store{f.store, f.replica()}
	var wins atomic.Int32
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if work(replicas[i%2], i) {
				wins.Add(1)
			}
		})
	}
	group.Wait()
	return int(wins.Load())
}

func testStartTogether(f *fixture) {
	name := f.database(f)
	f.equal(f.race(func(*Store, int) bool {
		s, err := Open(f.Context(), name)
		if err != nil {
			f.Log(err)
			return false
		}
		return errors.Join(s.Ping(f.Context()), s.Close()) == nil
	}), 8)
}

func testNewerSchema(f *fixture) {
	testkit.Must(f.store.conn(f.Context()).exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, TRUE)`))
	if _, err := Open(f.Context(), f.name); err == nil || !strings.Contains(err.Error(), "newer wombat-issuer") {
		f.Fatalf("got %v", err)
	}
}

func TestSQLiteFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	f := newFixture(t, sqliteFile)
	f.issue("a", "secret")
	f.ok(f.store.Backup(t.Context(), f.name+".copy"))
	for _, suffix := range []string{"", "-wal", ".copy"} {
		f.equal(suffix+" "+testkit.Must(os.Stat(f.name+suffix)).Mode().String(), suffix+" -rw-------")
	}
}

func TestAnotherProgramsDatabaseIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	db := testkit.Must(sql.Open("sqlite3", path))
	testkit.Must(db.Exec(`CREATE TABLE orders (id)`))
	_ = db.Close()
	before := testkit.Must(os.ReadFile(path))
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "another program's") {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(testkit.Must(os.ReadFile(path)), before) || len(testkit.Must(filepath.Glob(path+"*"))) != 1 {
		t.Error("the database or its directory has changed")
	}
}

func TestBackupHoldsNoSecret(t *testing.T) {
	f := newFixture(t, sqliteFile)
	f.issue("a", "the-token-secret")
	secrets := []string{"the-token-secret", f.invite(Invitation{}), testkit.Must(f.store.SignIn(t.Context(), f.join("Lead"), time.Hour))}
	f.name += ".copy"
	f.ok(f.store.Backup(t.Context(), f.name))
	f.is(f.store.Backup(t.Context(), f.name), os.ErrExist)
	for _, secret := range secrets {
		f.equal(strings.Contains(string(testkit.Must(os.ReadFile(f.name))), secret), false)
	}
	f.store = f.replica()
	f.equal(f.fetch("a", "the-token-secret"), "a's credential")
}

func TestAFetchBetweenATransactionsReadAndWriteFailsNeither(t *testing.T) {
	ctx := t.Context()
	s := testkit.Must(Open(ctx, t.TempDir()+"/issuer.db"))
	defer s.Close()
	fetched := make(chan error, 1)
	err := s.transact(ctx, func(c conn) error {
		testkit.Must(one(c, single[string], `SELECT name FROM teams`))
		go func() {
			_, err := s.SpendProof(ctx, "agent", "proof", time.Now())
			fetched <- err
		}()
		time.Sleep(100 * time.Millisecond) // the fetch writes now, unless it has to wait
		_, err := c.exec(`UPDATE teams SET name = 'renamed'`)
		return err
	})
	testkit.Check(t, errors.Join(err, <-fetched))
}
