package relay

import "github.com/parley/parley/internal/db"

func selectMessagesAfter(tx *db.Tx, conversationID string, after cursor, oldest position, size int) ([]Message, error) {
	const visibleAfter = `state = 'visible' AND position >= $1 AND (position >= $2 OR id > $3) `
	first, past := after.millisecond()
	if conversationID == "" {
		return db.List(tx, scanMessage, selectMessages+visibleAfter+`ORDER BY position LIMIT $4`, max(first, oldest), past, after.MessageID, size)
	}
	return db.List(tx, scanMessage, selectMessages+visibleAfter+`AND conversation_id = $5 ORDER BY position LIMIT $4`,
		max(first, oldest), past, after.MessageID, size, conversationID)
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
