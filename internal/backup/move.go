package backup

import (
	"context"
	"errors"
	"fmt"

	"github.com/parley/parley/internal/db"
)

// Move copies the data folder's SQLite database into the job's PostgreSQL one,
// which must be empty. It changes no row, so live capabilities go on working.
func (j Job) Move(ctx context.Context) (moved Summary, err error) {
	to, err := j.Config()
	if err != nil || j.Database == "" {
		return moved, errors.New("--to: expected a postgres:// URL")
	}
	j.Database = ""
	from, err := j.Existing()
	if err != nil {
		return moved, fmt.Errorf("%s holds no SQLite database that can be read: point --data at the server's data folder", j.Data)
	}
	for _, side := range []db.Config{from, to} {
		release, err := db.ClaimAlone(ctx, side)
		if err != nil {
			return moved, fmt.Errorf("%s: %w", nameOf(side), err)
		}
		defer release() //nolint:errcheck // a claim ends with the process anyway
	}
	snapshot, err := db.OpenSnapshot(ctx, from)
	if err != nil {
		return moved, err
	}
	defer snapshot.Close()
	source, err := contentsOf(ctx, snapshot)
	if err != nil {
		return moved, err
	}
	target, err := db.OpenOffline(ctx, to)
	if err != nil {
		return moved, err
	}
	defer target.Close()
	if tables, err := target.TableNames(ctx); err != nil {
		return moved, err
	} else if len(tables) > 0 {
		return moved, fmt.Errorf("the PostgreSQL database is not empty (it has the table %s): move into an empty database or schema", tables[0])
	}
	if err := source.copyInto(ctx, target, j.Progress); err != nil {
		return moved, err
	}
	return source.Summary, target.Commit()
}

func nameOf(config db.Config) string {
	if config.URL != "" {
		return "--to"
	}
	return config.Path
}
