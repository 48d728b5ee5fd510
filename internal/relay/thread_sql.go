package relay

import "github.com/parley/parley/internal/db"

func selectMessagesBefore(tx *db.Tx, oldest, end position, size int) ([]Message, error) {
	return db.List(tx, scanMessage, selectMessages+`state = 'visible' AND position >= $1 AND position < $2 ORDER BY position DESC LIMIT $3`, oldest, end, size)
}

func selectEarlierInThread(tx *db.Tx, m Message, oldest position, size int) ([]Message, error) {
	return db.List(tx, scanMessage, selectMessages+`conversation_id = $1 AND position >= $2 AND position < $3 ORDER BY position DESC LIMIT $4`,
		m.ConversationID, oldest, m.position, size)
}

func selectLaterInThread(tx *db.Tx, m Message, size int) ([]Message, error) {
	return db.List(tx, scanMessage, selectMessages+`conversation_id = $1 AND position > $2 ORDER BY position LIMIT $3`, m.ConversationID, m.position, size)
}
