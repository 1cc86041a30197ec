// Package state opens the SQLite file that all of a user's Wombat processes share.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/wombat/wombat/internal/hint"
)

// lockTimeout bounds the wait for another process's write.
const lockTimeout = 5 * time.Second

// DB is the state file. It is opened on first use, and is safe for concurrent use.
type DB struct {
	path    string
	timeout time.Duration
	turn    chan struct{} // held while the one connection is in use

	pool   *sql.DB
	opened fs.FileInfo
	closed bool
}

// New names the state file without touching it.
func New(path string) *DB {
	return &DB{path: path, timeout: lockTimeout, turn: make(chan struct{}, 1)}
}

// Update runs change in a transaction that excludes every other writer, and commits unless it fails.
func (db *DB) Update(change func(*sql.Tx) error) error {
	return db.transact(&sql.TxOptions{Isolation: sql.LevelSerializable}, change)
}

// View runs read on a snapshot. If there is no state file yet there is nothing to read, and read is not called.
func (db *DB) View(read func(*sql.Tx) error) error {
	if _, err := os.Stat(db.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return db.transact(&sql.TxOptions{ReadOnly: true}, read)
}

// Check reports whether the file, if there is one, is sound and can be written.
func (db *DB) Check() error {
	exists := false
	err := db.View(func(tx *sql.Tx) error {
		exists = true
		var finding string
		if err := tx.QueryRow(`PRAGMA quick_check(1)`).Scan(&finding); err != nil || finding == "ok" {
			return err
		}
		return fmt.Errorf("%w: %s", sqlite3.CORRUPT, finding)
	})
	if err != nil || !exists {
		return err
	}
	return db.Update(func(*sql.Tx) error { return nil })
}

// Close releases the file for good, so that a goroutine which comes late, such as a notice's, cannot open it again.
func (db *DB) Close() error {
	db.turn <- struct{}{}
	defer func() { <-db.turn }()
	db.closed = true
	return db.release()
}

func (db *DB) release() error {
	if db.pool == nil {
		return nil
	}
	defer func() { db.pool = nil }()
	return db.pool.Close()
}

func (db *DB) transact(options *sql.TxOptions, work func(*sql.Tx) error) error {
	// One deadline covers the wait for this process's turn and for other processes, so waits do not add up.
	deadline := time.Now().Add(db.timeout)
	select {
	case db.turn <- struct{}{}:
		defer func() { <-db.turn }()
	case <-time.After(db.timeout):
		return db.explain(sqlite3.BUSY)
	}
	for {
		tx, err := db.begin(options)
		if errors.Is(err, sqlite3.BUSY) && time.Now().Before(deadline) {
			time.Sleep(time.Millisecond) // SQLite does not wait by itself where that could deadlock, as in the switch to WAL
			continue
		}
		if err == nil {
			err = finish(tx, work)
		}
		if errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) {
			_ = db.release() // so that a repaired file is read afresh
		}
		return db.explain(err)
	}
}

func finish(tx *sql.Tx, work func(*sql.Tx) error) error {
	defer func() { _ = tx.Rollback() }() // a no-op after Commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (db *DB) begin(options *sql.TxOptions) (*sql.Tx, error) {
	if db.closed {
		return nil, fmt.Errorf("cannot use the state file %s: %w", db.path, fs.ErrClosed)
	}
	// After the file was moved aside, the other processes are using a new one.
	if info, err := os.Stat(db.path); db.pool == nil || err != nil || !os.SameFile(info, db.opened) {
		_ = db.release()
		if err := db.open(); err != nil {
			return nil, err
		}
	}
	return db.pool.BeginTx(context.Background(), options)
}

func (db *DB) open() (err error) {
	if db.opened, err = create(db.path); err != nil {
		return fmt.Errorf("cannot open the state file: %w", err)
	}
	// modeof gives the WAL the file's own permissions. NORMAL syncs at checkpoints only: a crash of the
	// machine can lose the last commits, and cannot damage the file.
	query := url.Values{"modeof": {db.path}, "_pragma": {"busy_timeout(250)", "journal_mode(wal)", "synchronous(normal)"}}
	name := url.URL{Scheme: "file", Opaque: (&url.URL{Path: filepath.ToSlash(db.path)}).EscapedPath(),
		RawQuery: strings.ReplaceAll(query.Encode(), "+", "%20")}
	pool, err := driver.Open(name.String(), fts5.Register)
	if err != nil {
		return err
	}
	pool.SetMaxOpenConns(1)
	if err := migrate(pool, migrations[:]); err != nil {
		return errors.Join(err, pool.Close())
	}
	db.pool = pool
	return nil
}

// creating keeps this process from closing a descriptor of the file while it
// holds a lock on it, which would drop the lock on some systems.
var creating sync.Mutex

func create(path string) (fs.FileInfo, error) {
	creating.Lock()
	defer creating.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.Stat(path)
}

// explain gives SQLite's errors the file and the next step. Other errors pass unchanged.
func (db *DB) explain(err error) error {
	var code sqlite3.ErrorCode
	switch {
	case errors.Is(err, sqlite3.BUSY):
		return hint.Errorf("the state file %s stayed locked for %v\n"+
			"hint: end the program that holds it, such as an open sqlite3 shell", db.path, db.timeout)
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return hint.Errorf("the state file %s is damaged: %w\n"+
			"hint: move it and its -wal and -shm files aside; that resets approvals, budgets and notes", db.path, err)
	case errors.Is(err, errNewer):
		return fmt.Errorf("cannot use the state file %s: %w", db.path, err)
	case errors.As(err, &code):
		return hint.Errorf("cannot use the state file %s: %w\nhint: it must be writable, on a local disk with free space", db.path, err)
	}
	return err
}

// Rows runs a query and returns what scan makes of each row.
func Rows[T any](tx *sql.Tx, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// Time scans a column of Unix milliseconds into t.
func Time(t *time.Time) sql.Scanner { return (*milliseconds)(t) }

type milliseconds time.Time

func (m *milliseconds) Scan(column any) error {
	var ms sql.NullInt64
	err := ms.Scan(column)
	if ms.Valid {
		*m = milliseconds(time.UnixMilli(ms.Int64))
	}
	return err
}
