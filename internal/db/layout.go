package db

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// Table is a table whose rows are the same on both engines.
type Table struct {
	Name    string
	Columns []string
	kinds   []columnKind
}

type columnKind int

const (
	integerColumn columnKind = iota
	booleanColumn
	textColumn
	bytesColumn
)

// Derived reports whether a table is made again instead of being copied.
func Derived(table string) bool {
	return table == goose.DefaultTablename || strings.HasPrefix(table, "relay_search")
}

// Layout returns the tables of a version that are not Derived, each after those
// that it refers to. It learns them by migrating an empty database in memory.
func Layout(ctx context.Context, version int64) ([]Table, error) {
	model, err := beginSQLite(ctx, ":memory:")
	if err != nil {
		return nil, err
	}
	defer model.Close()
	if err := model.MigrateTo(ctx, version); err != nil {
		return nil, err
	}
	names, err := model.TableNames(ctx)
	if err != nil {
		return nil, err
	}
	var tables []Table
	seen := map[string]bool{}
	var add func(names []string) error
	add = func(names []string) error {
		for _, name := range slices.DeleteFunc(names, Derived) {
			if seen[name] {
				continue
			}
			seen[name] = true
			parents, err := offlineList(ctx, model, Value[string], `SELECT "table" FROM pragma_foreign_key_list($1)`, name)
			if err != nil {
				return err
			}
			if err := add(parents); err != nil {
				return err
			}
			table, err := model.describe(ctx, name)
			if err != nil {
				return err
			}
			tables = append(tables, table)
		}
		return nil
	}
	err = add(names)
	return tables, err
}

func (o *Offline) describe(ctx context.Context, name string) (table Table, err error) {
	kinds := map[string]columnKind{"BIGINT": integerColumn, "INTEGER": integerColumn, "BOOLEAN": booleanColumn, "TEXT": textColumn, "BLOB": bytesColumn}
	table.Name = name
	table.Columns, err = offlineList(ctx, o, func(row Scanner) (column string, err error) {
		var declared string
		if err := row.Scan(&column, &declared); err != nil {
			return "", err
		}
		kind, known := kinds[declared]
		if !known {
			return "", fmt.Errorf("%s.%s is of type %s, which cannot be copied", name, column, declared)
		}
		table.kinds = append(table.kinds, kind)
		return column, nil
	}, `SELECT name, type FROM pragma_table_info($1) ORDER BY cid`, name)
	return table, err
}

func (t Table) columnList() string {
	quoted := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		quoted[i] = quote(column)
	}
	return strings.Join(quoted, ", ")
}
