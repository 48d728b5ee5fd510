package relay

import "github.com/parley/parley/internal/db"

// Void ends every session, with its drafts and capabilities. Tickets are not
// stored, so the caller must change the secret or its epoch too.
func Void(tx *db.Tx) error { return tx.Exec(`DELETE FROM relay_sessions`) }
