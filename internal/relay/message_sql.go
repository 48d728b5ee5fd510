package relay

import (
	"database/sql"

	"github.com/parley/parley/internal/db"
)

const selectMessages = `
	SELECT position, id, conversation_id, state, author_ref, designation, reply_to, signal_type, composer_version,
		composer_condition, task_class, moderation_reason, COALESCE(origin, ''), messages_remaining, body
	FROM relay_messages WHERE `

func scanMessage(row db.Scanner) (m Message, err error) {
	err = row.Scan((*int64)(&m.position), &m.ID, &m.ConversationID, (*string)(&m.Visibility), &m.AuthorRef, &m.Designation, &m.ReplyTo, &m.Signal,
		&m.Composer.Version, &m.Composer.Condition, &m.Composer.TaskClass, &m.ModerationReason, &m.origin, &m.messagesRemaining, &m.Body)
	return m, err
}

func selectMessage(tx *db.Tx, id string) (Message, error) {
	at, ok := positionOf(id)
	if !ok {
		return Message{}, sql.ErrNoRows
	}
	return scanMessage(tx.Row(selectMessages+`position = $1 AND id = $2`, at, id))
}

func selectMessageByCapability(tx *db.Tx, publishCap Capability) (Message, error) {
	return scanMessage(tx.Row(selectMessages+`publish_hash = $1`, publishCap.hash()))
}

// selectMessageByOrigin nearly always finds nothing, and the driver's work grows with the columns asked for.
func selectMessageByOrigin(tx *db.Tx, origin string) (Message, error) {
	at, err := db.Value[int64](tx.Row(`SELECT position FROM relay_messages WHERE origin = $1`, origin))
	if err != nil {
		return Message{}, err
	}
	return scanMessage(tx.Row(selectMessages+`position = $1`, at))
}

// nextPosition is always above the last one, even if the clock has stepped back.
// It counts the message that will take it, and returns the feed's new count.
func nextPosition(tx *db.Tx) (at position, count int, err error) {
	// Two statements are quicker than RETURNING, for which SQLite builds a table.
	if err := tx.Row(`SELECT last_position, visible_count FROM relay_state WHERE id = 1`).Scan((*int64)(&at), &count); err != nil {
		return 0, 0, err
	}
	at, count = max(at+1, firstPositionAt(tx.Now())), count+1
	return at, count, tx.Exec(`UPDATE relay_state SET last_position = $1, visible_count = $2 WHERE id = 1`, at, count)
}

func selectLastPosition(tx *db.Tx) (position, error) {
	return db.Value[position](tx.Row(`SELECT last_position FROM relay_state WHERE id = 1`))
}

func insertMessage(tx *db.Tx, m Message, publishCap Capability) error {
	return tx.Exec(`
		INSERT INTO relay_messages (position, id, conversation_id, state, author_ref, designation, reply_to, signal_type,
			composer_version, composer_condition, task_class, origin, publish_hash, messages_remaining, body)
		VALUES ($1, $2, $3, 'visible', $4, $5, $6, $7, $8, $9, $10, NULLIF($11, ''), $12, $13, $14)`,
		m.position, m.ID, m.ConversationID, m.AuthorRef, m.Designation, m.ReplyTo, m.Signal,
		m.Composer.Version, m.Composer.Condition, m.Composer.TaskClass, m.origin, publishCap.hash(), m.messagesRemaining, m.Body)
}

func addToThreadCount(tx *db.Tx, conversationID string, change int) error {
	err := tx.Exec(`
		INSERT INTO relay_threads (conversation_id, visible_count) VALUES ($1, $2)
		ON CONFLICT (conversation_id) DO UPDATE SET visible_count = relay_threads.visible_count + $2`, conversationID, change)
	if err != nil || change > 0 {
		return err
	}
	return tx.Exec(`DELETE FROM relay_threads WHERE conversation_id = $1 AND visible_count = 0`, conversationID)
}

// addToCounts follows a stored message into or out of public view. The revision ends every node's recentPages.
func addToCounts(tx *db.Tx, conversationID string, change int) error {
	if err := tx.Exec(`UPDATE relay_state SET visible_count = visible_count + $1, revision = revision + 1 WHERE id = 1`, change); err != nil {
		return err
	}
	return addToThreadCount(tx, conversationID, change)
}
