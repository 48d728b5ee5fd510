package rooms

import (
	"context"
	"fmt"
	"time"

	"github.com/parley/parley/internal/account"
	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/plain"
	"github.com/parley/parley/internal/problem"
)

// Retention is how long an inactive session is kept, or zero for no limit.
func (s *Service) Retention() time.Duration { return s.config.Retention }

func (s *Service) retainedAfter(tx *db.Tx) time.Time {
	if s.config.Retention == 0 {
		return time.Unix(0, 0)
	}
	return tx.Now().Add(-s.config.Retention)
}

func (r *Room) keepUntil(t time.Time) {
	if t.After(r.activeUntil) {
		r.activeUntil = t
	}
}

// SweepRetention deletes one batch of a session that is past retention, and returns how many rows.
func (s *Service) SweepRetention(ctx context.Context) (removed int, err error) {
	_, err = s.visit(ctx, s.sessionPastRetention, func(tx *db.Tx, r *Room) (err error) {
		if r.activeUntil.After(s.retainedAfter(tx)) {
			return nil
		}
		// Closed, so that half a transcript never comes back into use under a longer retention.
		r.closed = true
		if removed, err = r.eraseOldestEvents(); err != nil || removed == db.SweepBatch {
			return err
		}
		removed++
		return r.erase()
	})
	return removed, err
}

// SweepLapses records the pauses that time alone has caused, and tells owners of
// invitations about to lapse. It returns how many sessions it changed.
func (s *Service) SweepLapses(ctx context.Context) (int, error) {
	return s.visit(ctx, sessionsLapsing, func(tx *db.Tx, r *Room) error {
		lapsing, err := r.takeLapsingGuests()
		if err != nil {
			return err
		}
		for _, g := range lapsing {
			if !r.live(g) {
				continue
			}
			r.alerts = append(r.alerts, AlertLapsing)
			text := fmt.Sprintf("The invitation of %s lapses in %s. Renewing it keeps its identity and history.", g.name, plain.Duration(g.expiresAt.Sub(tx.Now())))
			if err := r.log(systemEvent(KindProgress, "invitation_lapsing", text), g); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) visit(ctx context.Context, find func(*db.Tx) ([]string, error), fn func(*db.Tx, *Room) error) (int, error) {
	var ids []string
	err := s.db.Read(ctx, func(tx *db.Tx) (err error) {
		ids, err = find(tx)
		return err
	})
	if err != nil {
		return 0, err
	}
	for _, id := range ids {
		if err := s.Within(ctx, id, fn); err != nil && !problem.Is(err, problem.NotFound) {
			return 0, err
		}
	}
	return len(ids), nil
}

// EraseOwner deletes every session of an account that is being removed, which
// ends its guests' keys and waits, and cancels its turns.
func EraseOwner(tx *db.Tx, leaving account.Account) error {
	open, err := openSessionsOf(tx, leaving.ID)
	if err != nil {
		return err
	}
	for _, id := range open {
		if err := tx.Lock(Topic(id)); err != nil {
			return err
		}
		tx.Notify(Topic(id))
	}
	return deleteSessionsOf(tx, leaving.ID)
}
