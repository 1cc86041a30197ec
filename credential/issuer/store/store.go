// Package store keeps the issuer's data in SQLite or PostgreSQL, with one set of queries for both.
//
// Nothing in it is authority: a gateway believes only a root's signature, and the
// issuer checks that signature again before it shows a stored credential as a fact.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver
	"github.com/ncruces/go-sqlite3"
	_ "github.com/ncruces/go-sqlite3/driver" // the "sqlite3" driver
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/wombat/wombat/internal/hint"
)

// The faults that a caller can explain to a person.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	ErrChanged  = errors.New("changed meanwhile")
	ErrRevoked  = errors.New("revoked")
)

const (
	maxConnections = 16
	// MaxIntakes is how many reports a replica takes in at once, so that fetches keep their share of the processors.
	MaxIntakes = 2
)

//go:embed migrations
var migrations embed.FS

// Store is safe for use by many goroutines and many processes.
type Store struct {
	// Now is the clock. Replace it before the first use.
	Now func() time.Time

	db     *sql.DB
	sqlite bool
	// fetches serves gateways. On SQLite it is one connection that does not wait for the disk.
	fetches            *sql.DB
	lookup, spendProof *sql.Stmt
	// reports takes in the fleet's log. PostgreSQL has a process for each connection, and does
	// this work faster in a few that keep their caches warm for it.
	reports *sql.DB
}

// IsAddress reports whether a database's name is a URL or a connection string. Either may hold a password.
func IsAddress(name string) bool {
	return slices.ContainsFunc([]string{"://", "host=", "dbname=", "password="},
		func(mark string) bool { return strings.Contains(name, mark) })
}

// Open connects to a PostgreSQL URL or a SQLite file, which it creates, and brings the schema up to date.
func Open(ctx context.Context, name string) (*Store, error) {
	s := &Store{Now: time.Now, sqlite: !strings.HasPrefix(name, "postgres://") && !strings.HasPrefix(name, "postgresql://")}
	open := s.openPostgres
	if s.sqlite {
		open = s.openSQLite
	}
	err := open(ctx, name)
	if err == nil {
		err = s.prepareFetches(ctx)
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) openPostgres(ctx context.Context, name string) (err error) {
	if s.db, err = pool("pgx", name, maxConnections); err != nil {
		return err
	}
	s.fetches = s.db
	if s.reports, err = pool("pgx", name, MaxIntakes); err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectPostgres, goose.WithSessionLocker(locker))
}

func (s *Store) openSQLite(ctx context.Context, path string) error {
	if IsAddress(path) {
		return errors.New("a database is a SQLite file or a postgres:// URL")
	}
	path, err := filepath.Abs(path) // so that :memory: is a name like any other
	if err != nil {
		return err
	}
	// SQLite would create the file readable by everyone.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// modeof gives the -wal file the database's permissions.
	escaped := strings.ReplaceAll(url.QueryEscape(filepath.ToSlash(path)), "+", "%20")
	uri := "file:" + escaped + "?modeof=" + escaped + "&_pragma=busy_timeout(10000)&_pragma=foreign_keys(on)"
	// Without the lock from its start, a transaction that reads and then writes fails if a fetch came in between.
	uri += "&_txlock=immediate"
	if s.db, err = pool("sqlite3", uri+"&_pragma=synchronous(full)", 4); err != nil {
		return err
	}
	s.reports = s.db
	if s.fetches, err = pool("sqlite3", uri+"&_pragma=synchronous(normal)&_pragma=cache_size(-65536)", 1); err != nil {
		return err
	}
	var foreign bool
	err = s.db.QueryRowContext(ctx, `SELECT COUNT(*) > 0 AND SUM(name = 'goose_db_version') = 0 FROM sqlite_schema`).Scan(&foreign)
	switch {
	case errors.Is(err, sqlite3.NOTADB):
		return errors.New("it is not a SQLite database")
	case err != nil:
		return err
	case foreign:
		return errors.New("it holds another program's tables")
	}
	migrating := flock.New(path + ".lock") // goose has no lock of its own for SQLite
	if err := migrating.Lock(); err != nil {
		return err
	}
	defer migrating.Close()
	if _, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = wal`); err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectSQLite3)
}

func pool(driver, name string, size int) (*sql.DB, error) {
	db, err := sql.Open(driver, name)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db, nil
}

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect, options ...goose.ProviderOption) error {
	if err := s.db.PingContext(ctx); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.db, files, options...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	have, known, err := provider.GetVersions(ctx)
	if err == nil && have > known {
		return fmt.Errorf("its schema is version %d, from a newer wombat-issuer; this one knows version %d", have, known)
	}
	return err
}

// Close releases the connections.
func (s *Store) Close() (err error) {
	for _, db := range []*sql.DB{s.fetches, s.reports, s.db} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

// Ping reports whether the database answers a query.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.Teams(ctx)
	return err
}

// Backup writes a consistent copy of a SQLite database, which may be in use, to a new file.
func (s *Store) Backup(ctx context.Context, path string) error {
	if !s.sqlite {
		return hint.Errorf("only a SQLite database is copied this way\nhint: back up PostgreSQL with pg_dump")
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = file.Close(); err == nil {
		_, err = s.conn(ctx).exec(`VACUUM INTO $1`, path)
	}
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
