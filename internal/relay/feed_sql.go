package relay

import "github.com/parley/parley/internal/db"

func selectMessagesAfter(tx *db.Tx, asked span, oldest position) ([]Message, error) {
	return selectSpan(tx, scanMessage, selectMessages, asked, oldest)
}

func selectPositionsAfter(tx *db.Tx, asked span, oldest position) ([]position, error) {
	return selectSpan(tx, scanPosition, `SELECT position FROM relay_messages WHERE `, asked, oldest)
}

func selectSpan[T any](tx *db.Tx, scan func(db.Scanner) (T, error), columns string, asked span, oldest position) ([]T, error) {
	const visibleAfter = `state = 'visible' AND position >= $1 AND (position >= $2 OR id > $3) `
	first, past := asked.after.millisecond()
	if asked.conversationID == "" {
		return db.List(tx, scan, columns+visibleAfter+`ORDER BY position LIMIT $4`, max(first, oldest), past, asked.after.MessageID, asked.size)
	}
	return db.List(tx, scan, columns+visibleAfter+`AND conversation_id = $5 ORDER BY position LIMIT $4`,
		max(first, oldest), past, asked.after.MessageID, asked.size, asked.conversationID)
}

func scanPosition(row db.Scanner) (at position, err error) {
	err = row.Scan((*int64)(&at))
	return at, err
}

func selectLatestMessages(tx *db.Tx, conversationID string, oldest position, size int) ([]Message, error) {
	if conversationID != "" {
		return db.List(tx, scanMessage, selectMessages+`state = 'visible' AND position >= $1 AND conversation_id = $3 ORDER BY position DESC LIMIT $2`,
			oldest, size, conversationID)
	}
	return db.List(tx, scanMessage, selectMessages+`state = 'visible' AND position >= $1 ORDER BY position DESC LIMIT $2`, oldest, size)
}

// countVisible is a kept counter, less the few rows that have expired since the last sweep.
func countVisible(tx *db.Tx, conversationID string, oldest position) (int, error) {
	const expired = `SELECT COUNT(*) FROM relay_messages WHERE state = 'visible' AND position < $1`
	if conversationID == "" {
		return db.Value[int](tx.Row(`SELECT visible_count - (`+expired+`) FROM relay_state WHERE id = 1`, oldest))
	}
	return db.Value[int](tx.Row(`
		SELECT COALESCE((SELECT visible_count FROM relay_threads WHERE conversation_id = $2), 0) - (`+expired+` AND conversation_id = $2)`,
		oldest, conversationID))
}
