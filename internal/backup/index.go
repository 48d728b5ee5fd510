package backup

import (
	"context"
	"log/slog"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/limit"
	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/secret"
)

// Index builds the search index, which a restore or a move leaves empty. A server
// may run meanwhile, and finishes the work if this is interrupted.
func (j Job) Index(ctx context.Context) error {
	database, err := j.Open(ctx, time.Now, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer database.Close()
	total, err := db.Reading(ctx, database, func(tx *db.Tx) (int64, error) {
		return db.Value[int64](tx.Row(`SELECT COUNT(*) FROM relay_messages`))
	})
	if err != nil || total == 0 {
		return err
	}
	commons := relay.New(database, secret.Secret{}, &limit.Limiter{Off: true}, relay.Settings{})
	for done := int64(0); ; {
		indexed, err := commons.Index(ctx)
		if err != nil {
			return err
		}
		if indexed == 0 {
			j.Progress("Indexing", total, total)
			return nil
		}
		if done += int64(indexed); done < total {
			j.Progress("Indexing", done, total)
		}
	}
}
