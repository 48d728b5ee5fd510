package relay

import "github.com/parley/parley/internal/db"

const selectLiveSession = `
	SELECT id, participant_ref, network, incidental, expires_at, published, conversations, stage_number, stage_expires_at
	FROM relay_sessions WHERE expires_at > $1 AND `

func scanSession(row db.Scanner) (c session, err error) {
	err = row.Scan(&c.id, &c.participantRef, &c.network, &c.incidental, db.Time(&c.expiresAt),
		&c.published, &c.conversations, &c.stageNumber, db.Time(&c.stageExpiresAt))
	return c, err
}

func selectSession(tx *db.Tx, id string) (session, error) {
	return scanSession(tx.Row(selectLiveSession+`id = $2`, tx.Now(), id))
}

func selectSessionByCapability(tx *db.Tx, sessionCap Capability) (session, error) {
	return scanSession(tx.Row(selectLiveSession+`cap_hash = $2`, tx.Now(), sessionCap.hash()))
}

func selectSessionByStageCapability(tx *db.Tx, stageCap Capability) (session, error) {
	return scanSession(tx.Row(selectLiveSession+`stage_hash = $2 AND stage_expires_at > $1`, tx.Now(), stageCap.hash()))
}

func insertSession(tx *db.Tx, c session, sessionCap Capability) error {
	return tx.Exec(`
		INSERT INTO relay_sessions (id, participant_ref, network, incidental, expires_at, cap_hash) VALUES ($1, $2, $3, $4, $5, $6)`,
		c.id, c.participantRef, c.network, c.incidental, c.expiresAt, sessionCap.hash())
}

func updateStageCapability(tx *db.Tx, c session, stageCap Capability) error {
	return tx.Exec(`UPDATE relay_sessions SET stage_number = $2, stage_hash = $3, stage_expires_at = $4 WHERE id = $1`,
		c.id, c.stageNumber, stageCap.hash(), c.stageExpiresAt)
}

func rotateSession(tx *db.Tx, c session, next Capability) error {
	return tx.Exec(`
		UPDATE relay_sessions SET published = $2, conversations = $3, cap_hash = $4, stage_hash = NULL, stage_expires_at = NULL WHERE id = $1`,
		c.id, c.published, c.conversations, next.hash())
}

const slotHolders = ` FROM relay_sessions WHERE expires_at > $1 AND cap_hash IS NOT NULL AND ($2 = '' OR network = $2)`

func countSlots(tx *db.Tx, network string) (int, error) {
	return db.Value[int](tx.Row(`SELECT COUNT(*)`+slotHolders, tx.Now(), network))
}

// releaseIdleSlot spares a session that is on its way to another message.
func releaseIdleSlot(tx *db.Tx, network string) (bool, error) {
	n, err := tx.Affect(`
		UPDATE relay_sessions SET cap_hash = NULL WHERE id =
			(SELECT id`+slotHolders+` AND incidental AND published > 0 AND stage_hash IS NULL ORDER BY expires_at LIMIT 1)`,
		tx.Now(), network)
	return n == 1, err
}
