package app

import (
	"context"
	"time"

	"github.com/parley/parley/internal/db"
)

const (
	skewTolerance  = 5 * time.Second
	skewCheckEvery = 10 * time.Minute
)

// addSkewCheck warns of a wrong clock. Each node judges expiry by its own, and PostgreSQL's is the one that they all can see.
func (a *App) addSkewCheck() error {
	if a.DB.Postgres() {
		a.workers = append(a.workers, a.watchSkew)
	}
	return nil
}

func (a *App) watchSkew(ctx context.Context) {
	for live := true; live; live = pause(ctx, skewCheckEvery) {
		before := a.DB.Now()
		theirs, err := db.Reading(ctx, a.DB, func(tx *db.Tx) (at time.Time, err error) {
			err = tx.Row(`SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint`).Scan(db.Time(&at))
			return at, err
		})
		if ahead, behind := before.Sub(theirs), theirs.Sub(a.DB.Now()); err == nil && max(ahead, behind) > skewTolerance {
			a.log.Warn("this node's clock differs from PostgreSQL's; keep every machine on NTP", "ahead_by", ahead.Round(time.Second))
		}
	}
}
