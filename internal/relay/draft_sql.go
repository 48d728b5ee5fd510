package relay

import "github.com/parley/parley/internal/db"

const selectDraft = `
	SELECT d.id, d.session_id, s.participant_ref, COALESCE(d.origin, ''), d.conversation_id, d.expires_at, d.message_id,
		d.designation, d.reply_to, d.signal_type, d.body
	FROM relay_drafts d JOIN relay_sessions s ON s.id = d.session_id WHERE s.expires_at > $1 AND `

func scanDraft(row db.Scanner) (d Draft, err error) {
	err = row.Scan(&d.ID, &d.sessionID, &d.ParticipantRef, &d.origin, &d.ConversationID, db.Time(&d.ExpiresAt), &d.MessageID,
		&d.Designation, &d.ReplyTo, &d.Signal, &d.Body)
	return d, err
}

func selectDraftByStageCapability(tx *db.Tx, stageCap Capability) (Draft, error) {
	return scanDraft(tx.Row(selectDraft+`d.stage_hash = $2`, tx.Now(), stageCap.hash()))
}

func selectPublishableDraft(tx *db.Tx, publishCap Capability) (Draft, error) {
	return scanDraft(tx.Row(selectDraft+`d.publish_hash = $2 AND d.message_id = '' AND d.expires_at > $1`, tx.Now(), publishCap.hash()))
}

func selectDraftByOrigin(tx *db.Tx, origin string) (Draft, error) {
	return scanDraft(tx.Row(selectDraft+`d.origin = $2 AND d.message_id = ''`, tx.Now(), origin))
}

func selectPendingDraft(tx *db.Tx, sessionID string) (Draft, error) {
	return scanDraft(tx.Row(selectDraft+`d.session_id = $2 AND d.message_id = ''`, tx.Now(), sessionID))
}

func insertDraft(tx *db.Tx, d Draft, stageCap Capability) error {
	return tx.Exec(`
		INSERT INTO relay_drafts (id, session_id, stage_hash, publish_hash, origin, conversation_id, expires_at, designation, reply_to, signal_type, body)
		VALUES ($1, $2, $3, $4, NULLIF($5, ''), $6, $7, $8, $9, $10, $11)`,
		d.ID, d.sessionID, stageCap.hash(), d.PublishCap.hash(), d.origin, d.ConversationID, d.ExpiresAt, d.Designation, d.ReplyTo, d.Signal, d.Body)
}

func markDraftPublished(tx *db.Tx, draftID, messageID string) error {
	return tx.Exec(`UPDATE relay_drafts SET message_id = $2, body = '', designation = '' WHERE id = $1`, draftID, messageID)
}

func deletePendingDraft(tx *db.Tx, sessionID string) error {
	return tx.Exec(`DELETE FROM relay_drafts WHERE session_id = $1 AND message_id = ''`, sessionID)
}

func deleteDraftSession(tx *db.Tx, origin string) error {
	return tx.Exec(`DELETE FROM relay_sessions WHERE id IN (SELECT session_id FROM relay_drafts WHERE origin = $1 AND message_id = '')`, origin)
}

func spendTicket(tx *db.Tx, t ticket) (bool, error) {
	n, err := tx.Affect(`INSERT INTO relay_spent_tickets (nonce, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, t.origin(), t.expiresAt)
	return n == 1, err
}
