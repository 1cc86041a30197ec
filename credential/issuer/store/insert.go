package store

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// insert adds rows to a table, inside a transaction. PostgreSQL takes them by COPY, which is its cheapest way.
func (c conn) insert(table, columns string, rows [][]any) error {
	if c.store.sqlite || len(rows) == 0 {
		return c.upsert(table, columns, rows, "")
	}
	return c.held.Raw(func(driverConn any) error {
		_, err := driverConn.(*stdlib.Conn).Conn().CopyFrom(c.ctx,
			pgx.Identifier{table}, strings.Split(columns, ", "), pgx.CopyFromRows(rows))
		return err
	})
}

// upsert adds rows in their order, with a clause for those that exist.
func (c conn) upsert(table, columns string, rows [][]any, onConflict string) error {
	if len(rows) == 0 {
		return nil
	}
	into := `INSERT INTO ` + table + ` (` + columns + `) `
	if c.store.sqlite {
		return c.execEach(into+`VALUES (?`+strings.Repeat(", ?", len(rows[0])-1)+`) `+onConflict, rows)
	}
	// With an array for each column, any number of rows is one prepared statement and one round trip.
	var arrays []any
	var lists []string
	for i, first := range rows[0] {
		var array []any
		for _, row := range rows {
			array = append(array, row[i])
		}
		arrays = append(arrays, array)
		lists = append(lists, fmt.Sprintf("unnest($%d::%s[])", i+1, postgresType(first)))
	}
	_, err := c.exec(into+`SELECT `+strings.Join(lists, ", ")+` `+onConflict, arrays...)
	return err
}

func postgresType(value any) string {
	switch value.(type) {
	case int64:
		return "bigint"
	case bool:
		return "boolean"
	case []byte:
		return "bytea"
	}
	return "text"
}

func (c conn) execEach(query string, rows [][]any) error {
	statement, err := c.db.PrepareContext(c.ctx, query)
	if err != nil {
		return err
	}
	defer statement.Close()
	for _, row := range rows {
		if _, err := statement.ExecContext(c.ctx, row...); err != nil {
			return err
		}
	}
	return nil
}
