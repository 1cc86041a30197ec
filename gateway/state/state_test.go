package state

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
)

func newDB(t *testing.T, path string) *DB {
	db := New(path)
	t.Cleanup(func() { db.Close() })
	return db
}

func run(query string) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec(query)
		return err
	}
}

var addRow = run(`INSERT INTO waiting (id) VALUES (hex(randomblob(8)))`)

func count(t *testing.T, db *DB, table string) (n int) {
	t.Helper()
	if err := db.View(func(tx *sql.Tx) error { return tx.QueryRow(`SELECT count(*) FROM ` + table).Scan(&n) }); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestOnlyAWriteCreatesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a home 100% #1 & 'é'+", "state.db")
	db := newDB(t, path)
	if count(t, db, "waiting") != 0 || db.Check() != nil {
		t.Error("a missing file is not an empty one")
	}
	if _, err := os.Stat(filepath.Dir(path)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("reading made something: %v", err)
	}
	if err := errors.Join(db.Update(addRow), db.Check()); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestAClosedFileIsNotOpenedAgain(t *testing.T) {
	dir := t.TempDir()
	db := New(filepath.Join(dir, "state.db"))
	testkit.Check(t, errors.Join(db.Update(addRow), db.Close()))
	for _, err := range []error{db.Update(addRow), db.View(run(`SELECT 1`))} {
		if !errors.Is(err, os.ErrClosed) {
			t.Errorf("a use after Close gave %v", err)
		}
	}
	if files := testkit.Must(os.ReadDir(dir)); len(files) != 1 {
		t.Errorf("want the state file alone, got %v", files)
	}
}

func TestFirstUseFromManyConnections(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			db := New(path)
			db.timeout = time.Minute
			if err := errors.Join(db.Update(addRow), db.Close()); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n := count(t, newDB(t, path), "waiting"); n != 8 {
		t.Errorf("%d rows, want 8", n)
	}
}

func TestALockedFileSaysSo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	other := newDB(t, path)
	other.timeout = 50 * time.Millisecond
	err := newDB(t, path).Update(func(*sql.Tx) error {
		count(t, other, "waiting")
		return other.Update(addRow)
	})
	if err == nil || !strings.Contains(err.Error(), path+" stayed locked") {
		t.Errorf("got %v", err)
	}
	if err := other.Update(addRow); err != nil {
		t.Errorf("once the lock is gone: %v", err)
	}
}

func TestADamagedFileSaysSoAndCanBeMovedAside(t *testing.T) {
	dir := t.TempDir()
	path, junk := filepath.Join(dir, "state.db"), strings.Repeat("not a database\n", 500)
	testkit.Files(t, dir, map[string]string{"state.db": junk})
	db := newDB(t, path)
	for _, err := range []error{db.Update(addRow), db.Check()} {
		if err == nil || !strings.Contains(err.Error(), path+" is damaged") {
			t.Errorf("got %v", err)
		}
	}
	if data, _ := os.ReadFile(path); string(data) != junk {
		t.Error("the damaged file was changed")
	}
	if err := errors.Join(os.Remove(path), db.Update(addRow)); err != nil {
		t.Error(err)
	}
}

func TestARunningProcessFollowsAReplacedFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "state.db")
	old, fresh := newDB(t, path), newDB(t, path)
	if err := errors.Join(old.Update(addRow), os.RemoveAll(dir), fresh.Update(addRow), old.Update(addRow), fresh.Update(addRow)); err != nil {
		t.Fatal(err)
	}
	if a, b := count(t, old, "waiting"), count(t, newDB(t, path), "waiting"); a != 3 || b != 3 {
		t.Errorf("the processes see %d and %d rows, want 3", a, b)
	}
}

// BenchmarkFirstUse is what a hook pays when it needs the state file.
func BenchmarkFirstUse(b *testing.B) {
	path := filepath.Join(b.TempDir(), "state.db")
	for b.Loop() {
		db := New(path)
		if err := errors.Join(db.Update(addRow), db.Close()); err != nil {
			b.Fatal(err)
		}
	}
}

func TestMigrations(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	db := newDB(t, path)
	if err := db.Update(addRow); err != nil {
		t.Fatal(err)
	}
	if err := migrate(db.pool, append(migrations[:], `CREATE TABLE half (x); SYNTAX ERROR`)); err == nil || newDB(t, path).Check() != nil {
		t.Errorf("a failed migration left its mark: %v", err)
	}
	if err := migrate(db.pool, append(migrations[:], `CREATE TABLE half AS SELECT * FROM waiting`)); err != nil || count(t, db, "half") != 1 {
		t.Errorf("a second migration: %v", err)
	}
	if err := newDB(t, path).Check(); !errors.Is(err, errNewer) {
		t.Errorf("a newer file: %v", err)
	}
}
