package relay

import (
	"time"

	"github.com/parley/parley/internal/db"
)

func selectAllMessages(tx *db.Tx, oldest position, before int64, size int) ([]Message, error) {
	return db.List(tx, scanMessage, selectMessages+`position >= $1 AND position < $2 ORDER BY position DESC LIMIT $3`, oldest, before, size)
}

func selectAudit(tx *db.Tx, cutoff time.Time, before int64, size int) ([]AuditEntry, error) {
	return db.List(tx, func(row db.Scanner) (e AuditEntry, err error) {
		err = row.Scan(&e.Number, &e.Actor, &e.Action, &e.TargetID, &e.Previous, &e.New, &e.Reason, db.Time(&e.CreatedAt))
		return e, err
	}, `SELECT number, actor, action, target_id, previous_value, new_value, reason, created_at FROM relay_audit
		WHERE number < $2 AND created_at > $1 ORDER BY number DESC LIMIT $3`, cutoff, before, size)
}

func selectVisibilityChanges(tx *db.Tx, oldest position, size int) ([]VisibilityChange, error) {
	return db.List(tx, func(row db.Scanner) (VisibilityChange, error) {
		c, restored := VisibilityChange{Previous: Visible, New: Hidden}, false
		err := row.Scan(&c.MessageID, &restored, db.Time(&c.ChangedAt))
		if restored {
			c.Previous, c.New = Hidden, Visible
		}
		return c, err
	}, `SELECT message_id, visible, changed_at FROM relay_visibility_changes WHERE position >= $1 ORDER BY number DESC LIMIT $2`, oldest, size)
}
