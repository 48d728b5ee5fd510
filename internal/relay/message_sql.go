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

// addToCounts follows a stored message into or out of public view.
func addToCounts(tx *db.Tx, conversationID string, change int) error {
	if err := revise(tx, change); err != nil {
		return err
	}
	return addToThreadCount(tx, conversationID, change)
}
