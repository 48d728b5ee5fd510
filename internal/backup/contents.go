package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/parley/parley/internal/db"
)

// Progress is told how far a step has come. Its last call has done equal to total.
type Progress func(step string, done, total int64)

// meter counts one step's rows across tables.
type meter struct {
	report      Progress
	step        string
	done, total int64
}

func (m *meter) of(rows db.Rows) db.Rows {
	return observed(rows, func([]any) {
		if m.done++; m.done%1024 == 1 || m.done == m.total {
			m.report(m.step, m.done, m.total)
		}
	})
}

// Summary says what was copied.
type Summary struct {
	Tables int
	Rows   int64
	// Foreign names the source's tables that are not Parley's, and were left out.
	Foreign []string
}

// contents is every row of a database or a backup, at one schema version.
type contents struct {
	Summary
	version int64
	tables  []db.Table
	counts  []tableSummary
	// rows must be read table by table, in order.
	rows func(table int) db.Rows
}

func contentsOf(ctx context.Context, snapshot *db.Offline) (c contents, err error) {
	if c.version, err = usableVersion(ctx, snapshot); err != nil {
		return c, err
	}
	if c.tables, err = db.Layout(ctx, c.version); err != nil {
		return c, err
	}
	names, err := snapshot.TableNames(ctx)
	if err != nil {
		return c, err
	}
	c.Tables, c.Foreign = len(c.tables), slices.DeleteFunc(names, belongsTo(c.tables))
	for _, table := range c.tables {
		count, err := snapshot.Count(ctx, table)
		if err != nil {
			return c, fmt.Errorf("%s: %w", table.Name, err)
		}
		c.counts, c.Rows = append(c.counts, tableSummary{table.Name, table.Columns, count}), c.Rows+count
	}
	c.rows = func(i int) db.Rows { return snapshot.Rows(ctx, c.tables[i]) }
	return c, nil
}

func belongsTo(layout []db.Table) func(table string) bool {
	return func(name string) bool {
		return db.Derived(name) || slices.ContainsFunc(layout, func(table db.Table) bool { return table.Name == name })
	}
}

func usableVersion(ctx context.Context, database *db.Offline) (int64, error) {
	version, err := database.Version(ctx)
	if err != nil {
		return 0, fmt.Errorf("cannot read the database: %w", err)
	}
	if version == 0 {
		return 0, errors.New("no Parley server has used this database: check --data and --database")
	}
	return version, db.CheckKnown("the database", version)
}

func migrateToLatest(ctx context.Context, database *db.Offline) error {
	latest, err := db.LatestVersion()
	if err != nil {
		return err
	}
	return database.MigrateTo(ctx, latest)
}

// copyInto fills a database that has none of Parley's tables. It builds them as
// they were at the contents' version, loads and verifies them, and then migrates on.
func (c contents) copyInto(ctx context.Context, target *db.Offline, report Progress) error {
	if err := target.MigrateTo(ctx, c.version); err != nil {
		return err
	}
	if err := target.Empty(ctx, c.tables); err != nil {
		return err
	}
	sent, copying := make([]digest, len(c.tables)), meter{report: report, step: "Copying", total: c.Rows}
	for i, table := range c.tables {
		if err := target.Load(ctx, table, copying.of(sent[i].of(c.rows(i)))); err != nil {
			return fmt.Errorf("cannot copy %s: %w", table.Name, err)
		}
	}
	verifying := meter{report: report, step: "Verifying", total: c.Rows}
	for i, table := range c.tables {
		var stored digest
		for _, err := range verifying.of(stored.of(target.Rows(ctx, table))) {
			if err != nil {
				return fmt.Errorf("cannot verify %s: %w", table.Name, err)
			}
		}
		if stored != sent[i] || stored.rows != c.counts[i].Rows {
			return fmt.Errorf("the copy of %s differs from the original (%d rows against %d), so it was not kept", table.Name, stored.rows, c.counts[i].Rows)
		}
	}
	return migrateToLatest(ctx, target)
}
