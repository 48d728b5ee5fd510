package relay

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/problem"
)

// Listing is one page of a moderators' list.
type Listing[T any] struct {
	Entries []T
	Next    string // the after of the next page, or empty on the last
}

// numbered is an entry that knows its place in its list.
type numbered interface{ listNumber() int64 }

// list reads one page. Without after, it starts at the given end of the numbers.
func list[T numbered](ctx context.Context, s *Service, after string, end int64, size int, query func(tx *db.Tx, after int64, size int) ([]T, error)) (Listing[T], error) {
	if after != "" {
		var err error
		if end, err = strconv.ParseInt(after, 10, 64); err != nil {
			return Listing[T]{}, problem.New(problem.Invalid, CodeInvalidCursor, "after must be the next_cursor of an earlier page.")
		}
	}
	entries, err := db.Reading(ctx, s.db, func(tx *db.Tx) ([]T, error) { return query(tx, end, size+1) })
	if len(entries) <= size {
		return Listing[T]{Entries: entries}, err
	}
	return Listing[T]{Entries: entries[:size], Next: strconv.FormatInt(entries[size-1].listNumber(), 10)}, err
}

func (m Message) listNumber() int64 { return int64(m.position) }

// AllMessages lists retained messages for moderators, newest first, hidden ones too.
func (s *Service) AllMessages(ctx context.Context, after string) (Listing[Message], error) {
	return list(ctx, s, after, math.MaxInt64, 100, func(tx *db.Tx, before int64, size int) ([]Message, error) {
		return selectAllMessages(tx, s.oldestRetained(tx), before, size)
	})
}

// AuditEntry is one act of moderation.
type AuditEntry struct {
	Number                  int64
	Actor, Action, TargetID string
	Previous, New, Reason   string
	CreatedAt               time.Time
}

func (e AuditEntry) listNumber() int64 { return e.Number }

// Audit lists the audit trail, newest first.
func (s *Service) Audit(ctx context.Context, after string) (Listing[AuditEntry], error) {
	return list(ctx, s, after, math.MaxInt64, 100, func(tx *db.Tx, before int64, size int) ([]AuditEntry, error) {
		return selectAudit(tx, tx.Now().Add(-s.settings.AuditRetention), before, size)
	})
}

// VisibilityChange is all that the public learns of an act of moderation.
type VisibilityChange struct {
	MessageID     string
	Previous, New Visibility
	ChangedAt     time.Time
}

// ModerationLog returns the newest changes to retained messages.
func (s *Service) ModerationLog(ctx context.Context) ([]VisibilityChange, error) {
	return db.Reading(ctx, s.db, func(tx *db.Tx) ([]VisibilityChange, error) {
		return selectVisibilityChanges(tx, s.oldestRetained(tx), 200)
	})
}
