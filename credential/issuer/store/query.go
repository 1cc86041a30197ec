package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// conn runs queries, inside a transaction or not.
type conn struct {
	ctx   context.Context
	store *Store
	now   int64
	held  *sql.Conn // the transaction's connection
	db    interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		PrepareContext(context.Context, string) (*sql.Stmt, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
}

func (s *Store) conn(ctx context.Context) conn {
	return conn{ctx: ctx, store: s, now: s.Now().Unix(), db: s.db}
}

func (s *Store) transact(ctx context.Context, work func(conn) error) error {
	return s.transactOn(ctx, s.db, work)
}

func (s *Store) transactOn(ctx context.Context, db *sql.DB, work func(conn) error) error {
	held, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer held.Close()
	tx, err := held.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	c := s.conn(ctx)
	c.db, c.held = tx, held
	if err := work(c); err != nil {
		return err
	}
	return tx.Commit()
}

// dialect respells placeholders for SQLite, which numbers $N by first use and ?N by N.
func (s *Store) dialect(query string) string {
	if s.sqlite {
		return strings.ReplaceAll(query, "$", "?")
	}
	return query
}

// unstorable reports whether an argument is text that PostgreSQL fails on. Such a key names no row.
func unstorable(arg any) bool {
	text, _ := arg.(string)
	return !utf8.ValidString(text) || strings.Contains(text, "\x00")
}

// exec returns the number of rows changed.
func (c conn) exec(query string, args ...any) (int64, error) {
	if slices.ContainsFunc(args, unstorable) {
		return 0, ErrNotFound
	}
	result, err := c.db.ExecContext(c.ctx, c.store.dialect(query), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// change returns none if the statement changes no row.
func (c conn) change(none error, query string, args ...any) error {
	changed, err := c.exec(query, args...)
	if err == nil && changed == 0 {
		return none
	}
	return err
}

// all reads every row; columns says where in a T each column goes.
func all[T any](c conn, columns func(*T) []any, query string, args ...any) ([]T, error) {
	if slices.ContainsFunc(args, unstorable) {
		return nil, nil
	}
	rows, err := c.db.QueryContext(c.ctx, c.store.dialect(query), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := rows.Scan(columns(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

func one[T any](c conn, columns func(*T) []any, query string, args ...any) (value T, err error) {
	values, err := all(c, columns, query, args...)
	if err != nil {
		return value, err
	}
	if len(values) == 0 {
		return value, ErrNotFound
	}
	return values[0], nil
}

func single[T any](value *T) []any { return []any{value} }

// unix scans Unix seconds into a time, and 0 into the zero time.
type unix struct{ *time.Time }

func (u unix) Scan(value any) error {
	var seconds sql.NullInt64
	err := seconds.Scan(value)
	if seconds.Int64 != 0 {
		*u.Time = time.Unix(seconds.Int64, 0).UTC()
	}
	return err
}

func optional(id string) sql.NullString { return sql.NullString{String: id, Valid: id != ""} }

// digest is what is kept of a secret. Secrets are long and random, so a fast hash is enough.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
