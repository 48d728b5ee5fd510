package db

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// Rows is a table's content in a form that belongs to neither engine: each value
// is nil, an int64 or a string of bytes. A row is valid until the next one.
type Rows = iter.Seq2[[]any, error]

// Count returns the number of rows in a table.
func (o *Offline) Count(ctx context.Context, table Table) (rows int64, err error) {
	err = o.tx.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+quote(table.Name)).Scan(&rows)
	return rows, err
}

// Rows streams a table, in no particular order.
func (o *Offline) Rows(ctx context.Context, table Table) Rows {
	return func(yield func([]any, error) bool) {
		rows, err := o.tx.QueryContext(ctx, "SELECT "+table.columnList()+" FROM "+quote(table.Name))
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		row, into := make([]any, len(table.Columns)), make([]any, len(table.Columns))
		for i := range row {
			into[i] = portable{&row[i]}
		}
		for rows.Next() {
			if err := rows.Scan(into...); !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

type portable struct{ into *any }

func (p portable) Scan(value any) error {
	switch typed := value.(type) {
	case nil, int64, string:
		*p.into = value
	case []byte:
		*p.into = string(typed)
	case bool:
		if *p.into = int64(0); typed {
			*p.into = int64(1)
		}
	default:
		return fmt.Errorf("a value is of type %T, which Parley never stores", value)
	}
	return nil
}

// stored gives a portable row its columns' types.
func (t Table) stored(row []any) []any {
	values := slices.Clone(row)
	for i, value := range values {
		if number, ok := value.(int64); ok && t.kinds[i] == booleanColumn {
			values[i] = number != 0
		} else if text, ok := value.(string); ok && t.kinds[i] == bytesColumn {
			values[i] = []byte(text)
		}
	}
	return values
}

// Empty deletes the rows that migrations put into the tables of a Layout.
func (o *Offline) Empty(ctx context.Context, tables []Table) error {
	for _, table := range slices.Backward(tables) {
		if _, err := o.tx.ExecContext(ctx, "DELETE FROM "+quote(table.Name)); err != nil {
			return err
		}
	}
	return nil
}

// Load adds rows to a table. Numbers that the database assigns continue after them.
func (o *Offline) Load(ctx context.Context, table Table, rows Rows) error {
	if o.postgres {
		return o.loadPostgres(ctx, table, rows)
	}
	insert, err := o.tx.PrepareContext(ctx, "INSERT INTO "+quote(table.Name)+" ("+table.columnList()+") VALUES (?"+strings.Repeat(", ?", len(table.Columns)-1)+")")
	if err != nil {
		return err
	}
	defer insert.Close()
	// The driver would start a goroutine for each row to watch ctx.
	unwatched := context.WithoutCancel(ctx)
	for row, err := range rows {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := insert.ExecContext(unwatched, table.stored(row)...); err != nil {
			return err
		}
	}
	return nil
}

func (o *Offline) loadPostgres(ctx context.Context, table Table, rows Rows) error {
	next, stop := iter.Pull2(rows)
	defer stop()
	err := o.conn.Raw(func(driver any) error {
		_, err := driver.(*stdlib.Conn).Conn().CopyFrom(ctx, pgx.Identifier{table.Name}, table.Columns, pgx.CopyFromFunc(func() ([]any, error) {
			row, err, more := next()
			if !more || err != nil {
				return nil, err
			}
			return table.stored(row), nil
		}))
		return err
	})
	if err != nil {
		return err
	}
	identities, err := offlineList(ctx, o, Value[string], `SELECT attname::text FROM pg_attribute WHERE attrelid = $1::text::regclass AND attidentity <> ''`, quote(table.Name))
	if err != nil {
		return err
	}
	for _, column := range identities {
		restart := "SELECT setval(pg_get_serial_sequence($1, $2), MAX(" + quote(column) + ")) FROM " + quote(table.Name)
		if _, err := o.tx.ExecContext(ctx, restart, quote(table.Name), column); err != nil {
			return err
		}
	}
	// Without statistics the first queries would be planned for an empty table.
	_, err = o.tx.ExecContext(ctx, "ANALYZE "+quote(table.Name))
	return err
}
